import type pg from 'pg';
import { Parser } from 'pg-protocol/dist/parser.js';
import type { RowCollector } from '../sql/row-collector.ts';
import { distinctNames } from '../sql/rows.ts';
import { isNumberReader, readerFor, type TypeCatalogue } from './postgres-values.ts';

/** Takes a DataRow message, which starts at that offset and is gone once this returns. */
export type RowListener = (bytes: Buffer, offset: number) => void;

type HandlePacket = (offset: number, code: number, length: number, bytes: Buffer) => { name: string } | undefined;

const [DATA_ROW, MINUS, POINT, ZERO, NINE] = [68, 45, 46, 48, 57];
/** A double holds any 15 digits. */
const LONGEST_PLAIN_NUMBER = 15;

/**
 * The driver makes a string of every cell, which costs more than all else in a large read. This puts a parser of the
 * same kind in its place, which hands rows over as bytes whenever `listener()` gives a function.
 */
export function divertRows(connection: pg.Connection, listener: () => RowListener | undefined): void {
  const parser = new Parser();
  const inner = parser as unknown as { handlePacket: HandlePacket };
  const handlePacket = inner.handlePacket.bind(parser);
  inner.handlePacket = (offset, code, length, bytes) => {
    const takeRow = code === DATA_ROW && listener();
    if (!takeRow) return handlePacket(offset, code, length, bytes);
    takeRow(bytes, offset);
    return undefined;
  };
  const emit = (message: { name: string } | undefined): void => {
    if (message) connection.emit(message.name === 'error' ? 'errorMessage' : message.name, message);
  };
  connection.stream.removeAllListeners('data').on('data', (chunk: Buffer) => parser.parse(chunk, emit));
}

/** The columns of a result, and how each is read. */
export class Columns {
  readonly #names: string[];
  readonly #readers: ((text: string) => unknown)[];
  readonly #kinds: ('text' | 'number' | 'other')[];
  readonly #read = (cell: string, index: number): unknown => this.#readers[index]?.(cell);

  constructor(fields: pg.FieldDef[], catalogue: TypeCatalogue) {
    this.#names = distinctNames(fields.map(({ name }) => name));
    this.#readers = fields.map(({ dataTypeID }) => readerFor(dataTypeID, catalogue));
    this.#kinds = this.#readers.map((read) => (read === String ? 'text' : isNumberReader(read) ? 'number' : 'other'));
  }

  writeRow(rows: RowCollector, bytes: Buffer, offset: number): void {
    rows.startRow(this.#names);
    // After the number of cells, each has its length, which is -1 for NULL, and then its text.
    for (let index = 0, end = offset + 2; index < this.#kinds.length; index++) {
      const length = bytes.readInt32BE(end);
      const start = end + 4;
      end = start + Math.max(length, 0);
      const kind = this.#kinds[index];
      const numberEnd = kind === 'number' ? endOfPlainNumber(bytes, start, end) : start;
      rows.startCell(index);
      if (length < 0) rows.writeCell(null, this.#read);
      else if (kind === 'text') rows.writeTextBytes(bytes, start, end);
      else if (numberEnd > start) rows.writeJsonBytes(bytes, start, numberEnd);
      else rows.writeCell(bytes.toString('utf8', start, end), this.#read);
    }
    rows.endRow();
  }
}

/** Where a short decimal ends without the zeros that say nothing. For any other number, it gives `start`. */
function endOfPlainNumber(bytes: Buffer, start: number, end: number): number {
  if (end - start > LONGEST_PLAIN_NUMBER) return start;
  let significantEnd = start;
  let inFraction = false;
  for (let at = bytes[start] === MINUS ? start + 1 : start; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte === POINT) inFraction = true;
    else if (byte < ZERO || byte > NINE) return start;
    else if (!inFraction || byte !== ZERO) significantEnd = at + 1;
  }
  const isMinusZero = significantEnd === start + 2 && bytes[start] === MINUS && bytes[start + 1] === ZERO;
  return isMinusZero ? start : significantEnd;
}
