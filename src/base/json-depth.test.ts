import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nestsDeeperThan } from './json-depth.ts';

const depthOf = (value) =>
  typeof value === 'object' && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('agrees with the parsed value, whatever its strings hold', () => {
  const values = fc.jsonValue({ maxDepth: 6, stringUnit: fc.constantFrom('"', '\\', '[', '{', ']', 'a') });
  const check = (value, limit) => expect(nestsDeeperThan(JSON.stringify(value), limit)).toBe(depthOf(value) > limit);
  fc.assert(
    fc.property(values, fc.nat(5), (value, limit) => void check(value, limit)),
    { seed: 200, numRuns: 1000 },
  );
});
