import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExactNumber } from '../../../base/exact-json.ts';
import { JsonText } from '../../../base/json-text.ts';
import type { ReplyBatch } from '../sqlite/messages.ts';
import { ReplyReader } from '../sqlite/reply-reader.ts';
import { RowCollector, RowsTooLarge, rowsFrom } from './row-collector.ts';

const SEEDED = { seed: 16, numRuns: 300 };
const asItIs = (cell: unknown): unknown => cell;
const text = fc.oneof(
  fc.string({ unit: 'binary-ascii', maxLength: 300, size: 'max' }),
  fc.string({ unit: 'binary', maxLength: 20 }),
);

test('rows are written as JSON.stringify writes them, from values and from bytes', () => {
  const cell = fc.oneof(text, fc.double({ noNaN: true, noDefaultInfinity: true }), fc.boolean(), fc.constant(null));
  fc.assert(
    fc.property(text, fc.array(fc.tuple(cell, text), { minLength: 1, maxLength: 30 }), (name, rows) => {
      const names = [`a${name}`, '__proto__'];
      const collector = new RowCollector(2 ** 20);
      for (const [first, second] of rows) {
        const bytes = Buffer.from(`[${second}]`);
        collector.startRow(names);
        collector.startCell(0);
        collector.writeCell(first, asItIs);
        collector.startCell(1);
        collector.writeTextBytes(bytes, 1, bytes.length - 1);
        collector.endRow();
      }
      const expected = rows.map((cells) => Object.fromEntries(names.map((column, at) => [column, cells[at]])));
      expect(collector.finish().toString()).toBe(JSON.stringify(expected));
    }),
    SEEDED,
  );
});

test('whole numbers keep their digits around each power of ten and of two', () => {
  const powers = Array.from({ length: 40 }, (_, power) => [2 ** power, 10 ** (power % 16)]).flat();
  const numbers = powers.flatMap((power) => [power - 1, power, power + 0.5, power + 1, 1 - power, -power]);
  const collector = new RowCollector(2 ** 20);
  for (const n of numbers) collector.add(['n'], [n], asItIs);
  expect(collector.finish().toString()).toBe(JSON.stringify(numbers.map((n) => ({ n }))));
});

test('long rows stay text unless a number would not come back as exact', () => {
  const rowsOf = (...cells: unknown[]) => {
    const collector = new RowCollector(1000);
    for (const cell of cells) collector.add(['id'], [cell], asItIs);
    return rowsFrom(collector.finish(), collector.exactCells, undefined);
  };
  const exact = new ExactNumber('9007199254740992');
  const long = 'x'.repeat(600);
  expect(rowsOf(long, { a: [2] })).toEqual(new JsonText(`[{"id":"${long}"},{"id":{"a":[2]}}]`));
  expect(rowsOf(long, exact, [exact])).toStrictEqual([{ id: long }, { id: exact }, { id: [exact] }]);
  expect(() => rowsOf('\u0001'.repeat(200))).toThrow(RowsTooLarge);
});

test("a child's replies are read whole however the pipe cuts them, without the rows that nobody wants", () => {
  const batches = fc.array(fc.array(fc.string({ unit: 'binary-ascii' }), { minLength: 1 }), { minLength: 1 });
  fc.assert(
    fc.property(batches, fc.integer({ min: 1, max: 60 }), (sent, size) => {
      const wire = sent.map((bodies) => {
        const batch: ReplyBatch = { replies: bodies.map((body, id) => [id, body.length, 0, []]) };
        return `${JSON.stringify(batch)}\n${bodies.join('')}`;
      });
      const received: unknown[] = [];
      const reader = new ReplyReader({
        wants: (id) => id !== 1,
        receive: (_, bodies) => received.push(bodies.map((body) => body?.toString() ?? '')),
      });
      const bytes = Buffer.from(wire.join(''));
      for (let at = 0; at < bytes.length; at += size) reader.read(bytes.subarray(at, at + size));
      expect(received).toEqual(sent.map((bodies) => bodies.map((body, id) => (id === 1 ? '' : body))));
    }),
    SEEDED,
  );
});
