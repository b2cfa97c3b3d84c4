import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeJson } from '../base/exact-json.ts';
import { JsonText, unparsed } from '../base/json-text.ts';
import { parseKeepingText, parseMessage, withEveryDigit } from './exact-content.ts';

const ROWS = JSON.stringify(Array(600).fill({ a: '好"' }));
const member = fc
  .tuple(
    fc.constantFrom('structuredContent', 'structuredContent', 'other', 'x\\"structuredContent'),
    fc.constantFrom(
      ROWS,
      ROWS,
      `{"structuredContent":${ROWS}}`,
      `[9007199254740993,${ROWS}]`,
      '9007199254740993',
      '{}',
      `${ROWS}1`,
    ),
  )
  .map(([key, json]) => `"${key}":${json}`);

test('a message reads the same whether or not its structured content stays text', () => {
  let kept = 0;
  const read = (parse, text) => {
    try {
      const result = withEveryDigit(parse(text).result);
      if (unparsed(result).structuredContent instanceof JsonText) kept++;
      return writeJson(result);
    } catch (error) {
      return error.name;
    }
  };
  const same = (members) => {
    const text = `{"result":{${members}},"jsonrpc":"2.0","id":1}`;
    expect(read(parseKeepingText, text)).toBe(read(parseMessage, text));
  };
  fc.assert(fc.property(fc.array(member, { maxLength: 3 }), same), { seed: 16, numRuns: 300 });
  expect(kept).toBeGreaterThan(10);
});
