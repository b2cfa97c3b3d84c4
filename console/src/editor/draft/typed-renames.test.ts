import { expect, test } from 'vitest';
import { applyEdits } from '../../../../src/authoring/edit/apply-edits.ts';
import { allForms } from '../../../../src/serve/api/editor/form-routes.ts';
import { readData } from './draft.ts';
import { typedRenames } from './typed-renames.ts';

const SAVED = `connections:
  bank: { http: https://bank.example }
toolRules:
  pay: { confirm: true }
triggers:
  monthly: { schedule: 0 0 1 * *, tool: pay, args: { iban: NO93, sum: 1 } }
tools:
  pay:
    input:
      type: object
      properties:
        iban: { type: string }
        sum: { type: number }
      required: [iban, sum]
    sensitive: [iban]
    steps:
      - id: sent
        http: { connection: bank, path: "/\${{ args.iban }}/\${{ args.sum }}" }
    result: \${{ steps.sent.status }}
`;

const forms = allForms();
const renamesIn = (source) => typedRenames(readData(SAVED), readData(source), 'shop', forms);

const TYPED = [
  ['  bank: {', 'bank', 'till'],
  ['  pay:\n', 'pay', 'remit'],
  ['  iban: {', 'iban', 'account'],
  ['  sum: {', 'sum', 'amount'],
  ['id: sent', 'sent', 'paid'],
];

test.each([...TYPED.map((one) => [one]), TYPED].map((typed) => ({ typed, names: typed.map(([, old]) => old) })))(
  'a typed rename of $names is found, and following it leaves the old name nowhere',
  ({ typed }) => {
    let source = typed.reduce((text, [line, old, name]) => text.replace(line, line.replace(old, name)), SAVED);
    for (const _ of typed) source = applyEdits(source, renamesIn(source)[0].edits);
    expect(renamesIn(source)).toEqual([]);
    const everywhere = (text, [, old, name]) => text.replace(new RegExp(`(?<!//)\\b${old}\\b`, 'g'), name);
    expect(readData(source)).toEqual(readData(typed.reduce(everywhere, SAVED)));
  },
);

test('adding, removing and reordering are no renames', () => {
  const [iban, sum] = ['        iban: { type: string }\n', '        sum: { type: number }\n'];
  for (const fields of [sum + iban, sum, `        note: { type: string }\n${iban}${sum}`])
    expect(renamesIn(SAVED.replace(iban + sum, fields))).toEqual([]);
});
