import type { Allowance } from '../../../base/byte-budget.ts';
import { mayHoldLongNumbers, parseJson, writeJson } from '../../../base/exact-json.ts';
import { JsonText, LONG_TEXT } from '../../../base/json-text.ts';
import type { Row, Rows } from './sql-database.ts';

/** A cell that JSON text would not give back as it is, such as an `ExactNumber` that a double happens to hold. */
export type ExactCell = [row: number, column: string, value: unknown];

export class RowsTooLarge extends Error {}

const FIRST_CAPACITY = 1024;
const CHARGED_AT_ONCE = 2 ** 14;
/** Past this length, the runtime's own escaping and encoding beat a loop. */
const SHORT_TEXT = 128;
const LARGEST_COUNT = 2 ** 31 - 1;
const [SPACE, QUOTE, COMMA, ZERO, OPEN_LIST, BACKSLASH, OPEN_MAP, TILDE] = [32, 34, 44, 48, 91, 92, 123, 126];
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, code) =>
  JSON.stringify(String.fromCharCode(code)).slice(1, -1),
);

/** What stands before each cell, for each list of columns that is in use. */
const keysByNames = new WeakMap<string[], Buffer[]>();

function keysOf(names: string[]): Buffer[] {
  let keys = keysByNames.get(names);
  if (!keys) {
    keys = names.map((name, index) => Buffer.from(`${index > 0 ? ',' : ''}${JSON.stringify(name)}:`));
    keysByNames.set(names, keys);
  }
  return keys;
}

/**
 * Writes rows as JSON while they arrive, with no object made for any. It throws `RowsTooLarge` past the limit, and the
 * allowance's refusal when that runs out.
 */
export class RowCollector {
  readonly exactCells: ExactCell[] = [];
  readonly #maxBytes: number;
  readonly #allowance: Allowance | undefined;
  #json = Buffer.allocUnsafe(FIRST_CAPACITY);
  #length = 0;
  #charged = 0;
  #count = 0;
  #names: string[] = [];
  #keys: Buffer[] = [];
  #column = 0;

  constructor(maxBytes: number, allowance?: Allowance) {
    this.#maxBytes = maxBytes;
    this.#allowance = allowance;
  }

