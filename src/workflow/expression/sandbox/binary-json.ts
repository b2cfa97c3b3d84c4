// QuickJS reads its own binary form of a value three times as fast as it parses JSON, and reading its data is most of
// what a job costs. The form is a version, a table of the keys, and then tagged values. The build checks it.

const VERSION = 5;
const TAG = { null: 1, false: 3, true: 4, integer: 5, float: 6, string: 7, object: 8, array: 9 };
const [QUOTE, BACKSLASH, COMMA, SPACE, MINUS, POINT, ZERO, NINE] = [0x22, 0x5c, 0x2c, 0x20, 0x2d, 0x2e, 0x30, 0x39];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const [N, T, F] = [0x6e, 0x74, 0x66];
const NOT_ASCII = 0x80;
const EXACT_DIGITS = 15;
/** A size is known only after what it counts, so it is padded to the longest LEB128 that the engine reads. */
const SIZE_BYTES = 5;
/** `-0` grows most, to nine bytes. */
const MOST_GROWTH = 5;

const reused = Buffer.allocUnsafe(512 * 1024);

/** Valid JSON in QuickJS's binary form. It builds no value on the way. The two parts hold only until the next call. */
export function binaryJson(json: string): [keys: Uint8Array, values: Uint8Array] {
  const length = Buffer.byteLength(json);
  const room = length * (1 + MOST_GROWTH) + 2 * SIZE_BYTES;
  const buffer = room <= reused.length ? reused : Buffer.allocUnsafe(room);
  buffer.write(json);
  return new Converter(buffer.subarray(0, length), buffer.subarray(length)).convert();
}

interface Key {
  /** Where the JSON first has it, with its quotes. */
  start: number;
  length: number;
  number: number;
}

class Converter {
  readonly #json: Buffer;
  readonly #bytes: Buffer;
  readonly #keys: Key[] = [];
  /** Keys that collide are listed again, which does no harm. */
  readonly #byHash = new Map<number, Key>();
  #end = 0;

  constructor(json: Buffer, bytes: Buffer) {
    this.#json = json;
    this.#bytes = bytes;
  }

