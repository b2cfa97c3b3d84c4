import { createContext, Script } from 'node:vm';
import type { ErrorObject } from 'ajv';
import { PatchbayError } from '../../base/errors.ts';
import { ExactNumber } from '../../base/exact-json.ts';
import type { PlainObject } from '../../base/plain-object.ts';
import { formatDuration } from '../../base/quantities.ts';
import { type CompiledSchema, compileSchema, RealValues, type Slot } from './schema-compiler.ts';
import { describeFaults } from './schema-faults.ts';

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
export class ValueSurvey {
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
export function withStandIns<Result>(slots: Slot[], standIn: (value: unknown) => unknown, work: () => Result): Result {
  for (const { holder, key, value } of slots) Reflect.set(holder, key, standIn(value));
  try {
    return work();
  } finally {
    for (const { holder, key, value } of slots) Reflect.set(holder, key, value);
  }
}
