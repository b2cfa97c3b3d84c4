import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExactNumber, exactNumber, nestsDeeperThan, parseJson, writeJson } from './exact-json.ts';

test.each([
  ['42', 42],
  ['-1.50', -1.5],
  ['9007199254740991', 9007199254740991],
  ['12.500000000000000000000', 12.5],
  ['0.30000000000000004', 0.30000000000000004],
  ['0.00000000000000000000', 0],
  ['1e300', 1e300],
])('%s is a number', (digits, number) => expect(exactNumber(digits)).toBe(number));

test.each([
  '9007199254740993',
  '-12345678901234567890',
  '1000000000000000000000',
  '0.12345678901234567891',
  '1e999',
  '1e-999',
])('%s keeps its digits', (digits) => {
  const value = parseJson(`{"a":[${digits}]}`);
  expect(value.a[0]).toStrictEqual(new ExactNumber(digits));
  expect(writeJson(value)).toBe(`{"a":[${digits}]}`);
  expect(JSON.stringify(value)).toBe(`{"a":["${digits}"]}`);
});

test("a database's spelling of a number becomes JSON's, and what is no number stays text", () => {
  expect(writeJson(['+0009007199254740993', '-009007199254740993', 'NaN'].map(exactNumber))).toBe(
    '[9007199254740993,-9007199254740993,"NaN"]',
  );
});

test('reads whatever JSON.stringify writes as JSON.parse does', () => {
  const check = (json) => {
    expect(parseJson(json)).toEqual(JSON.parse(json));
  };
  fc.assert(fc.property(fc.json(), check), { seed: 1, numRuns: 500 });
});

test('keeps every digit of an integer, whatever text stands around it', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '12345678901234567891', ',', 'e') });
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), text, (integer, around) => {
      const json = `[${JSON.stringify(around)},${integer},${JSON.stringify(around)}]`;
      expect(writeJson(parseJson(json))).toBe(json);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('malformed JSON stays malformed', () => {
  expect(() => parseJson('{12345678901234567891: 1}')).toThrow(SyntaxError);
});

const depthOf = (value) =>
  typeof value === 'object' && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('the depth of a text agrees with the parsed value, whatever its strings hold', () => {
  const values = fc.jsonValue({ maxDepth: 6, stringUnit: fc.constantFrom('"', '\\', '[', '{', ']', 'a') });
  const check = (value, limit) => expect(nestsDeeperThan(JSON.stringify(value), limit)).toBe(depthOf(value) > limit);
  fc.assert(
    fc.property(values, fc.nat(5), (value, limit) => void check(value, limit)),
    { seed: 200, numRuns: 1000 },
  );
});
