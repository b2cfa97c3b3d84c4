import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseJson, writeJson } from '../../src/base/exact-json.ts';
import { openTool } from '../support/workspace.ts';

const ID = '9007199254740993';
const OTHER = '10000000000000000001';
const ARGS = `{"id":${ID},"other":${OTHER},"pi":3.14159265358979323846,"post":{"id":${ID},"id_str":"${ID}"}}`;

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
  ['args.pi + 1', '4.141592653589793'],
  ["'#' + args.id", `"#${ID}"`],
  ["'' + args.id", `"${ID}"`],
  ['String(args.id)', `"${ID}"`],
  ['[args.other, args.id].sort((a, b) => a - b)', `[${ID},${OTHER}]`],
  ['[args.id, args.id, 1].reduce((sum, one) => sum + one)', '18014398509481987'],
])('%s gives %s, in an expression and in code', async (source, json) => {
  expect(await outputOf({ set: `\${{ ${source} }}` })).toBe(json);
  expect(await outputOf({ code: `return ${source}` })).toBe(json);
});

test('in text a long number is its digits, and a sum in a loop is exact', async () => {
  expect(await outputOf({ set: 'No. ${{ args.id }}' })).toBe(`"No. ${ID}"`);
  expect(await outputOf({ code: 'let sum = 0\nfor (let i = 0; i < 3; i++) sum += args.id\nreturn sum' })).toBe(
    '27021597764222979',
  );
});
