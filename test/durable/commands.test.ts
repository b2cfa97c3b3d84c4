import { expect, test } from 'vitest';
import { askQuestion } from '../../src/cli/terminal-question.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { serverFile, startHoldingApi, WRITE_ASK_WRITE } from './harness.ts';

async function shop() {
  const { top, seen } = await startHoldingApi();
  const dir = makeWorkspace({ 'servers/shop.yaml': serverFile(top, WRITE_ASK_WRITE) });
  return { dir, seen, cli: (...args) => runCli([...args, '--dir', dir]) };
}

test('without a terminal a call waits, to be answered or cancelled by another command', async () => {
  const { cli, seen } = await shop();
  const calls = [await cli('call', 'shop/refund'), await cli('call', 'shop/refund')];
  expect(calls[0]).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('patchbay runs answer') });
  const [first, second] = JSON.parse((await cli('runs', 'waiting', '--json')).stdout).map(({ run }) => run.id);
  expect(await cli('runs', 'answer', first, 'maybe')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Give yes, no'),
  });
  expect(await cli('runs', 'answer', first, 'yes')).toMatchObject({ code: 0, stdout: 'first and second\n' });
  expect((await cli('runs', 'cancel', second)).stdout).toBe(`Cancelled ${second}.\n`);
  expect(await cli('runs', 'answer', second, 'yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no open question'),
  });
  expect(seen).toEqual(['first', 'first', 'second']);
});

test('a form is filled in field by field, and a field that does not fit is asked for again', async () => {
  const properties = {
    count: { type: 'integer' },
    gift: { type: 'boolean', default: false },
    size: { type: 'string', enum: ['S', 'L'] },
    note: { type: 'string' },
  };
  const lines = ['yes', '', '2kg', '2', '', 'L', ''];
  const prompts = [];
  const answer = await askQuestion(
    { message: 'Order', schema: { properties, required: ['count'] } },
    async (prompt) => prompts.push(prompt) && lines.shift(),
  );
  expect(answer).toEqual({ action: 'accept', content: { count: 2, gift: false, size: 'L' } });
  expect(prompts.slice(2, 4)).toEqual(['"count" is required\ncount: ', '"count" must be integer, not string\ncount: ']);
});
