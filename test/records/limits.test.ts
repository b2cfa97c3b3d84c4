import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiClient } from '../console/api-client.ts';
import { bearer, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const OPEN = `access: public
tools:
  hello: { input: { type: object, properties: { count: { type: integer } } }, result: hi }
  scarce: { rateLimit: { calls: 1, per: 1h }, result: hi }
  complain: { steps: [{ fail: "\${{ args.text }}" }] }
`;
const text = 'long '.repeat(100_000);

test('a refused call keeps only the start of a long request', async () => {
  const { url, runtime } = await serveWorkspace({ 'servers/open.yaml': OPEN });
  const send = (request) => post(`${url}/s/open/mcp`, request);
  await send(toolCall('scarce', { text }));
  await send(toolCall('scarce', { text }));
  await send(toolCall('hello', { count: text }));
  await send(toolCall('absent', { text }));
  await send(toolCall(text));
  await send(toolCall('scarce', { short: true }));
  const records = [];
  for await (const record of runtime.store.runs.all()) records.push(record);
  const [accepted, ...refused] = records;
  expect(accepted.request.params.arguments).toEqual({ text });
  expect(refused.pop().request.params.arguments).toEqual({ short: true });
  expect(refused.map(({ error }) => error.code)).toEqual([
    'rate_limited',
    'invalid_arguments',
    'unknown_tool',
    'unknown_tool',
  ]);
  for (const record of refused) {
    expect(record.requestShortened).toBe(true);
    expect(JSON.stringify(record).length).toBeLessThan(30_000);
  }
  expect(refused[0].request.params.arguments.$shortened.start).toMatch(/^\{"text":"long long/);
});

test('a list of runs that failed with long messages is short', async () => {
  const served = await serveWorkspace({ 'servers/open.yaml': OPEN });
  for (let count = 0; count < 4; count++) await served.call('open/complain', { text });
  const { body } = await apiClient(served)('GET /api/runs');
  expect(body.runs.map(({ error }) => error.message)).toEqual(new Array(4).fill(`${text.slice(0, 1000)}…`));
  expect((await served.runtime.store.runs.get(body.runs[0].id)).error.message.length).toBeGreaterThan(5000);
});

test("a stranger's calls remove only strangers' records, and the log says so", async () => {
  const dir = makeWorkspace({ 'servers/open.yaml': OPEN, 'patchbay.yaml': 'retention: { size: 2MiB }' });
  await runCli(['call', 'open/hello', '--dir', dir]);
  const { url, output } = await startServe(dir);
  for (let count = 0; count < 9; count++) await post(`${url}/s/open/mcp`, toolCall('hello', { text }));
  await expect
    .poll(output, { timeout: 20_000 })
    .toMatch(/Removed \d records? \(\d of anonymous\) to stay within retention.size, 2 MiB/);
  expect(JSON.parse((await runCli(['runs', '--caller', 'local', '--json', '--dir', dir])).stdout)).toHaveLength(1);
});

test('long numbers are whole in every view of a record, and after a backup', async () => {
  const { url, dir, key } = await serveWorkspace({ 'servers/open.yaml': OPEN });
  const args = '{"id":9007199254740993,"rate":0.1234567890123456789,"text":"18446744073709551615"}';
  await post(`${url}/s/open/mcp`, JSON.stringify(toolCall('hello')).replace('{}', args));
  const [backup, restored] = [join(makeWorkspace(), 'backup.db'), join(makeWorkspace(), 'restored')];
  await runCli(['backup', backup, '--dir', dir]);
  await runCli(['restore', backup, '--dir', restored]);
  const runs = async (...words) => (await runCli(['runs', ...words, '--dir', restored])).stdout;
  const exported = await runs('export');
  expect(exported).toContain(`"arguments":${args}`);
  const { id } = JSON.parse(exported);
  for (const shown of [await runs('show', id), await runs('show', id, '--json')])
    expect(shown.replace(/\s/g, '')).toContain(`"arguments":${args}`);
  const { request } = await (await fetch(`${url}/api/runs/${id}`, { headers: bearer(key) })).json();
  expect(request.params.arguments).toMatchObject({ id: '9007199254740993', rate: '0.1234567890123456789' });
});
