import type { ErrorObject } from 'ajv';
import type { PlainObject } from '../../base/exact-json.ts';
import { ExactNumber, exactNumber, longNumberIn, parseJson } from '../../base/exact-json.ts';
import type { Slot } from './schema-compiler.ts';
import { pathOf, typeName } from './schema-faults.ts';

/** Text that held a list may hold more text to convert. */
const MOST_ROUNDS = 4;
const MOST_NULLS_RETRIED = 20;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export const wantedTypes = ({ keyword, params }: ErrorObject): string[] =>
  keyword === 'type' ? [params.type].flat() : [];

/**
 * Changes only what the schema has refused, so a value that is valid as it came stays as it came. `null` counts as
 * left out, and text becomes the value that it spells. Gives the errors that remain, if any do.
 */
export function mend(
  errorsIn: (args: PlainObject) => ErrorObject[] | undefined,
  args: PlainObject,
  refused: ErrorObject[],
  coerce: boolean,
): PlainObject | ErrorObject[] {
  const leftOut: Slot[] = [];
  let errors: ErrorObject[] | undefined = refused;
  for (let round = 0; errors && round < MOST_ROUNDS; round++) {
    let changed = false;
    for (const error of errors) {
      const slot = slotAt(args, pathOf(error));
      if (!slot) continue;
      if (slot.value === null && !Array.isArray(slot.holder)) {
        changed = Reflect.deleteProperty(slot.holder, slot.key);
        leftOut.push(slot);
      } else if (typeof slot.value === 'string') {
        const value = converted(slot.value, wantedTypes(error), coerce);
        if (value !== slot.value) changed = Reflect.set(slot.holder, slot.key, value);
      }
    }
    if (!changed) break;
    errors = errorsIn(args);
  }
  if (errors) return errors;
  // One alternative may refuse a null that has a meaning in the one that fits.
  const hadAlternatives = refused.some(({ keyword }) => keyword === 'anyOf' || keyword === 'oneOf');
  for (const { holder, key } of hadAlternatives ? leftOut.slice(0, MOST_NULLS_RETRIED) : []) {
    if (Object.hasOwn(holder, key)) continue;
    Reflect.set(holder, key, null);
    if (errorsIn(args)) Reflect.deleteProperty(holder, key);
  }
  return args;
}

function slotAt(args: PlainObject, path: string[]): Slot | undefined {
  let slot: Slot | undefined;
  for (const key of path) {
    const holder = slot ? slot.value : args;
    if (typeof holder !== 'object' || holder === null || !Object.hasOwn(holder, key)) return undefined;
    slot = { holder, key, value: Reflect.get(holder, key) };
  }
  return slot;
}

/** Results give a long number as text, so that text is always taken back. Any other is converted only if asked. */
function converted(text: string, types: string[], coerce: boolean): unknown {
  if (NUMBER.test(text)) {
    if (!types.includes('number') && !types.includes('integer')) return text;
    return longNumberIn(text) ?? (coerce ? exactNumber(text) : text);
  }
  if (!coerce || types.length === 0) return text;
  try {
    const value: unknown = parseJson(text);
    return types.includes(typeName(value)) && typeof value !== 'number' && !(value instanceof ExactNumber)
      ? value
      : text;
  } catch {
    return text;
  }
}
