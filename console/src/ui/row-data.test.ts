import { expect, test } from 'vitest';
import { toCsv } from '../../../src/workflow/steps/query/csv.ts';
import { rowsIn, toSpreadsheetCsv } from './row-data.ts';

test("a query's text reads back as its rows, with its mark of a cut", () => {
  const table = {
    columns: ['a', 'a', '城市, 区'],
    rows: [
      [null, '', 'x\n[y]'],
      ['"', '1', null],
    ],
  };
  expect(rowsIn(toCsv({ ...table, more: false }))).toEqual({ ...table, note: '' });
  expect(rowsIn(toCsv({ ...table, more: true }))).toEqual({ ...table, note: expect.stringContaining('[Cut') });
});

test.each([
  ['Hello, Ada\nBye, Bo\n'],
  ['Two words\nmore\n'],
  ['a,b\n1\n'],
  ['[1]'],
  [[]],
  [[{ a: {} }]],
  [{ rows: 3 }],
])('%j is no table', (value) => expect(rowsIn(value)).toBeUndefined());

test.each([
  ['=1+1', `"'=1+1"`],
  [' @SUM(A1)', `"' @SUM(A1)"`],
  ['-2+3', `"'-2+3"`],
  ['007', `"'007"`],
  ['9007199254740993', `"'9007199254740993"`],
  ['-1.50', '"-1.50"'],
  ['a;=1', '"a;=1"'],
  [-3, '-3'],
  ['', '""'],
  [null, ''],
])('%j is downloaded as %s', (cell, field) => {
  expect(toSpreadsheetCsv({ columns: ['=列'], rows: [[cell]] })).toBe(`\uFEFF"'=列"\r\n${field}\r\n`);
});
