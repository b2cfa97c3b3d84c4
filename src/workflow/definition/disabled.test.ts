import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { disabledCopy, saysDisabled } from './disabled.ts';

test.each([
  ['disabled: true\ntools: {}\n', true],
  ['\uFEFFdisabled: true\r\ntools: [\r\n', true],
  ['disabled: true\ntools: *missing\n', true],
  ['{ "disabled": true }', true],
  ['disabled: false\n', false],
  ['# disabled: true\n', false],
  ['tools:\n  disabled: true\n', false],
])('saysDisabled(%j) is %s', (source, expected) => {
  expect(saysDisabled(source)).toBe(expected);
});

test.each([
  'tools: { a: { result: 12345678901234567890123 } }\n',
  '\uFEFF# note\r\n---\r\ndisabled: false\r\ntools:\r\n  a: &a { result: "x" }\r\n  b: { <<: *a }\r\n',
  '{ "tools": {} }',
  '# nothing yet\n',
])('a disabled copy of %j differs in nothing else', (source) => {
  const read = (text) => parse(text, { merge: true, intAsBigInt: true });
  expect(read(disabledCopy(source))).toEqual({ ...read(source), disabled: true });
});
