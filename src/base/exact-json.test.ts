import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactNumber, parseExactJson } from './exact-json.ts';

test.each([
  ['42', 42],
  ['-1.50', -1.5],
  ['9007199254740991', 9007199254740991],
  ['12.500000000000000000000', 12.5],
  ['0.30000000000000004', 0.30000000000000004],
  ['0.00000000000000000000', 0],
  ['1e300', 1e300],
])('%s is a number', (digits, number) => expect(exactNumber(digits)).toBe(number));

test.each(['9007199254740993', '-12345678901234567890', '0.12345678901234567891', '1e999', '1e-999', 'NaN'])(
  '%s stays text',
  (digits) => expect(exactNumber(digits)).toBe(digits),
);

test('reads whatever JSON.stringify writes as JSON.parse does', () => {
  const check = (json) => {
    expect(parseExactJson(json)).toEqual(JSON.parse(json));
  };
  fc.assert(fc.property(fc.json(), check), { seed: 1, numRuns: 500 });
});

test('keeps every digit of an integer, whatever text stands around it', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '12345678901234567891', ',', 'e') });
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), text, (integer, around) => {
      const [before, read, after] = parseExactJson(`[${JSON.stringify(around)},${integer},${JSON.stringify(around)}]`);
      expect([before, String(read), after]).toEqual([around, String(integer), around]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('malformed JSON stays malformed', () => {
  expect(() => parseExactJson('{12345678901234567891: 1}')).toThrow(SyntaxError);
});
