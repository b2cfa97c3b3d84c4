import type { ErrorObject } from 'ajv';
import { PatchbayError } from '../../base/errors.ts';
import { ExactNumber, exactNumber, longNumberIn, parseJson } from '../../base/exact-json.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import { argumentsWithoutLabels } from './free-form.ts';
import type { Slot } from './schema-compiler.ts';
import { describeFaults, fieldName, pathOf, typeName } from './schema-faults.ts';
import { SchemaCheck, ValueSurvey, withStandIns } from './schema-validator.ts';

/** Text that held a list may hold more text to convert. */
const MOST_ROUNDS = 4;
const MOST_NULLS_RETRIED = 20;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function invalidArguments(tool: string, faults: string[]): PatchbayError {
  return new PatchbayError('invalid_arguments', `Invalid arguments for ${tool}: ${faults.join('; ')}.`, {
    details: { faults },
  });
}

/** Checks a call's arguments and fills in defaults, on a copy: the record shows the request as it came. */
export function argumentChecker(
  tool: string,
  schema: PlainObject,
  coerce = false,
  { fillDefaults = true } = {},
): (args: PlainObject) => PlainObject {
  const check = new SchemaCheck(schema, fillDefaults);
  let hasDefaults: boolean | undefined;
  return (given) => {
    hasDefaults ??= fillDefaults && JSON.stringify(schema).includes('"default":');
    const settled = settleValues(check, hasDefaults ? copyOf(given) : given, coerce);
    if (Array.isArray(settled)) throw invalidArguments(tool, settled);
    return settled;
  };
}

/** What a client sent, as the values that it stands for; or else its faults. Only a check's defaults change `given`. */
export function settleValues(check: SchemaCheck, given: PlainObject, coerce: boolean): PlainObject | string[] {
  const box: [PlainObject] = [given];
  let survey = new ValueSurvey(box);
  if (survey.mayHoldLabels) {
    box[0] = argumentsWithoutLabels(given);
    survey = new ValueSurvey(box);
  }
  const [args] = box;
  const rounded = survey.unsafeIntegers.length > 0 ? roundedIntegers(check, args, survey.unsafeIntegers) : [];
  if (rounded.length > 0) return rounded;
  const errors = check.errorsIn(box, survey);
  if (!errors) return args;
  const mended = mend(check, copyOf(args), errors, coerce);
  return Array.isArray(mended) ? describeFaults(mended) : mended;
}

/** Unlike structuredClone, it keeps long numbers as they are. */
function copyOf<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copyOf(inner)])) as Value;
}

const wantedTypes = ({ keyword, params }: ErrorObject): string[] => (keyword === 'type' ? [params.type].flat() : []);

/** An id that its client has rounded names another thing. A fraction in its place shows where an integer is wanted. */
function roundedIntegers(check: SchemaCheck, args: PlainObject, slots: Slot[]): string[] {
  const fraction = 2 ** 51 + 0.5;
  const errors = withStandIns(
    slots,
    () => fraction,
    () => check.errorsIn([copyOf(args)]),
  );
  return (errors ?? [])
    .filter((error) => error.data === fraction && wantedTypes(error).includes('integer'))
    .slice(0, 20)
    .map((error) => `${fieldName(pathOf(error))} is too large for a JSON number to hold exactly (send it as text)`);
}

/**
 * Changes only what the schema has refused, so a value that is valid as it came stays as it came. `null` counts as
 * left out, and text becomes the value that it spells. Gives the errors that remain, if any do.
 */
function mend(
  check: SchemaCheck,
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
    errors = check.errorsIn([args]);
  }
  if (errors) return errors;
  // One alternative may refuse a null that has a meaning in the one that fits.
  const hadAlternatives = refused.some(({ keyword }) => keyword === 'anyOf' || keyword === 'oneOf');
  for (const { holder, key } of hadAlternatives ? leftOut.slice(0, MOST_NULLS_RETRIED) : []) {
    if (Object.hasOwn(holder, key)) continue;
    Reflect.set(holder, key, null);
    if (check.errorsIn([args])) Reflect.deleteProperty(holder, key);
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
