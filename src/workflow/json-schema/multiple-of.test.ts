import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isMultipleOf } from './multiple-of.ts';

test.each([
  ['12345678.91', 0.01, true],
  ['-1.234', 0.01, false],
  ['1e-12', 0.01, false],
  ['0', 7, true],
  [String(0.1 + 0.2), 0.1, true],
  ['0.3000000000000000000001', 0.1, false],
  ['9007199254740993', 2, false],
  ['1e400', 0.25, true],
  ['1e400', 3, false],
])('%s is a multiple of %s: %s', (number, step, expected) => {
  expect(isMultipleOf(number, step)).toBe(expected);
});

test('it agrees with whole numbers of thousandths', () => {
  const agrees = (times: bigint, step: number, over: number) =>
    isMultipleOf(`${times * BigInt(step) + BigInt(over)}e-3`, step / 1000) === (over % step === 0);
  const times = fc.bigInt({ min: -(10n ** 450n), max: 10n ** 450n });
  fc.assert(fc.property(times, fc.integer({ min: 1, max: 5000 }), fc.nat(2), agrees), { seed: 1 });
});
