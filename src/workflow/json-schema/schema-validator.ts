import { createContext, Script } from 'node:vm';
import type { ErrorObject } from 'ajv';
import { PatchbayError } from '../../base/errors.ts';
import { ExactNumber, isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { formatDuration } from '../../base/quantities.ts';
import { argumentsWithoutLabels } from './free-form.ts';
import { mend, wantedTypes } from './mend-arguments.ts';
import { type CompiledSchema, compileSchema, RealValues, type Slot } from './schema-compiler.ts';
import { describeFaults, fieldName, pathOf } from './schema-faults.ts';

/** Every fault of a larger value could be millions of objects, so it is told of its first alone. */
const MOST_VALUES_EXPLAINED = 100_000;
/** Starting a timer costs more than checking a value this small can. */
const UNTIMED = { characters: 2000, values: 2000, depth: 6 };
/** The least time that a check gets, and what it gets besides for the value's size. */
const TIME = { leastMs: 200, charactersPerMs: 20_000, valuesPerMs: 200 };
const NO_LONG_NUMBERS = new RealValues([]);

/** Gives a line for each field that breaks the schema, or `undefined` when the value fits. */
export type Validator = (value: unknown) => string[] | undefined;

export function lazyValidator(schema: PlainObject, options?: { fillDefaults: boolean }): Validator {
  const check = new SchemaCheck(schema, options?.fillDefaults);
  return (value) => {
    const errors = check.errorsIn([value]);
    return errors && describeFaults(errors);
  };
}

/** Checks values against one schema, in bounded time. It compiles on first use. */
export class SchemaCheck {
  readonly #schema: PlainObject;
  readonly #useDefaults: boolean;
  #quick: CompiledSchema | undefined;
  #thorough: CompiledSchema | undefined;

  /** With `fillDefaults` it changes the values that it is given. */
  constructor(schema: PlainObject, fillDefaults = false) {
    this.#schema = schema;
    this.#useDefaults = fillDefaults;
  }

  /** The value comes in a box, since it may itself be a long number and need a stand-in. */
  errorsIn(box: [unknown], survey = new ValueSurvey(box)): ErrorObject[] | undefined {
    const useDefaults = this.#useDefaults;
    this.#quick ??= compileSchema(this.#schema, { useDefaults, allErrors: false });
    const errors = check(this.#quick, box, survey);
    if (!errors || survey.values > MOST_VALUES_EXPLAINED) return errors;
    this.#thorough ??= compileSchema(this.#schema, { useDefaults, allErrors: true });
    return check(this.#thorough, box, survey) ?? errors;
  }
}

function check({ validate, backtracks }: CompiledSchema, box: [unknown], survey: ValueSurvey) {
  const { longNumbers, characters, values, depth } = survey;
  const real = longNumbers.length > 0 ? new RealValues(longNumbers) : NO_LONG_NUMBERS;
  const place = longNumbers.length > 0 ? { parentData: box, parentDataProperty: 0 } : undefined;
  const work = (): ErrorObject[] | undefined => {
    const errors = validate.call(real, box[0], place as never) ? undefined : (validate.errors ?? []);
    validate.errors = null;
    return errors;
  };
  const small = characters < UNTIMED.characters && values < UNTIMED.values && depth < UNTIMED.depth;
  const mostMs = Math.round(TIME.leastMs + characters / TIME.charactersPerMs + values / TIME.valuesPerMs);
  return withStandIns(longNumbers, nearestDouble, small && !backtracks ? work : () => within(mostMs, work));
}

/** A fraction that rounds to a whole double must still not pass for an integer. */
function nearestDouble(number: unknown): number {
  const double = Number(String(number));
  const isFraction = Number.isInteger(double) && /\.\d*[1-9]\d*$/.test(String(number));
  return isFraction && Math.abs(double) < 2 ** 52 ? double * (1 + Number.EPSILON) || Number.MIN_VALUE : double;
}

let timed: { script: Script; context: { work?: () => unknown } } | undefined;

/** Only the timeout of `vm` can stop a regular expression. */
function within<Result>(timeout: number, work: () => Result): Result {
  timed ??= { script: new Script('work()'), context: createContext({}) };
  timed.context.work = work;
  try {
    return timed.script.runInContext(timed.context, { timeout });
  } catch (error) {
    if (!(error instanceof RangeError) && Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    const cause = `The value could not be checked against its schema in ${formatDuration(timeout)}.`;
    throw new PatchbayError(
      'limit_exceeded',
      `${cause} Send less, or simplify the schema's patterns and alternatives.`,
    );
  } finally {
    timed.context.work = undefined;
  }
}

/** What decides how a value is checked against a schema, found in one walk. */
class ValueSurvey {
  values = 0;
  characters = 0;
  depth = 0;
  mayHoldLabels = false;
  readonly longNumbers: Slot[] = [];
  /** Plain whole numbers past 2^53, which a client written in JavaScript may have rounded. */
  readonly unsafeIntegers: Slot[] = [];

  constructor(holder: object) {
    this.#walk(holder, 0);
  }

  #walk(holder: object, depth: number): void {
    if (depth > this.depth) this.depth = depth;
    if (Array.isArray(holder)) {
      for (let index = 0; index < holder.length; index++) this.#note(holder, index, holder[index], depth);
      return;
    }
    for (const key in holder) {
      this.characters += key.length;
      this.mayHoldLabels ||= key[0] === '$';
      this.#note(holder, key, (holder as Record<string, unknown>)[key], depth);
    }
  }

  #note(holder: object, key: string | number, value: unknown, depth: number): void {
    this.values++;
    if (typeof value === 'string') this.characters += value.length;
    else if (typeof value === 'number') {
      if (Math.abs(value) > Number.MAX_SAFE_INTEGER) this.unsafeIntegers.push({ holder, key, value });
    } else if (value instanceof ExactNumber) this.longNumbers.push({ holder, key, value });
    else if (typeof value === 'object' && value !== null) this.#walk(value, depth + 1);
  }
}

/** Does the work, which must not wait for anything, with stand-ins in these slots. */
function withStandIns<Result>(slots: Slot[], standIn: (value: unknown) => unknown, work: () => Result): Result {
  for (const { holder, key, value } of slots) Reflect.set(holder, key, standIn(value));
  try {
    return work();
  } finally {
    for (const { holder, key, value } of slots) Reflect.set(holder, key, value);
  }
}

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
  const mended = mend((values) => check.errorsIn([values]), copyOf(args), errors, coerce);
  return Array.isArray(mended) ? describeFaults(mended) : mended;
}

/** Unlike structuredClone, it keeps long numbers as they are. */
function copyOf<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copyOf(inner)])) as Value;
}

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
