import fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeNames } from './safe-names.ts';

test('keeps a safe key, and makes readable names of the others', () => {
  const hashed = (start) => expect.stringMatching(new RegExp(`^${start}_[0-9a-f]{6}$`));
  const keys = ['getUser', 'Temperature query', 'crm.find', 'crm_find', 'Café menu', '查天气', 'x'.repeat(70)];
  expect(safeNames(keys)).toEqual([
    'getUser',
    'temperature_query',
    hashed('crm_find'),
    'crm_find',
    'cafe_menu',
    hashed('tool'),
    hashed('x{57}'),
  ]);
});

test('names are safe and unique, whatever the order of the keys', () => {
  const key = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'aA._ 天'), maxLength: 4 }),
    fc.string({ unit: 'grapheme', maxLength: 80 }),
  );
  const check = (keys) => {
    const names = safeNames(keys);
    for (const name of names) expect(name).toMatch(/^[A-Za-z0-9_-]{1,64}$/);
    expect(new Set(names).size).toBe(keys.length);
    expect(safeNames(keys.toReversed()).reverse()).toEqual(names);
  };
  fc.assert(fc.property(fc.uniqueArray(key), check), { seed: 64 });
});
