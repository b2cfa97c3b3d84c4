import { mayHoldLongNumbers, parseJson, writeNotingLongNumbers } from './exact-json.ts';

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

/** Payloads sit near the top of a request, an output or a result, in objects and lists with few members. */
const ENVELOPE = { depth: 4, keys: 16, items: 4 };

export type Piece = string | Payload;

/**
 * A value's JSON, as `writeJson` gives it, with its large parts kept apart. Those that are text already are not written
 * again, and a record can tell when it meets the same one twice.
 */
export class JsonPieces {
  readonly pieces: readonly Piece[];
  /** Some of it came as text, so the value that it was written from is not plain data. */
  holdsText = false;
  #longNumbers = false;

  constructor(value: unknown) {
    const rewritten = JsonText.rewritten;
    this.pieces = this.#split(value, 0) ?? [this.#large(value, this.#write(value))];
    if (JsonText.rewritten !== rewritten) this.holdsText = true;
  }

  get text(): string {
    return textOf(this.pieces);
  }

  /** Its text in parts, which can be sent without being copied into one. */
  get parts(): string[] {
    return this.pieces.map((piece) => (typeof piece === 'string' ? piece : piece.text));
  }

  /** Of its text, but without the escapes of long strings, which need not have been written. */
  get leastLength(): number {
    let length = 0;
    for (const piece of this.pieces) length += plainForm(piece).length + (piece instanceof QuotedText ? 2 : 0);
    return length;
  }

  get mayHoldLongNumbers(): boolean {
    return this.#mayHoldLongNumbers(this.pieces);
  }

  /** Whether a test holds for any piece. A long string is tested as it is, and not as JSON. */
  some(test: (text: string) => boolean): boolean {
    let last: string | undefined;
    for (const piece of this.pieces) {
      const text = plainForm(piece);
      if (text !== last && test(text)) return true;
      if (typeof piece !== 'string') last = text;
    }
    return false;
  }

  #write(value: unknown): string {
    const { json, longNumbers } = writeNotingLongNumbers(value);
    this.#longNumbers ||= longNumbers;
    return json;
  }

  #large(value: unknown, json: string): Piece {
    const isLarge = json.length >= LONG_TEXT && typeof value === 'object';
    // Whether it has long numbers is known for the whole.
    return isLarge ? new JsonText(json, { longNumbers: this.#longNumbers }) : json;
  }

  /** `undefined` for a value with no large part. */
  #split(given: unknown, depth: number): Piece[] | undefined {
    if (typeof given === 'string') return given.length < LONG_TEXT ? undefined : [new QuotedText(given)];
    if (typeof given !== 'object' || given === null) return undefined;
    if (isPayload(given)) {
      this.holdsText = true;
      return [given];
    }
    if (typeof (given as { toJSON?: unknown }).toJSON === 'function') return undefined;
    const value = unparsed(given) as Record<string, unknown>;
    const keys = Array.isArray(value) ? undefined : Object.keys(value);
    const count = keys ? keys.length : (value.length as number);
    if (count > (keys ? ENVELOPE.keys : ENVELOPE.items) || depth === ENVELOPE.depth)
      return count === 0 ? undefined : this.#whole(value);
    let inner: (Piece[] | undefined)[] | undefined;
    for (let index = 0; index < count; index++) {
      const key = keys ? (keys[index] as string) : index;
      // A result's text is often the JSON of its structured content, which shows only if that is one piece.
      const pieces =
        key === 'structuredContent' ? this.#asOnePiece(value[key], depth + 1) : this.#split(value[key], depth + 1);
      if (!pieces) continue;
      inner ??= [];
      inner[index] = pieces;
    }
    return inner && this.#join(value, keys, count, inner);
  }

  #asOnePiece(value: unknown, depth: number): Piece[] | undefined {
    const pieces = this.#split(value, depth) ?? (typeof value === 'object' ? this.#whole(value) : undefined);
    return pieces && pieces.length > 1
      ? [new JoinedText(pieces, { longNumbers: this.#mayHoldLongNumbers(pieces) })]
      : pieces;
  }

  #mayHoldLongNumbers(pieces: readonly Piece[]): boolean {
    return this.#longNumbers || pieces.some((piece) => piece instanceof JsonText && piece.mayHoldLongNumbers);
  }

  #whole(value: unknown): Piece[] | undefined {
    const piece = this.#large(value, this.#write(value));
    return typeof piece === 'string' ? undefined : [piece];
  }

  #join(value: Record<string, unknown>, keys: string[] | undefined, count: number, inner: (Piece[] | undefined)[]) {
    const pieces: Piece[] = [];
    let text = keys ? '{' : '[';
    let comma = '';
    for (let index = 0; index < count; index++) {
      const member = value[keys ? (keys[index] as string) : index];
      if (keys && (member === undefined || typeof member === 'function' || typeof member === 'symbol')) continue;
      text += keys ? `${comma}${JSON.stringify(keys[index])}:` : comma;
      comma = ',';
      for (const piece of inner[index] ?? [this.#write(member)]) {
        if (typeof piece === 'string') text += piece;
        else {
          pieces.push(text, piece);
          text = '';
        }
      }
    }
    pieces.push(text + (keys ? '}' : ']'));
    return pieces;
  }
}

function textOf(pieces: readonly Piece[]): string {
  let text = '';
  for (const piece of pieces) text += typeof piece === 'string' ? piece : piece.text;
  return text;
}

const plainForm = (piece: Piece): string =>
  typeof piece === 'string' ? piece : piece instanceof QuotedText ? piece.value : piece.text;

/** Text that was put together from pieces, of which a record may hold some already. */
export class JoinedText extends JsonText {
  readonly pieces: readonly Piece[];

  constructor(pieces: readonly Piece[], known: { value?: unknown; longNumbers: boolean }) {
    super(textOf(pieces), known);
    this.pieces = pieces;
  }
}

/** A list or an object as text. It may hold text itself, at any depth. */
export function toJsonText(value: object): JsonText {
  if (value instanceof JsonText) return value;
  const json = new JsonPieces(value);
  return new JoinedText(json.pieces, {
    value: json.holdsText ? undefined : value,
    longNumbers: json.mayHoldLongNumbers,
  });
}
