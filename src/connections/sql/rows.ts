import type { Row } from './sql-database.ts';

// SQLite's child processes load this file, so it imports nothing.

/** How binary data appears in rows, and how a parameter asks to be bound as binary. */
export const labelBytes = (bytes: Buffer): { base64: string } => ({ base64: bytes.toString('base64') });

/** A parameter as a driver takes it: labelled base64 becomes bytes, and any other object or list JSON text. */
export function bindable(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const isBytes = 'base64' in value && typeof value.base64 === 'string' && Object.keys(value).length === 1;
  return isBytes ? Buffer.from(value.base64 as string, 'base64') : JSON.stringify(value);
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
  #bytesLeft: number;

  constructor(maxBytes: number) {
    this.#bytesLeft = maxBytes;
  }

  /** False once the rows are past the limit. */
  add<Cell>(names: string[], cells: Cell[], read: (cell: Cell, index: number) => unknown): boolean {
    const row: Row = {};
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      const cell = cells[index] as Cell;
      this.#bytesLeft -= name.length + 4 + sizeOf(cell);
      if (this.#bytesLeft < 0) return false;
      const value = cell === null ? null : read(cell, index);
      if (name === '__proto__') Object.defineProperty(row, name, { value, enumerable: true });
      else row[name] = value;
    }
    this.rows.push(row);
    return true;
  }
}

function sizeOf(cell: unknown): number {
  if (typeof cell === 'string') return Buffer.byteLength(cell) + 2;
  return cell instanceof Uint8Array ? (cell.length * 4) / 3 : 4;
}
