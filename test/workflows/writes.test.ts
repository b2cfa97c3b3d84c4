import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { startUpstream } from '../support/upstream.ts';
import { openWorkspace } from '../support/workspace.ts';

const post = (id, path, more) => ({ id, http: { connection: 'api', method: 'POST', path }, ...more });
const fail = { fail: 'No stock.' };

async function failureOf(steps, others = {}) {
  const api = await startUpstream((request, response) => {
    if (request.url === '/refused') response.statusCode = 422;
    return request.url === '/silent' ? undefined : {};
  });
  const server = { connections: { api: { http: api.url } }, tools: { tool: { steps }, ...others } };
  const { call } = await openWorkspace({ 'servers/a.yaml': stringify(server) });
  const { text, record } = await call('a/tool');
  expect(record.error.message).toBe(text);
  return text;
}

test('a failed call names the writes that it made, and not one that was refused', async () => {
  const text = await failureOf([post('order', '/orders'), post('pay', '/refused')]);
  expect(text.split('\n').at(-1)).toMatch(/^These writes were already made.*: step "order"[^,]*\.$/);
});

test('a call that wrote nothing says nothing of writes', async () => {
  expect(await failureOf([{ http: { connection: 'api', path: '/' } }, fail])).toBe('No stock.');
});

test('writes in a loop are counted, and those of a called tool are named once', async () => {
  const loop = { each: { in: [1, 2, 3], steps: [post('line', '/lines')] } };
  const text = await failureOf([loop, { call: { tool: 'a/inner' } }], {
    inner: { steps: [post('pay', '/pay'), fail] },
  });
  expect(text).toMatch(/step "line"[^,]* 3 times, step "pay" of a\/inner/);
  expect(text.match(/already made/g)).toHaveLength(1);
});

test('a write with no answer is told apart from those that were made', async () => {
  const text = await failureOf([post('order', '/orders'), post('pay', '/silent', { timeout: '1s' })]);
  expect(text).toMatch(/already made.*"order".*may have been made.*"pay"/);
});
