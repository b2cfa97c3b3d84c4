import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareDecimals } from './decimals.ts';
import { ExactNumber } from './exact-json.ts';

test('comparing agrees with whole-number arithmetic', () => {
  const whole = fc.oneof(fc.bigInt(-20n, 20n), fc.bigInt(-(10n ** 25n), 10n ** 25n));
  const decimal = fc.tuple(whole, fc.integer({ min: -9, max: 9 })).map(([digits, power]) => ({
    number: new ExactNumber(`${digits}.0e${power}`),
    scaled: digits * 10n ** BigInt(power + 9),
  }));
  const property = fc.property(decimal, decimal, (a, b) => {
    expect(Math.sign(compareDecimals(a.number, b.number)) + 0).toBe(Math.sign(Number(a.scaled - b.scaled)));
    expect(compareDecimals(a.number, a.number) === 0).toBe(true);
  });
  fc.assert(property, { seed: 53, numRuns: 2000 });
});
