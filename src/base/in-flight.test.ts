import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Shares } from './in-flight.ts';

test('each greedy caller leaves room for the next', () => {
  const shares = new Shares();
  const taken = ['a', 'b', 'c'].map((caller) => {
    while (shares.take(caller, 1, 1024));
    return shares.heldBy(caller);
  });
  expect(taken).toEqual([768, 192, 48]);
});

test('the total is never passed, and all of it comes back', () => {
  const takes = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 80 })));
  const property = fc.property(takes, (wanted) => {
    const shares = new Shares();
    const granted = wanted.filter(([caller, amount]) => shares.take(caller, amount, 100));
    expect(shares.used).toBe(granted.reduce((sum, [, amount]) => sum + amount, 0));
    expect(shares.used).toBeLessThanOrEqual(100);
    for (const [caller, amount] of granted) shares.giveBack(caller, amount);
    expect([shares.used, shares.heldBy('a')]).toEqual([0, 0]);
  });
  fc.assert(property, { seed: 1 });
});
