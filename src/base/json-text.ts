import { mayHoldLongNumbers, parseJson } from './exact-json.ts';

/** Shorter JSON costs less to parse and to write again than to keep track of. */
export const LONG_TEXT = 512;

/** What pays for the memory that parsing takes. */
interface Payer {
  takeParsed(json: string): void;
}

/**
 * A list or an object that stays JSON text until something looks inside it. A step may give one as its output, or as a
 * direct member of its output, such as `{ rows: new JsonText(text), changes: 0 }`.
 *
 * The text goes into replies and records as it is. It must be valid JSON on one line, with no spaces between tokens and no
 * letter or digit written as an escape, which would hide a secret from the mask. Long numbers are bare, as `writeJson` has them.
 */
export class JsonText<Value = unknown> {
  /** How often one has been parsed to be written as a part of another value. */
  static rewritten = 0;
  readonly text: string;
  #payer: Payer | undefined;
  #value: Value | undefined;
  #longNumbers: boolean | undefined;
  #quoted: QuotedText | undefined;

  /** `known` spares work that whoever made the text has done already. */
  constructor(text: string, known?: { value?: Value; longNumbers?: boolean }) {
    this.text = text;
    this.#value = known?.value;
    this.#longNumbers = known?.longNumbers;
  }

  chargeTo(payer: Payer | undefined): void {
    if (!this.isParsed) this.#payer = payer;
  }

  get isParsed(): boolean {
    return this.#value !== undefined;
  }

  get value(): Value {
    if (this.#value === undefined) {
      this.#payer?.takeParsed(this.text);
      this.#payer = undefined;
      this.#value = this.#longNumbers === false ? JSON.parse(this.text) : parseJson(this.text);
    }
    return this.#value as Value;
  }

  /** False only if it holds no number that a double would round. */
  get mayHoldLongNumbers(): boolean {
    this.#longNumbers ??= mayHoldLongNumbers(this.text);
    return this.#longNumbers;
  }

  /** Its text as a string value, which is how a result's content holds it. */
  get quoted(): QuotedText {
    this.#quoted ??= new QuotedText(this.text);
    return this.#quoted;
  }

  toJSON(): Value {
    JsonText.rewritten++;
    return this.value;
  }
}

/** A long string, whose JSON is written when it is first needed and then kept. */
export class QuotedText {
  readonly value: string;
  #text: string | undefined;

  constructor(value: string) {
    this.value = value;
  }

  get text(): string {
    this.#text ??= JSON.stringify(this.value);
    return this.#text;
  }

  toJSON(): string {
    return this.value;
  }
}

export type Payload = JsonText | QuotedText;

export const isPayload = (value: unknown): value is Payload => value instanceof JsonText || value instanceof QuotedText;

/** The value itself, whether or not it came as text. */
export const parsed = <Value>(value: Value | JsonText<Value>): Value =>
  value instanceof JsonText ? value.value : value;

const SOURCE = Symbol('members as text');
type Members = Record<string, unknown>;
type Lazy = Members & { [SOURCE]?: Members };

/** One getter for each name, so that the objects that have it share a hidden class. */
const getters = new Map<string, PropertyDescriptor>();

function getterOf(key: string): PropertyDescriptor {
  const getter = getters.get(key) ?? {
    enumerable: true,
    get(this: Lazy) {
      return (this[SOURCE] as Record<string, Payload>)[key]?.value;
    },
  };
  getters.set(key, getter);
  return getter;
}

/**
 * An object that reads as plain data, and parses a member that is text when that member is first read. It is what code
 * that knows nothing of `JsonText` is given. Anything with no such member is returned as it is.
 */
export function lazilyParsed<Value>(holder: Value, payer?: Payer): Value {
  if (holder instanceof JsonText) holder.chargeTo(payer);
  const source = unparsed(holder);
  if (!hasTextMember(source)) return holder;
  if (payer) for (const member of Object.values(source)) if (member instanceof JsonText) member.chargeTo(payer);
  if (source !== holder) return holder;
  const lazy: Lazy = {};
  for (const key in source) {
    if (isPayload(source[key])) Object.defineProperty(lazy, key, getterOf(key));
    else lazy[key] = source[key];
  }
  return Object.defineProperty(lazy, SOURCE, { value: holder }) as Value;
}

/** Undoes `lazilyParsed`: the object with its text members as they are. */
export const unparsed = <Value>(value: Value): Value =>
  ((typeof value === 'object' && (value as Lazy | null)?.[SOURCE]) || value) as Value;

function hasTextMember(value: unknown): value is Members {
  if (typeof value !== 'object' || value === null || value.constructor !== Object) return false;
  for (const key in value) if (isPayload((value as Members)[key])) return true;
  return false;
}
