import { expect, it } from 'vitest';
import { applyEdits } from '../../../../src/authoring/edit/apply-edits.ts';
import { readData } from '../draft/draft.ts';
import { typedValue } from './scalar-text.ts';

it.each([
  ['5', '5'],
  ['true', 'true'],
  ['9007199254740993', '9007199254740993'],
  ['0.1234567890123456789', '0.1234567890123456789'],
  ['007', '"007"'],
  ['1.50', '"1.50"'],
  ['1 way', '1 way'],
])('writes the typed %s as %s, and reads it back', (typed, written) => {
  const source = applyEdits('a: 1\n', [{ op: 'set', path: ['a'], value: typedValue(typed) }]);
  expect([source, String(readData(source).a)]).toEqual([`a: ${written}\n`, typed]);
});

it('keeps the digits of numbers that an edit has to write out again', () => {
  const source = 'from: [{ id: 9007199254740993, zip: 01234 }]\nto: [1]\n';
  expect(applyEdits(source, [{ op: 'move', from: ['from', 0], to: ['to', 0] }])).toContain(
    '{ id: 9007199254740993, zip: "01234" }',
  );
});
