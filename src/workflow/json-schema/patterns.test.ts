import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linearPattern, nativePattern } from './patterns.ts';

const ATOMS = [
  'a',
  '北',
  '.',
  '\\.',
  '\\s',
  '\\S',
  '\\d',
  '\\w',
  '\\W',
  '[^a]',
  '[.\\]]',
  '[\\s\\S]',
  '\\p{L}',
  '\\u00e9',
  '(a|b)',
  '\\\\',
];
const piece = fc.tuple(fc.constantFrom(...ATOMS), fc.constantFrom('', '', '*', '+', '?', '{2}', '+?'));
const pattern = fc
  .tuple(fc.constantFrom('', '^', '\\b'), fc.array(piece, { maxLength: 4 }), fc.constantFrom('', '$'))
  .map((parts) => parts.flat(2).join(''));
const text = fc.string({ unit: fc.constantFrom(...'ab北é.]\\1 \n\r\u3000\u2028😀'), maxLength: 4 });

test('the linear engine answers as JavaScript does', () => {
  const agree = (source, texts) => {
    const [linear, native] = [linearPattern(source), nativePattern(source)];
    expect(texts.map((one) => linear.test(one))).toEqual(texts.map((one) => native.test(one)));
  };
  fc.assert(fc.property(pattern, fc.array(text, { minLength: 10 }), agree), { seed: 3, numRuns: 400 });
});
