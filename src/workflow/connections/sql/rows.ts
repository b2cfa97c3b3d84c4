import type { Allowance } from '../../../base/byte-budget.ts';
import { parseJson } from '../../../base/exact-json.ts';
import type { Row } from './sql-database.ts';

/** How binary data appears in rows, and how a parameter asks to be bound as binary. */
export const labelBytes = (bytes: Buffer): { base64: string } => ({ base64: bytes.toString('base64') });

/** Where JSON is only text, as in SQLite and MariaDB, a column may hold some that is not JSON. That stays text. */
export function readJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

export function parseJsonColumns(rows: Row[], columns: string[], allowance: Allowance): void {
  for (const row of rows) {
    for (const column of columns) {
      const text = row[column];
      if (typeof text !== 'string') continue;
      allowance.takeParsed(text);
      row[column] = readJson(text);
    }
  }
}

/** A repeated column name gets a number, as in `name` and `name_2`, so that no column hides another. */
export function distinctNames(columns: string[]): string[] {
  const taken = new Set(columns);
  return columns.map((column, index) => {
    if (columns.indexOf(column) === index) return column;
    let number = 2;
    while (taken.has(`${column}_${number}`)) number++;
    taken.add(`${column}_${number}`);
    return `${column}_${number}`;
  });
}

/** Gathers rows as they arrive, and counts roughly what they would take as JSON. */
export class RowCollector {
  readonly rows: Row[] = [];
  bytes = 0;
  readonly #maxBytes: number;
  readonly #allowance: Allowance | undefined;
  #charged = 0;

  constructor(maxBytes: number, allowance?: Allowance) {
    this.#maxBytes = maxBytes;
    this.#allowance = allowance;
  }

  /** Has the allowance cover this many bytes in all. It throws when that cannot. */
  charge(bytes: number): void {
    if (bytes <= this.#charged) return;
    this.#allowance?.take(Math.ceil(bytes - this.#charged));
    this.#charged = bytes;
  }

  /** False once the rows are past the limit. */
  add<Cell>(names: string[], cells: Cell[], read: (cell: Cell, index: number) => unknown): boolean {
    const row: Row = {};
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      const cell = cells[index] as Cell;
      this.bytes += name.length + 4 + sizeOf(cell);
      if (this.bytes > this.#maxBytes) return false;
      // JSON and arrays take far more room once they are parsed.
      if (typeof cell === 'string' && (cell[0] === '[' || cell[0] === '{')) this.#allowance?.takeParsed(cell);
      const value = cell === null ? null : read(cell, index);
      if (name === '__proto__') Object.defineProperty(row, name, { value, enumerable: true, writable: true });
      else row[name] = value;
    }
    this.charge(this.bytes);
    this.rows.push(row);
    return true;
  }
}

function sizeOf(cell: unknown): number {
  if (typeof cell === 'string') return Buffer.byteLength(cell) + 2;
  return cell instanceof Uint8Array ? (cell.length * 4) / 3 : 4;
}
