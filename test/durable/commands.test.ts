import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { askQuestion } from '../../src/cli/terminal-question.ts';
import { CLI, runCli } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { eventually, serverFile, startUpstream, WRITE_ASK_WRITE } from './harness.ts';

async function shop() {
  const { top, seen } = await startUpstream();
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

// util-linux's `script` gives the command a real terminal.
test.runIf(process.platform === 'linux').each([
  ['y', 0, ['first', 'second']],
  ['', 1, ['first']],
])('on a terminal a call asks: "%s"', async (typed, code, writes) => {
  const { dir, seen } = await shop();
  const command = [process.execPath, CLI, 'call', 'shop/refund', '--dir', dir].map((part) => `'${part}'`).join(' ');
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null']);
  onTestFinished(() => child.kill());
  let output = '';
  child.stdout.on('data', (text) => {
    output += text;
  });
  await eventually(() => output).toMatch(/Refund order 1\?.*\[y\/N\]/s);
  child.stdin.write(`${typed}\r`);
  expect([(await once(child, 'exit'))[0], seen]).toEqual([code, writes]);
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
