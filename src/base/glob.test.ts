import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesGlob } from './glob.ts';

test('agrees with the equivalent regular expression', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const check = (pattern, name) => {
    expect(matchesGlob(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name));
  };
  fc.assert(fc.property(text('a', 'b', '*'), text('a', 'b'), check), { seed: 1, numRuns: 2000 });
});
