import type { Hiding } from './hiding.ts';

/** A number or a truth value only where that loses nothing. All else is the database's own text. */
export type Cell = string | number | boolean | null;

export interface RowTable {
  columns: string[];
  rows: Cell[][];
  /** The statement has rows beyond these. */
  more: boolean;
}

/** The terms on which a caller's statement runs. */
export interface TableTerms {
  maxRows: number;
  /** The database's own limit, which holds even if Patchbay is gone. */
  timeoutMs: number;
  /** For a database that has no grants to enforce it. */
  hiding: Hiding;
}

/** One such statement, as a server's driver gets it. */
export interface TableRead {
  text: string;
  terms: TableTerms;
  collector: TableCollector;
  inTransaction: boolean;
  /** Ends the statement together with its connection, and keeps the rows so far. */
  abandon(): void;
}

const LONGEST_CELL = 20_000;

export function numberOrText(text: string): number | string {
  const number = Number(text);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : text;
}

const cutMark = (length: number, unit: string): string => `… [cut: the whole value has ${length} ${unit}]`;

/** As PostgreSQL writes them. */
export function bytesAsText(bytes: Buffer): string {
  const most = LONGEST_CELL / 4;
  return `\\x${bytes.toString('hex', 0, most)}${bytes.length > most ? cutMark(bytes.length, 'bytes') : ''}`;
}

function cut(text: string): string {
  const start = text.slice(0, LONGEST_CELL).replace(/\p{Surrogate}$/u, '');
  // A copy, since a slice would keep the whole text in memory.
  return Buffer.from(start).toString() + cutMark(text.length, 'characters');
}

/** Gathers the first rows of a caller's statement. */
export class TableCollector {
  readonly table: RowTable = { columns: [], rows: [], more: false };
  bytes = 0;
  readonly #maxRows: number;
  readonly #maxBytes: number;

  constructor(maxRows: number, maxBytes: number) {
    this.#maxRows = maxRows;
    this.#maxBytes = maxBytes;
  }

  /** Takes the row over. False once no more are wanted. */
  add(cells: Cell[]): boolean {
    const { table } = this;
    table.more ||= table.rows.length >= this.#maxRows || this.bytes > this.#maxBytes;
    if (table.more) return false;
    for (let at = 0; at < cells.length; at++) {
      let cell = cells[at];
      if (typeof cell === 'string' && cell.length > LONGEST_CELL) cells[at] = cell = cut(cell);
      this.bytes += typeof cell === 'string' ? cell.length + 3 : 8;
    }
    table.rows.push(cells);
    return true;
  }
}
