const FIRST_CAPACITY = 1024;
/** Past this length, the runtime's own escaping and encoding beat a loop. */
export const SHORT_TEXT = 128;
const LARGEST_COUNT = 2 ** 31 - 1;
const [SPACE, QUOTE, ZERO, BACKSLASH, TILDE] = [32, 34, 48, 92, 126];
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, code) =>
  JSON.stringify(String.fromCharCode(code)).slice(1, -1),
);

/** JSON that is written straight into UTF-8. */
export class JsonBytes {
  protected json = Buffer.allocUnsafe(FIRST_CAPACITY);
  protected length = 0;
  readonly #mostRoom: number;

  /** With `mostRoom`, `growing` must throw when more than that is needed. */
  constructor(mostRoom = Number.POSITIVE_INFINITY) {
    this.#mostRoom = mostRoom;
  }

  protected growing(_needed: number): void {}

  writeScalar(value: unknown): void {
    if (typeof value === 'string') this.#writeString(value);
    else if (typeof value === 'number' && value === (value & LARGEST_COUNT)) this.#writeDigits(value);
    else this.writeAscii(`${value}`);
  }

  /** Bytes that are JSON already. */
  writeJsonBytes(bytes: Buffer, start: number, end: number): void {
    const json = this.withRoom(end - start);
    let length = this.length;
    for (let at = start; at < end; at++) json[length++] = bytes[at] as number;
    this.length = length;
  }

  /** UTF-8 text, as a JSON string. */
  writeTextBytes(bytes: Buffer, start: number, end: number): void {
    let json = this.withRoom(end - start + 2);
    let length = this.length;
    json[length++] = QUOTE;
    for (let at = start; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) json[length++] = byte;
      else {
        this.length = length;
        this.writeAscii(ESCAPES[byte] as string);
        json = this.withRoom(end - at);
        length = this.length;
      }
    }
    json[length++] = QUOTE;
    this.length = length;
  }

  #writeString(text: string): void {
    if (text.length <= SHORT_TEXT) {
      const json = this.withRoom(text.length + 2);
      let length = this.length;
      json[length++] = QUOTE;
      let at = 0;
      for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (code < SPACE || code > TILDE || code === QUOTE || code === BACKSLASH) break;
        json[length++] = code;
      }
      if (at === text.length) {
        json[length] = QUOTE;
        this.length = length + 1;
        return;
      }
    }
    this.writeText(JSON.stringify(text));
  }

  /** Ids and counts are the commonest cells, and making a string of each takes longer than writing it. */
  #writeDigits(count: number): void {
    let digits = 1;
    for (let power = 10; power <= count; power *= 10) digits++;
    const json = this.withRoom(digits);
    for (let at = digits - 1, rest = count; at >= 0; at--, rest = (rest / 10) | 0)
      json[this.length + at] = ZERO + (rest % 10);
    this.length += digits;
  }

  protected writeAscii(text: string): void {
    const json = this.withRoom(text.length);
    const start = this.length;
    for (let at = 0; at < text.length; at++) json[start + at] = text.charCodeAt(at);
    this.length = start + text.length;
  }

  protected writeText(text: string): void {
    // Counting is needed only where the text may not fit: a UTF-16 unit takes at most three bytes.
    const fits = this.length + text.length * 3 <= this.json.length;
    const json = fits ? this.json : this.withRoom(Buffer.byteLength(text));
    this.length += json.write(text, this.length);
  }

  protected withRoom(bytes: number): Buffer {
    return this.length + bytes <= this.json.length ? this.json : this.#grow(this.length + bytes);
  }

  #grow(needed: number): Buffer {
    this.growing(needed);
    const larger = Buffer.allocUnsafe(Math.min(needed * (needed < 2 ** 16 ? 4 : 2), this.#mostRoom));
    this.json.copy(larger, 0, 0, this.length);
    this.json = larger;
    return larger;
  }
}
