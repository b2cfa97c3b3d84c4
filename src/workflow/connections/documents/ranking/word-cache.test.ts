import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WordCache } from './word-cache.ts';

const rewrite = (piece: string): string => (piece.length % 3 === 0 ? '' : `<${piece.repeat(2)}>`);
const directly = (text: string): string =>
  text
    .split(/[\0- ]/)
    .map(rewrite)
    .join('');

test('gives what rewriting each piece would, whether or not it has seen them', () => {
  const cache = new WordCache(rewrite);
  const piece = fc.oneof(
    fc.constantFrom('a', 'ab', '年假', '\n', '😀', 'x'.repeat(400)),
    fc.string({ unit: 'grapheme' }),
  );
  const text = fc.array(piece, { maxLength: 60 }).map((pieces) => pieces.join(' '));
  fc.assert(
    fc.property(text, (one) => cache.apply(one) === directly(one)),
    { seed: 1, numRuns: 300 },
  );
});

test('stays right when it fills up', () => {
  const text = Array.from({ length: 30_000 }, (_, at) => `${at}${'x'.repeat(110)} `.repeat(2)).join('');
  expect(new WordCache(rewrite).apply(text) === directly(text)).toBe(true);
});
