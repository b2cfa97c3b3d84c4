import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { eventually, serverFile, startHoldingApi, WRITE_ASK_WRITE } from './harness.ts';

// util-linux's `script` gives the command a real terminal.
test.each([
  ['y', 0, ['first', 'second']],
  ['', 1, ['first']],
])('on a terminal a call asks: "%s"', async (typed, code, writes) => {
  const { top, seen } = await startHoldingApi();
  const dir = makeWorkspace({ 'servers/shop.yaml': serverFile(top, WRITE_ASK_WRITE) });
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
