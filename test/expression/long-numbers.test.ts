import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseJson, writeJson } from '../../src/base/exact-json.ts';
import { openTool } from '../support/workspace.ts';

const ID = '9007199254740993';
const OTHER = '10000000000000000001';
const POST = `{"id":${ID},"id_str":"${ID}"}`;
const ARGS = `{"id":${ID},"other":${OTHER},"pi":3.14159265358979323846,"post":${POST},"json":${JSON.stringify(POST)}}`;

async function outputOf(step) {
  const { record } = await (await openTool(stringify({ input: { type: 'object' }, steps: [step] })))(parseJson(ARGS));
  expect(record.error).toBeNull();
  return writeJson(record.steps[0].output);
}

test.each([
  ['args.id', ID],
  ['({ parent: args.id, all: [args.other] })', `{"parent":${ID},"all":[${OTHER}]}`],
  ['({ ...args.post, name: 1 })', `{"id":${ID},"id_str":"${ID}","name":1}`],
  [`args.id === '${ID}'`, 'true'],
  ['args.id === args.post.id', 'true'],
  ['args.id + 2', '9007199254740995'],
  ['args.id - args.post.id', '0'],
  ['args.id < args.other', 'true'],
  ['args.pi + 1', '4.14159265358979323846'],
  ['args.pi * 100', '314.159265358979323846'],
  ['args.pi > 3.141592653589793', 'true'],
  ['-args.id', `-${ID}`],
  ['args.id / 3', '3002399751580331'],
  ['(args.id * 10) / 10', ID],
  ['args.other / 1e18', '10.000000000000000001'],
  ['args.other / 2', '5000000000000000000.5'],
  ['args.other / 3e15', '3333.3333333333335'],
  ['new Date(args.other / 1e7)', '"2001-09-09T01:46:40.000Z"'],
  ['args.pi / 2', '1.57079632679489661923'],
  ['Math.floor((args.other - 2) / 1e6)', '9999999999999'],
  ['Math.ceil(args.other / 1e6)', '10000000000001'],
  ['Math.round(args.id + 0.5)', '9007199254740994'],
  ['Math.floor(-args.pi)', '-4'],
  ['Math.max(1, args.id, args.id - 1)', ID],
  ['(args.pi * 100).toFixed(2)', '"314.16"'],
  ['args.id.toLocaleString()', '"9,007,199,254,740,993"'],
  [`args.id === ${ID}`, 'true'],
  [`[${ID}].includes(args.id)`, 'true'],
  ['args.id == 9007199254740992', 'false'],
  ['args.id != 9007199254740992', 'true'],
  ['({ id: 1234567890123456789 })', '{"id":1234567890123456789}'],
  ['[1_234_567_890_123_456_789].map((id) => id + 2)', '[1234567890123456791]'],
  [`({ ${ID}: Math.abs(1) })[args.id]`, '1'],
  ['Math.abs(3.14159265358979323846 * 2)', '6.283185307179586'],
  [
    '((id) => [id++, id++, id, --id])(args.other)',
    `[${OTHER},10000000000000000002,10000000000000000003,10000000000000000002]`,
  ],
  ["((n) => [n++, ++n, args.id])('1')", `[1,3,${ID}]`],
  [`JSON.parse(fromBase64('${btoa(`{"sub":${OTHER}}`)}'))`, `{"sub":${OTHER}}`],
  ['args.id.toString(16)', '"20000000000001"'],
  ['args.id < Infinity', 'true'],
  ['JSON.parse(args.json)', POST],
  ['JSON.parse(args.json).id + 2', '9007199254740995'],
  ['JSON.stringify(JSON.parse(args.json))', JSON.stringify(POST)],
  ['JSON.stringify([args.post, args.other])', JSON.stringify(`[${POST},${OTHER}]`)],
  ["'#' + args.id", `"#${ID}"`],
  ["'' + args.id", `"${ID}"`],
  ['String(args.id)', `"${ID}"`],
  ['[args.other, args.id].sort((a, b) => a - b)', `[${ID},${OTHER}]`],
  ['[args.id, args.id, 1].reduce((sum, one) => sum + one)', '18014398509481987'],
])('%s gives %s, in an expression and in code', async (source, json) => {
  expect(await outputOf({ set: `\${{ ${source} }}` })).toBe(json);
  expect(await outputOf({ code: `return ${source}` })).toBe(json);
});

test.each(['args.other / 3', 'args.id >> 22', '~args.id', 'Math.pow(args.id, 1)', 'args.id ** 2', 'args.id % 0'])(
  '%s is refused, not rounded',
  async (source) => {
    for (const step of [{ set: `\${{ ${source} }}` }, { code: `return ${source}` }]) {
      const { text } = await (await openTool(stringify({ input: { type: 'object' }, steps: [step] })))(parseJson(ARGS));
      expect(text).toContain('cannot be worked out exactly');
    }
  },
);

test('in text a long number is its digits, and a sum in a loop is exact', async () => {
  expect(await outputOf({ set: 'No. ${{ args.id }}' })).toBe(`"No. ${ID}"`);
  expect(await outputOf({ code: 'let sum = 0\nfor (let i = 0; i < 3; i++) sum += args.id\nreturn sum' })).toBe(
    '27021597764222979',
  );
});
