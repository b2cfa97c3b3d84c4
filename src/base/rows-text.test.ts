import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Cell, csvOfRows } from './rows-text.ts';

function field(cell: Cell): string {
  if (typeof cell === 'string') return /^$|[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  if (typeof cell === 'boolean') return cell ? 't' : 'f';
  return String(cell ?? '');
}
const plainly = (rows: Cell[][]): string => rows.map((row) => `${row.map(field).join()}\n`).join('');

test('CSV from the text of rows is what their cells give', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'",\\[]\n\r\t\0nt中😀') });
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  const cell = fc.oneof(awkward, fc.string({ unit: 'binary' }), number, fc.boolean(), fc.constant(null));
  fc.assert(
    fc.property(fc.array(fc.array(cell)), (rows) => csvOfRows(JSON.stringify(rows)) === plainly(rows)),
    { seed: 1, numRuns: 300 },
  );
  const many = Array.from({ length: 20_000 }, (_, n) => [n, `"${n}", 中`, null]);
  expect(csvOfRows(JSON.stringify(many))).toBe(plainly(many));
});
