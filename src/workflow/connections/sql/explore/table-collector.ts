import { type Cell, RowsText } from '../../../../base/rows-text.ts';
import { JsonBytes } from '../json-bytes.ts';
import type { Hiding } from './hiding.ts';

export type { Cell };

export interface RowTable {
  columns: string[];
  rows: Cell[][];
  /** The statement has rows beyond these. */
  more: boolean;
}

export interface CollectedTable extends Omit<RowTable, 'rows'> {
  rows: RowsText;
}

/** The terms on which a caller's statement runs. */
export interface TableTerms {
  maxRows: number;
  /** The database's own limit, which holds even if Patchbay is gone. */
  timeoutMs: number;
  /** For a database that has no grants to enforce it. */
  hiding: Hiding;
  /** No rows may be read in the order of an index. */
  inTableOrder?: boolean;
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
const [NEWLINE, COMMA, OPEN_LIST, CLOSE_LIST] = [10, 44, 91, 93];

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

/** Gathers the first rows of a caller's statement as JSON, with no list or string made for any. */
export class TableCollector extends JsonBytes {
  columns: string[] = [];
  more = false;
  #count = 0;
  readonly #maxRows: number;
  readonly #maxBytes: number;

  constructor(maxRows: number, maxBytes: number) {
    super();
    this.#maxRows = maxRows;
    this.#maxBytes = maxBytes;
    this.#write(OPEN_LIST);
  }

  /** False once no more are wanted. */
  add(cells: Cell[]): boolean {
    if (!this.startRow()) return false;
    for (let at = 0; at < cells.length; at++) {
      this.startCell(at);
      this.writeCell(cells[at] as Cell);
    }
    this.endRow();
    return true;
  }

  /** False once no more are wanted. */
  startRow(): boolean {
    this.more ||= this.#count >= this.#maxRows || this.length > this.#maxBytes;
    if (this.more) return false;
    this.startCell(this.#count++);
    this.#write(OPEN_LIST);
    return true;
  }

  startCell(index: number): void {
    if (index > 0) this.#write(COMMA);
  }

  writeCell(cell: Cell): void {
    this.writeScalar(typeof cell === 'string' && cell.length > LONGEST_CELL ? cut(cell) : cell);
  }

  override writeTextBytes(bytes: Buffer, start: number, end: number): void {
    if (end - start > LONGEST_CELL) this.writeCell(bytes.toString('utf8', start, end));
    else super.writeTextBytes(bytes, start, end);
  }

  endRow(): void {
    this.#write(CLOSE_LIST);
  }

  /** The JSON of the rows, and that of the other facts on a line after it. */
  finish(): Buffer {
    this.writeText(`]\n${JSON.stringify([this.columns, this.#count, this.more])}`);
    return this.json.subarray(0, this.length);
  }

  #write(byte: number): void {
    this.withRoom(1)[this.length++] = byte;
  }
}

/** Reads what `TableCollector.finish` gave. */
export function tableFrom(bytes: Buffer): CollectedTable {
  const end = bytes.lastIndexOf(NEWLINE);
  const [columns, count, more] = JSON.parse(bytes.toString('utf8', end));
  return { columns, more, rows: new RowsText(bytes.toString('utf8', 0, end), count) };
}
