import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nestsDeeperThan, parseJson, withNumbersAsText } from './exact-json.ts';
import { isCanonicalJson } from './json-scan.ts';

const accepts = (text, depth = 200) => isCanonicalJson(Buffer.from(text), depth);
const TOKENS = String.raw`{ } [ ] , : " "a" "a": "b": "1": \ \" \n \/ \u0041 0 1 9 - . e E + 00 true false null nul 好 1e21 0.000001 9007199254740993`;
const token = fc.constantFrom(...TOKENS.split(' '), ' ', '\n', '');

test('whatever it accepts is what parsing and writing would give', () => {
  const edited = fc
    .tuple(fc.jsonValue({ maxDepth: 3 }), fc.array(fc.tuple(fc.nat(), fc.nat(2), token), { maxLength: 2 }))
    .map(([value, edits]) =>
      edits.reduce(
        (text, [place, cut, added]) => {
          const at = place % (text.length + 1);
          return text.slice(0, at) + added + text.slice(at + cut);
        },
        JSON.stringify({ a: value, b: [1.5, { a: 0 }] }),
      ),
    );
  const soup = fc
    .array(token, { maxLength: 7 })
    .chain((tokens) => fc.constantFrom('[@]', '{@}', '@').map((frame) => frame.replace('@', tokens.join(''))));
  const number = fc.stringMatching(/^\[-?[019]{0,17}(\.[019]{0,17})?(e[+-]?[012]{1,3})?\]$/);
  let accepted = 0;
  const holds = (given, depth) => {
    const text = Buffer.from(given).toString();
    if (!accepts(text, depth)) return;
    accepted++;
    expect(withNumbersAsText(parseJson(text)).json).toBe(text);
    expect(nestsDeeperThan(text, depth)).toBe(false);
  };
  fc.assert(fc.property(fc.oneof(edited, soup, number), fc.constantFrom(3, 200), holds), { seed: 16, numRuns: 20_000 });
  expect(accepted).toBeGreaterThan(2000);
});

test.each(['{}', '[[],{}]', '{"a":{"a":-0.5},"b":[0,1e+21,0.30000000000000004,null,"好\\n\\""]}'])(
  'it accepts %s',
  (text) => expect(accepts(text)).toBe(true),
);

test.each([
  '{"a":1,"a":2}',
  '{"b":1,"2":2}',
  '[1.0]',
  '[-0]',
  '[0.0000001]',
  '["\\u0061"]',
  '[1,]',
  '[1][2]',
  '[1}',
  '{"a"}',
  '["]',
  '[9007199254740993]',
])('it leaves %s to the parser', (text) => expect(accepts(text)).toBe(false));
