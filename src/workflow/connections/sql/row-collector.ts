import type { Allowance } from '../../../base/byte-budget.ts';
import { mayHoldLongNumbers, parseJson, writeJson } from '../../../base/exact-json.ts';
import { JsonText, LONG_TEXT } from '../../../base/json-text.ts';
import { JsonBytes, SHORT_TEXT } from './json-bytes.ts';
import type { Row, Rows } from './sql-database.ts';

/** A cell that JSON text would not give back as it is, such as an `ExactNumber` that a double happens to hold. */
export type ExactCell = [row: number, column: string, value: unknown];

export class RowsTooLarge extends Error {}

const CHARGED_AT_ONCE = 2 ** 14;
const [COMMA, OPEN_LIST, OPEN_MAP] = [44, 91, 123];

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
export class RowCollector extends JsonBytes {
  readonly exactCells: ExactCell[] = [];
  readonly #maxBytes: number;
  readonly #allowance: Allowance | undefined;
  #charged = 0;
  #count = 0;
  #names: string[] = [];
  #keys: Buffer[] = [];
  #column = 0;

  constructor(maxBytes: number, allowance?: Allowance) {
    super(maxBytes);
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
    const json = this.withRoom(2);
    json[this.length++] = this.#count > 0 ? COMMA : OPEN_LIST;
    json[this.length++] = OPEN_MAP;
  }

  startCell(index: number): void {
    const key = this.#keys[index] as Buffer;
    this.#column = index;
    this.writeJsonBytes(key, 0, key.length);
  }

  endRow(): void {
    this.writeAscii('}');
    this.#count++;
    if (this.length > this.#maxBytes || this.length - this.#charged > CHARGED_AT_ONCE) this.charge(this.length);
  }

  writeCell<Cell>(cell: Cell | null, read: (cell: Cell, index: number) => unknown): void {
    if (typeof cell === 'string' && cell.length > SHORT_TEXT) {
      this.charge(this.length + cell.length);
      // JSON and arrays take far more room once they are parsed.
      if (cell[0] === '[' || cell[0] === '{') this.#allowance?.takeParsed(cell);
    } else if (typeof cell === 'object' && cell instanceof Uint8Array) this.charge(this.length + cell.length);
    const value = cell === null ? null : read(cell, this.#column);
    if (typeof value !== 'object' || value === null) this.writeScalar(value);
    else {
      const json = writeJson(value);
      if (mayHoldLongNumbers(json)) this.exactCells.push([this.#count, this.#names[this.#column] as string, value]);
      this.writeText(json);
    }
  }

  /** Ends the list, and gives its UTF-8. It is empty if there are no rows. */
  finish(): Buffer {
    if (this.#count > 0) this.writeAscii(']');
    this.charge(this.length);
    return this.json.subarray(0, this.length);
  }

  protected override growing(needed: number): void {
    this.charge(needed);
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
