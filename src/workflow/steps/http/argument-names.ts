import { isPlainObject } from '../../../base/exact-json.ts';

const ARGUMENT = /^\$\{\{\s*args(?:\.(\w+)|\['([^']+)'\])\s*(?:\?\?[^{}]*)?\}\}$/;

/** The argument that a setting passes on as it is, so that a message can use the caller's own name for it. */
export function argumentIn(setting: unknown): string | undefined {
  const [, plain, quoted] = (typeof setting === 'string' && ARGUMENT.exec(setting)) || [];
  return plain ?? quoted;
}

/** Each name in a map such as `query` that an argument fills, with that argument. */
export function argumentsOf(map: unknown): [name: string, argument: string][] {
  return Object.entries(isPlainObject(map) ? map : {}).flatMap(([name, setting]) => {
    const argument = argumentIn(setting);
    return argument === undefined ? [] : [[name, argument]];
  });
}
