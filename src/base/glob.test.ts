import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesGlob, matchesGlobIgnoringCase, matchesReference } from './glob.ts';

test('agrees with the equivalent regular expression', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const check = (pattern, name) => {
    expect(matchesGlob(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name));
  };
  fc.assert(fc.property(text('a', 'b', '*'), text('a', 'b'), check), { seed: 1, numRuns: 2000 });
});

test('only * is special, so a path or a table is named as it is written', () => {
  for (const name of ['/pets/{id}', 'Orders (2026)', 'a[1]', '!draft', 'x|y'])
    expect(matchesGlobIgnoringCase(name.toUpperCase(), name)).toBe(true);
  expect(matchesGlobIgnoringCase('!draft', 'orders')).toBe(false);
});

test('a reference names an item by its name or its key, on its own server', () => {
  const item = { name: 'list_orders', key: 'files/list' };
  const patterns = ['shop/list_*', 's*/files/list', 'shop-two/*', 'shop/get_*', 'shop'];
  expect(patterns.filter((pattern) => matchesReference(pattern, 'shop', item))).toEqual(patterns.slice(0, 2));
});
