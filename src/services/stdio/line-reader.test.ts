import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineReader } from './line-reader.ts';

test('gives the same lines however the bytes are split, and only the ends of an overlong one', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme', maxLength: 30 }));
  const property = fc.property(lines, fc.integer({ min: 1, max: 64 }), fc.nat(80), (written, chunkSize, mostBytes) => {
    const read = [];
    const reader = new LineReader(() => mostBytes, {
      line: (text) => read.push(text),
      overlong: (head, tail) => read.push({ head: head[0], tail: tail.at(-1) }),
    });
    const bytes = Buffer.from(written.map((line) => `<${line}>\n`).join(''));
    for (let at = 0; at < bytes.length; at += chunkSize) reader.push(bytes.subarray(at, at + chunkSize));
    const fits = (line) => Buffer.byteLength(line) + 2 <= mostBytes;
    expect(read).toEqual(written.map((line) => (fits(line) ? `<${line}>` : { head: '<', tail: '>' })));
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});