  /** Has the allowance cover this many bytes in all. */
  charge(bytes: number): void {
    if (bytes > this.#maxBytes) throw new RowsTooLarge();
    if (bytes <= this.#charged) return;
    this.#allowance?.take(Math.ceil(bytes - this.#charged));
    this.#charged = bytes;
  }

  /** `read` turns a cell into the value that steps see. */
  add<Cell>(names: string[], cells: Cell[], read: (cell: Cell, index: number) => unknown): void {
    this.startRow(names);
    for (let index = 0; index < names.length; index++) {
      this.startCell(index);
      this.writeCell(cells[index] as Cell, read);
    }
    this.endRow();
  }

  startRow(names: string[]): void {
    if (names !== this.#names) [this.#names, this.#keys] = [names, keysOf(names)];
    const json = this.#withRoom(2);
    json[this.#length++] = this.#count > 0 ? COMMA : OPEN_LIST;
    json[this.#length++] = OPEN_MAP;
  }

  startCell(index: number): void {
    const key = this.#keys[index] as Buffer;
    this.#column = index;
    this.writeJsonBytes(key, 0, key.length);
  }

  endRow(): void {
    this.#writeAscii('}');
    this.#count++;
    if (this.#length > this.#maxBytes || this.#length - this.#charged > CHARGED_AT_ONCE) this.charge(this.#length);
  }

  writeCell<Cell>(cell: Cell | null, read: (cell: Cell, index: number) => unknown): void {
    if (typeof cell === 'string' && cell.length > SHORT_TEXT) {
      this.charge(this.#length + cell.length);
      // JSON and arrays take far more room once they are parsed.
      if (cell[0] === '[' || cell[0] === '{') this.#allowance?.takeParsed(cell);
    } else if (typeof cell === 'object' && cell instanceof Uint8Array) this.charge(this.#length + cell.length);
    const value = cell === null ? null : read(cell, this.#column);
    if (typeof value === 'string') this.#writeString(value);
    else if (typeof value === 'number' && value === (value & LARGEST_COUNT)) this.#writeDigits(value);
    else if (typeof value !== 'object' || value === null) this.#writeAscii(`${value}`);
    else {
      const json = writeJson(value);
      if (mayHoldLongNumbers(json)) this.exactCells.push([this.#count, this.#names[this.#column] as string, value]);
      this.#writeText(json);
    }
  }

  /** Bytes that are JSON already. */
  writeJsonBytes(bytes: Buffer, start: number, end: number): void {
    const json = this.#withRoom(end - start);
    let length = this.#length;
    for (let at = start; at < end; at++) json[length++] = bytes[at] as number;
    this.#length = length;
  }

  /** UTF-8 text, as a JSON string. */
  writeTextBytes(bytes: Buffer, start: number, end: number): void {
    let json = this.#withRoom(end - start + 2);
    let length = this.#length;
    json[length++] = QUOTE;
    for (let at = start; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) json[length++] = byte;
      else {
        this.#length = length;
        this.#writeAscii(ESCAPES[byte] as string);
        json = this.#withRoom(end - at);
        length = this.#length;
      }
    }
    json[length++] = QUOTE;
    this.#length = length;
  }

  /** Ends the list, and gives its UTF-8. It is empty if there are no rows. */
  finish(): Buffer {
    if (this.#count > 0) this.#writeAscii(']');
    this.charge(this.#length);
    return this.#json.subarray(0, this.#length);
  }

  #writeString(text: string): void {
    if (text.length <= SHORT_TEXT) {
      const json = this.#withRoom(text.length + 2);
      let length = this.#length;
      json[length++] = QUOTE;
      let at = 0;
      for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (code < SPACE || code > TILDE || code === QUOTE || code === BACKSLASH) break;
        json[length++] = code;
      }
      if (at === text.length) {
        json[length] = QUOTE;
        this.#length = length + 1;
        return;
      }
    }
    this.#writeText(JSON.stringify(text));
  }

  /** Ids and counts are the commonest cells, and making a string of each takes longer than writing it. */
  #writeDigits(count: number): void {
    let digits = 1;
    for (let power = 10; power <= count; power *= 10) digits++;
    const json = this.#withRoom(digits);
    for (let at = digits - 1, rest = count; at >= 0; at--, rest = (rest / 10) | 0)
      json[this.#length + at] = ZERO + (rest % 10);
    this.#length += digits;
  }

  #writeAscii(text: string): void {
    const json = this.#withRoom(text.length);
    const start = this.#length;
    for (let at = 0; at < text.length; at++) json[start + at] = text.charCodeAt(at);
    this.#length = start + text.length;
  }

  #writeText(text: string): void {
    // Counting is needed only where the text may not fit: a UTF-16 unit takes at most three bytes.
    const fits = this.#length + text.length * 3 <= this.#json.length;
    const json = fits ? this.#json : this.#withRoom(Buffer.byteLength(text));
    this.#length += json.write(text, this.#length);
  }

  #withRoom(bytes: number): Buffer {
    return this.#length + bytes <= this.#json.length ? this.#json : this.#grow(this.#length + bytes);
  }

  #grow(needed: number): Buffer {
    this.charge(needed);
    const larger = Buffer.allocUnsafe(Math.min(needed * (needed < 2 ** 16 ? 4 : 2), this.#maxBytes));
    this.#json.copy(larger, 0, 0, this.#length);
    this.#json = larger;
    return larger;
  }
}

/** What a collector wrote, as steps get it: text, unless it is short, or some cells need more than text can say. */
export function rowsFrom(json: Buffer, exactCells: ExactCell[], allowance: Allowance | undefined): Rows {
  if (json.length === 0) return [];
  const text = json.toString();
  if (exactCells.length === 0)
    return text.length < LONG_TEXT ? JSON.parse(text) : new JsonText(text, { longNumbers: false });
  allowance?.takeParsed(text);
  const rows: Row[] = parseJson(text);
  for (const [row, column, value] of exactCells) (rows[row] as Row)[column] = value;
  return rows;
}
