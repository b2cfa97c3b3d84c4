import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, runCli } from '../support/serve.ts';
import { callsThenEchoes, prepareShop } from './shop.ts';

const chat = ({ dir, env }, args, input = '') => runCli(['chat', '--dir', dir, ...args], { env, input });

test('one message gets its answer on standard output, with no escape codes, and its calls on standard error', async () => {
  const shop = await prepareShop(callsThenEchoes(['shop__price', { item: '\u001b[2J茶' }]));
  const { code, stdout, stderr } = await chat(shop, ['How', 'much?']);
  expect([code, stdout]).toEqual([0, '\\u001b[2J茶 costs 3\n']);
  expect(stderr).toMatch(/→ shop\/price .*\n✓ shop\/price: .* \(run \w+\)/);
  expect(shop.model.requests[0].messages.at(-1).text).toBe('How much?');
});

test('a dialogue asks before each write, takes only a yes for one, and can be taken up again', async () => {
  const shop = await prepareShop(callsThenEchoes(['shop__order', { item: 'tea' }]));
  const { code, stdout, stderr } = await chat(shop, [], 'Order\r\ny\r\n\r\nAgain\r\nmaybe\r\n/exit\r\nUnread\r\n');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ordered\nThe person said no.*\n$/);
  const [, conversation] = /--conversation (\S+)/.exec(stderr);

  const unattended = await chat(shop, ['--conversation', conversation, '--json', 'Once more']);
  expect(JSON.parse(unattended.stdout)).toMatchObject({ conversation, calls: [{ status: 'denied' }] });
  expect(unattended.stderr).toContain('add shop/order to chat.allow');
  expect(shop.orders).toEqual(['tea']);
});

test('Ctrl+C stops a reply', async () => {
  const { dir, env } = await prepareShop([{ text: 'Once', ending: 'hang' }]);
  const child = spawn(process.execPath, [CLI, 'chat', '--dir', dir, 'A story'], { env });
  onTestFinished(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
});

test('with no model key it says which variable to set', async () => {
  const { dir } = await prepareShop([]);
  expect(await chat({ dir }, ['Hi'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('DEEPSEEK_API_KEY'),
  });
});
