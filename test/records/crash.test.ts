import { expect, test, vi } from 'vitest';
import { post, runCli, startServe, toolCall } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace } from '../support/workspace.ts';

const exported = async (dir) =>
  (await runCli(['runs', 'export', '--dir', dir])).stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const ECHO = 'access: public\ntools:\n  echo:\n    result: ${{ args.text }}\n';

test('after kill -9 under load, no answered call lacks its record', async () => {
  const dir = makeWorkspace({ 'servers/a.yaml': ECHO });
  const server = await startServe(dir);
  const answered = [];
  const keepCalling = async (_slot, client) => {
    for (let count = 0; count < 5000; count++) {
      const { body } = await post(`${server.url}/s/a/mcp`, toolCall('echo', { text: `${client}-${count}` }));
      if (answered.push(body.result.content[0].text) === 1500) server.child.kill('SIGKILL');
    }
  };
  await Promise.allSettled(Array.from({ length: 32 }, keepCalling));
  const recorded = new Set((await exported(dir)).map((record) => record.result.content[0].text));
  expect(answered.length).toBeGreaterThanOrEqual(1500);
  expect(answered.filter((text) => !recorded.has(text))).toEqual([]);
});

test('after kill -9 under API and SQLite calls, every answered call has its whole record', async () => {
  const upstream = await startUpstream((request) => ({ asked: request.url, items: Array(300).fill('An item') }));
  const rows =
    'with recursive n(i) as (select 1 union all select i + 1 from n where i < :count) select i, :text as text from n';
  const source = `access: public
connections:
  api: { http: "${upstream.url}" }
  db: { sqlite: shop.db }
tools:
  report: { steps: [{ http: { connection: api, path: /, query: { text: "\${{ args.text }}" } } }] }
  rows: { steps: [{ sql: { connection: db, query: "${rows}", params: "\${{ args }}" } }] }`;
  const dir = makeWorkspace({ 'servers/a.yaml': source, 'shop.db': '' });
  const server = await startServe(dir);
  const answered = new Map();
  const keepCalling = async (_slot, client) => {
    for (let turn = client; turn < 2000; turn++) {
      const args = { text: `${client}-${turn}`, count: turn % 4 === 1 ? 1 : 40 };
      const { body } = await post(`${server.url}/s/a/mcp`, toolCall(turn % 2 ? 'rows' : 'report', args));
      if (answered.set(args.text, body.result.content[0].text).size === 600) server.child.kill('SIGKILL');
    }
  };
  await Promise.allSettled(Array.from({ length: 32 }, keepCalling));
  const finished = (await exported(dir)).filter(({ status }) => status === 'ok');
  const records = new Map(finished.map((record) => [record.request.params.arguments.text, record]));
  expect(answered.size).toBeGreaterThanOrEqual(600);
  for (const [argument, text] of answered) {
    const {
      result,
      steps: [{ output }],
    } = records.get(argument);
    expect([result.content[0].text, JSON.stringify(output.body ?? output.rows)]).toEqual([text, text]);
  }
});

test('a write has its record first; it reads interrupted only once its own process is dead', async () => {
  const upstream = await startUpstream(() => new Promise(() => {}));
  const write = `  write:\n    steps:\n      - { id: charge, http: { url: "${upstream.url}", method: POST } }\n`;
  const dir = makeWorkspace({ 'servers/a.yaml': ECHO + write });
  const server = await startServe(dir);
  post(`${server.url}/s/a/mcp`, toolCall('write')).catch(() => {});
  await vi.waitFor(() => expect(upstream.requests).toHaveLength(1), { timeout: 10_000 });

  expect((await runCli(['call', 'a/echo', '{"text":"beside"}', '--dir', dir])).stdout).toBe('beside\n');
  expect((await exported(dir)).map((record) => record.status)).toEqual(['running', 'ok']);
  await server.stop('SIGKILL');
  expect((await exported(dir))[0]).toMatchObject({
    status: 'interrupted',
    error: { code: 'interrupted' },
    steps: [{ id: 'charge', status: 'interrupted' }],
  });
});

test('processes that start together on a new workspace do not harm each other', async () => {
  const dir = makeWorkspace({ 'servers/a.yaml': ECHO });
  const calls = await Promise.all(
    ['1', '2', '3', '4'].map((text) => runCli(['call', 'a/echo', JSON.stringify({ text }), '--dir', dir])),
  );
  expect(calls.map(({ stdout, stderr }) => stdout + stderr)).toEqual(['1\n', '2\n', '3\n', '4\n']);
  expect((await exported(dir)).map((record) => record.version)).toEqual([1, 1, 1, 1]);
});