  convert(): [Uint8Array, Uint8Array] {
    this.#values();
    const values = this.#bytes.subarray(0, this.#end);
    this.#byte(VERSION);
    this.#unsigned(this.#keys.length);
    for (const { start } of this.#keys) this.#string(start);
    return [this.#bytes.subarray(values.length, this.#end), values];
  }

  #values(): void {
    const json = this.#json;
    const outer: number[] = [];
    let sizeAt = 0;
    let size = 0;
    let isKeyNext = false;
    for (let at = 0, { length } = json; at < length; ) {
      const code = json[at] as number;
      if (code === QUOTE && isKeyNext) {
        at = this.#key(at);
        isKeyNext = false;
      } else if (code === QUOTE) {
        this.#byte(TAG.string);
        at = this.#string(at);
        size++;
      } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
        at = this.#number(at);
        size++;
      } else if (code === N || code === T || code === F) {
        this.#byte(code === N ? TAG.null : code === T ? TAG.true : TAG.false);
        at += code === F ? 'false'.length : 'true'.length;
        size++;
      } else {
        at++;
        if (code === COMMA) isKeyNext = this.#bytes[sizeAt - 1] === TAG.object;
        else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
          isKeyNext = code === OPEN_OBJECT;
          this.#byte(isKeyNext ? TAG.object : TAG.array);
          outer.push(sizeAt, size + 1);
          sizeAt = this.#end;
          this.#end += SIZE_BYTES;
          size = 0;
        } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
          this.#size(sizeAt, size);
          size = outer.pop() as number;
          sizeAt = outer.pop() as number;
        }
      }
    }
  }

  // Each of these takes the place where its token begins, and gives the place after it.

  #key(start: number): number {
    const json = this.#json;
    const length = endOfString(json, start + 1) - start;
    let hash = 0;
    for (let at = start + 1; at < start + length; at++) hash = (hash * 31 + (json[at] as number)) & 0xffffff;
    let key = this.#byHash.get(hash);
    if (!key || !isAt(json, key, start)) {
      key = { start, length, number: this.#keys.length + 1 };
      this.#keys.push(key);
      this.#byHash.set(hash, key);
    }
    this.#unsigned(key.number * 2);
    return start + key.length;
  }

  /** Its size is twice its length, plus one if it has two bytes for each character. */
  #string(start: number): number {
    const json = this.#json;
    const bytes = this.#bytes;
    const sizeAt = this.#end;
    const first = sizeAt + SIZE_BYTES;
    let end = first;
    let at = start + 1;
    for (let code = json[at] ?? QUOTE; code !== QUOTE; code = json[++at] ?? QUOTE) {
      if (code === BACKSLASH) code = ESCAPED[json[++at] as number] as number;
      if (code >= NOT_ASCII) return this.#anyString(start, endOfString(json, at + 1));
      bytes[end++] = code;
    }
    this.#size(sizeAt, (end - first) * 2);
    this.#end = end;
    return at + 1;
  }

  #anyString(start: number, end: number): number {
    const text: string = JSON.parse(this.#json.toString('utf8', start, end));
    this.#unsigned(text.length * 2 + 1);
    this.#end += this.#bytes.write(text, this.#end, 'utf16le');
    return end;
  }

  #number(start: number): number {
    const json = this.#json;
    const isNegative = json[start] === MINUS;
    let end = isNegative ? start + 1 : start;
    let digits = 0;
    let scale = 0;
    let isPlain = true;
    for (let code = json[end] ?? SPACE; !endsNumber(code); code = json[++end] ?? SPACE) {
      if (code >= ZERO && code <= NINE) {
        digits = digits * 10 + code - ZERO;
        scale *= 10;
      } else if (code === POINT) scale = 1;
      else isPlain = false;
    }
    // Both sides of this division are exact, so it rounds just as parsing does.
    const value =
      isPlain && end - start <= EXACT_DIGITS
        ? (isNegative ? -digits : digits) / (scale || 1)
        : Number(json.toString('latin1', start, end));
    const isInteger = Object.is(value, value | 0);
    this.#byte(isInteger ? TAG.integer : TAG.float);
    if (isInteger) this.#unsigned((value << 1) ^ (value >> 31));
    else this.#end = this.#bytes.writeDoubleLE(value, this.#end);
    return end;
  }

  #byte(value: number): void {
    this.#bytes[this.#end++] = value;
  }

  /** As LEB128. */
  #unsigned(value: number): void {
    let rest = value >>> 0;
    for (; rest >= 0x80; rest >>>= 7) this.#byte(rest | 0x80);
    this.#byte(rest);
  }

  #size(at: number, size: number): void {
    for (let place = 0; place < SIZE_BYTES - 1; place++) this.#bytes[at + place] = (size >>> (7 * place)) | 0x80;
    this.#bytes[at + SIZE_BYTES - 1] = size >>> 28;
  }
}

/** By the character after a backslash. Rarer escapes are left to `JSON.parse`, as other scripts are. */
const ESCAPED = new Uint8Array(256).fill(NOT_ASCII);
for (const character of '"\\\n\r\t') ESCAPED[JSON.stringify(character).charCodeAt(2)] = character.charCodeAt(0);

function isAt(json: Buffer, { start, length }: Key, at: number): boolean {
  for (let index = 1; index < length; index++) if (json[start + index] !== json[at + index]) return false;
  return true;
}

function endOfString(json: Buffer, from: number): number {
  let at = from;
  while ((json[at] ?? QUOTE) !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

const endsNumber = (code: number): boolean =>
  code <= SPACE || code === COMMA || code === CLOSE_ARRAY || code === CLOSE_OBJECT;
