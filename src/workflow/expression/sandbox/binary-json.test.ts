import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sandbox } from './sandbox.ts';

// Tells apart what JSON would not: -0, infinities, the order of keys, and a key from a prototype.
const DESCRIBE = `(function describe(value) {
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : 'number ' + value;
  if (typeof value !== 'object' || value === null) return value;
  const isPlain = Object.getPrototypeOf(value) === (Array.isArray(value) ? Array : Object).prototype;
  return [Array.isArray(value), isPlain, ...Object.keys(value).map((key) => [key, describe(value[key])])];
})`;

const sandbox = await Sandbox.open(16 * 2 ** 20, () => {});

const run = (program, json) => sandbox.run({ program, data: `{"value":${json}}`, timeMs: 20_000 });

function expectAsParsed(json) {
  // The text is in the program, so that a fault in converting text cannot reach both sides.
  const parsed = run(`() => ${DESCRIBE}(JSON.parse(${JSON.stringify(json)}))`, 'null');
  expect(parsed.json).toBeDefined();
  expect(run(DESCRIBE, json)).toEqual(parsed);
}

test('a program gets the value that the JSON stands for', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'a"\\\n\0/é中😀,:]}') }));
  const key = fc.oneof(fc.constantFrom('id', 'idd', 'i', '', '0', '7', '__proto__', 'length', '名'), text);
  const number = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(text, number, fc.constantFrom(null, true, false)),
      fc.array(tie('value'), { maxLength: 5 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
    ),
  }));
  const holds = (given, indent) => expectAsParsed(JSON.stringify(given, null, indent));
  fc.assert(fc.property(value, fc.constantFrom(0, 0, 1), holds), { seed: 16, numRuns: 1500 });
});

test.each([
  String.raw`["\u0041\/\b\f", "\ud800", "\\", "a\\\"b"]`,
  String.raw`{"a":1,"\u0061":2,"b":3,"a":4}`,
  '[{"Aa":1,"BB":2},{"Aa":3,"BB":4}]',
  '[2147483647,2147483648,-2147483648,-2147483649,1.0,1E2,1e-7]',
  JSON.stringify(Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`key ${n}`, n]))),
  JSON.stringify(['x'.repeat(300_000), '长'.repeat(100_000)]),
])('the same for unusual and long JSON (%#)', expectAsParsed);

test('a decimal is rounded as parsing rounds it', () => {
  const decimal = fc.stringMatching(/^-?(0|[1-9]\d{0,9})(\.\d{1,12})?$/);
  const holds = (decimals) => expectAsParsed(`[${decimals}]`);
  fc.assert(fc.property(fc.array(decimal, { minLength: 100 }), holds), { seed: 16, numRuns: 100 });
});

test('text that went in with two bytes for each character equals the same text in the program', () => {
  const program = "({ é, list }) => [é === 'é', new Set(['é']).has(é), { é: 1 }[é], /^é$/.test(é), list[0]]";
  expect(run(program, String.raw`{"é":"é","list":{"\u0030":2}}`).json).toBe('[true,true,1,true,2]');
});

test('negative zero and numbers too large stay as parsing has them, however many there are', () => {
  expect(JSON.parse(run(DESCRIBE, '[-0,1e999]').json).slice(2)).toEqual([
    ['0', '-0'],
    ['1', 'number Infinity'],
  ]);
  const zeros = `[${Array(50_000).fill('-0')}]`;
  expect(run('(zeros) => zeros.filter((zero) => Object.is(zero, -0)).length', zeros).json).toBe('50000');
});

test.each([
  ['memory', `"${'x'.repeat(20_000_000)}"`],
  ['memory', `[${Array(1_300_000).fill(0.5)}]`],
  ['memory', `[${Array(600_000).fill('{}')}]`],
  ['stack', '['.repeat(100_000) + ']'.repeat(100_000)],
])('data past what the sandbox holds fails for its %s, and the next job runs', (kind, json) => {
  expect(run('() => 1', json).failure?.kind).toBe(kind);
  expect(run('(value) => value', '[1]').json).toBe('[1]');
});
