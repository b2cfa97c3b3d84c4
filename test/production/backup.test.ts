import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { bearer, connect, post, runCli, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { PATIENT, SHOP, startGatedApi, textOf } from './upstream.ts';

const STOCK = `
connections: { db: { sqlite: ./data/stock.db } }
tools: { count: { steps: [{ sql: { connection: db, query: select name from items } }] } }`;

test('a backup taken under load restores to a working server, with every record and secret', async () => {
  const upstream = await startGatedApi();
  const dir = makeWorkspace({
    'servers/shop.yaml': SHOP,
    'servers/stock.yaml': STOCK,
    '.env': `UPSTREAM=${upstream.url}\nUPSTREAM_KEY=from-dot-env\n`,
    'data/empty.txt': '',
    'node_modules/left-out.js': '',
  });
  // Kept open, so that its row is still only in the write-ahead log.
  const stock = new Database(join(dir, 'data/stock.db'));
  onTestFinished(() => void stock.close());
  stock.exec("pragma journal_mode = wal; create table items as select 'tea' as name");
  const key = (await runCli(['keys', 'create', 'load', '--dir', dir])).stdout.trim();
  const serve = await startServe(dir);
  const session = (await connect(`${serve.url}/s/shop/mcp`, { era: 'old', key })).transport.sessionId;
  const send = (url, name, args, id = 'shop') =>
    post(`${url}/s/${id}/mcp`, toolCall(name, args), { ...bearer(key), 'Mcp-Session-Id': session });

  const answered = [];
  let loading = true;
  const load = Array.from({ length: 4 }, async (_, worker) => {
    for (let count = 0; loading; count++)
      answered.push(textOf(await send(serve.url, 'echo', { id: `${worker}-${count}` })));
  });
  send(serve.url, 'held').catch(() => {});
  await expect.poll(() => answered.length, PATIENT).toBeGreaterThan(300);
  await expect
    .poll(async () => (await runCli(['runs', '--status', 'running', '--dir', dir])).stdout, PATIENT)
    .toContain('held');
  const before = [...answered];
  const file = join(dir, 'backups/first.db');
  expect(await runCli(['backup', file, '--dir', dir])).toMatchObject({ code: 0, stderr: '' });
  loading = false;
  await Promise.all(load);
  expect(answered.length).toBeGreaterThan(before.length);
  expect(answered.filter((text) => !/^\d-\d+$/.test(text))).toEqual([]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(join(dir, 'backups'))).toEqual(['first.db']);

  const restored = join(makeWorkspace(), 'restored');
  expect(await runCli(['restore', file, '--dir', restored])).toMatchObject({ code: 0 });
  expect(readdirSync(restored).sort()).toEqual(['.env', '.patchbay', 'data', 'servers']);
  const { url } = await startServe(restored);
  // The old key and the old signed session still work, and the upstream gets its secret.
  expect(textOf(await send(url, 'write', { id: 'after' }))).toBe('after');
  expect(upstream.at('/write')[0].headers['x-key']).toBe('from-dot-env');
  expect(textOf(await send(url, 'count', {}, 'stock'))).toContain('tea');
  const { stdout } = await runCli(['runs', 'export', '--dir', restored]);
  const records = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const recorded = new Set(records.map((record) => record.request.params.arguments.id));
  expect(before.filter((id) => !recorded.has(id))).toEqual([]);
  expect(records.find(({ tool }) => tool === 'held').status).toBe('interrupted');
}, 60_000);

test('neither command replaces what it should not, and a damaged backup restores nothing', async () => {
  const { dir } = await openWorkspace({ 'patchbay.yaml': '# mine' });
  const [file, settings, target] = [join(dir, 'b.db'), join(dir, 'patchbay.yaml'), join(makeWorkspace(), 'new')];
  const refusal = async (...args) => {
    const { code, stderr } = await runCli(args);
    expect(code).toBe(1);
    return stderr;
  };
  expect(await refusal('backup', settings, '--dir', dir)).toContain('is not a backup');
  expect(readFileSync(settings, 'utf8')).toBe('# mine');
  writeFiles(dir, { 'large.txt': 'x'.repeat(5e6) });
  await runCli(['backup', file, '--dir', dir]);
  // The second replaces the first, and does not hold it.
  expect(JSON.parse((await runCli(['backup', file, '--dir', dir, '--json'])).stdout)).toMatchObject({ files: 2 });
  expect(await refusal('restore', file, '--dir', dir)).toContain('is not empty');
  expect(await refusal('restore', settings, '--dir', target)).toContain('is not a backup');
  await runCli(['restore', file, '--dir', `${target}-whole`]);
  expect(statSync(join(`${target}-whole`, 'large.txt')).size).toBe(5e6);
  truncateSync(file, 1e6);
  expect(await refusal('restore', file, '--dir', target)).toContain('was not restored');
  expect(readdirSync(target)).toEqual([]);
}, 60_000);

test('processes that start together on a new embedded store all open it', async () => {
  const dir = makeWorkspace();
  const ends = await Promise.all(['a', 'b', 'c'].map((name) => runCli(['keys', 'create', name, '--dir', dir])));
  expect(ends.map(({ code, stderr }) => [code, stderr])).toEqual([
    [0, ''],
    [0, ''],
    [0, ''],
  ]);
});
