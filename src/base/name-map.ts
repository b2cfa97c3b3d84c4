import { z } from 'zod';
import { isPlainObject } from './exact-json.ts';

const STAND_IN = '__proto__\0';

function renamed<Value>(map: Value, from: string, to: string): Value {
  if (!isPlainObject(map) || !Object.hasOwn(map, from)) return map;
  return Object.fromEntries(Object.entries(map).map(([name, value]) => [name === from ? to : name, value])) as Value;
}

/** For names that another system chooses. `z.record` alone drops the name `__proto__` without a word. */
export const nameMap = <Value extends z.ZodType>(value: Value) =>
  z.preprocess(
    (map) => renamed(map, '__proto__', STAND_IN),
    z.record(z.string(), value).overwrite((map) => renamed(map, STAND_IN, '__proto__')),
  );
