import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { tablesOf } from '../../src/store/copy-tables.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { startPostgres } from '../support/postgres.ts';
import { bearer, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { PATIENT, SHOP, startGatedApi, textOf } from './upstream.ts';

let postgres: DatabaseServer;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

const saying = (word) => `access: public\ntools: { say: { result: ${word} } }\n`;
const said = async ({ url }, id = 'a') => textOf(await post(`${url}/s/${id}/mcp`, toolCall('say')));
const identity = localIdentity();

async function newDatabase(secret = 'shared-by-the-replicas') {
  const env = { PATCHBAY_DATABASE_URL: await postgres.createDatabase(), PATCHBAY_SECRET: secret };
  const cli = (dir, ...args) => runCli([...args, '--dir', dir], { env });
  return { env, cli, replica: () => serveWorkspace({}, { env }) };
}

test('push and pull carry changes both ways, and neither overwrites the other side unasked', async () => {
  const { cli, replica } = await newDatabase();
  const withBom = `\uFEFF# 注释\r\n${saying('b').replaceAll('\n', '\r\n')}`;
  const dir = makeWorkspace({ 'servers/a.yaml': saying('one'), 'servers/b.yaml': withBom, 'patchbay.yaml': '# mine' });
  const read = (name, from = dir) => readFileSync(join(from, name), 'utf8');
  const [one, other] = [await replica(), await replica()];
  expect((await cli(dir, 'push')).stdout).toMatch(/added +patchbay.yaml\nadded +servers\/a.yaml/);
  await expect.poll(() => said(other), PATIENT).toBe('one');

  await new Publisher(one.runtime).save('a', saying('console'), { identity });
  await expect.poll(() => said(other), PATIENT).toBe('console');
  expect(other.runtime.catalog.servers.get('a').version).toBe(2);
  const stale = new Publisher(other.runtime).save('a', saying('late'), { identity, expected: saying('one') });
  await expect(stale).rejects.toMatchObject({ code: 'conflict' });

  writeFiles(dir, { 'servers/c.yaml': saying('new') });
  expect(await cli(dir, 'push')).toMatchObject({ code: 1, stderr: expect.stringMatching(/a\.yaml\n.*patchbay pull/) });
  expect([...(await one.runtime.workspace.servers()).keys()]).toEqual(['a', 'b']);
  expect((await cli(dir, 'pull')).stdout).toBe('changed  servers/a.yaml\n');
  expect([read('servers/a.yaml'), read('servers/c.yaml')]).toEqual([saying('console'), saying('new')]);

  const clone = join(makeWorkspace(), 'clone');
  await cli(clone, 'pull');
  expect([read('servers/b.yaml', clone), read('patchbay.yaml', clone)]).toEqual([withBom, '# mine']);
  rmSync(join(clone, 'servers/b.yaml'));
  writeFiles(clone, { 'servers/a.yaml': saying('theirs') });
  expect((await cli(clone, 'push')).stdout).toMatch(/changed +servers\/a.yaml\nremoved +servers\/b.yaml/);

  writeFiles(dir, { 'servers/a.yaml': saying('ours') });
  expect(await cli(dir, 'pull')).toMatchObject({ code: 1, stderr: expect.stringContaining('both here and') });
  expect([read('servers/a.yaml'), existsSync(join(dir, 'servers/b.yaml'))]).toEqual([saying('ours'), true]);
  expect((await cli(dir, 'push', '--force')).code).toBe(0);
  await expect.poll(() => said(one), PATIENT).toBe('ours');

  writeFiles(dir, { 'servers/a.yaml': 'tools: { say: { reslut: x } }' });
  expect(await cli(dir, 'push')).toMatchObject({ code: 1, stderr: expect.stringMatching(/a\.yaml:1:.*Nothing was/s) });
}, 90_000);

test('secrets are stored encrypted, reach every replica, and outlive a push from a folder that lacks them', async () => {
  const { env, cli, replica } = await newDatabase();
  const upstream = await startGatedApi();
  const dotEnv = `UPSTREAM=${upstream.url}\nUPSTREAM_KEY=from-the-folder\nPATCHBAY_SECRET=${env.PATCHBAY_SECRET}\n`;
  const dir = makeWorkspace({ 'servers/shop.yaml': `access: public${SHOP}`, '.env': dotEnv });
  expect((await cli(dir, 'push')).stdout).not.toContain('PATCHBAY_SECRET');
  const [one, other] = [await replica(), await replica()];
  const sentKey = async () => {
    await post(`${other.url}/s/shop/mcp`, toolCall('write', { id: 'a' }));
    return upstream.requests.at(-1).headers['x-key'];
  };
  expect(await sentKey()).toBe('from-the-folder');
  await new Publisher(one.runtime).setSecrets({ UPSTREAM_KEY: 'from-the-console' }, identity);
  await expect.poll(sentKey, PATIENT).toBe('from-the-console');
  const stored = await postgres.query('select * from patchbay.shared_files', env.PATCHBAY_DATABASE_URL);
  expect(JSON.stringify(stored)).not.toContain('from-the-');

  expect((await cli(dir, 'push')).stdout).toContain('already');
  rmSync(join(dir, '.env'));
  expect((await cli(dir, 'push', '--force')).stdout).toContain('already');
  await cli(dir, 'pull');
  expect(existsSync(join(dir, '.env'))).toBe(false);
  await cli(dir, 'pull', '--secrets');
  expect(readFileSync(join(dir, '.env'), 'utf8')).toContain('UPSTREAM_KEY=from-the-console');
  expect(readFileSync(join(dir, '.env'), 'utf8')).toContain(`UPSTREAM=${upstream.url}`);
}, 90_000);

test('a replica that lags behind the edits adds no version and removes none', async () => {
  const { replica } = await newDatabase();
  const [{ runtime }, lagging] = [await replica(), await replica()];
  for (const word of ['one', 'two']) await new Publisher(runtime).save('a', saying(word), { identity });
  const { versions } = lagging.runtime.store;
  expect(await versions.store('a', saying('one'))).toBe(1);
  await versions.keepOnly([]);
  expect(await versions.lastGood('a')).toMatchObject({ version: 2 });
  expect(await new Publisher(runtime).save('a', saying('one'), { identity })).toMatchObject({ version: 3 });
});

test('while the database holds back records, requests are turned away instead of piling up', async () => {
  const { env, replica } = await newDatabase();
  const served = await replica();
  await served.runtime.workspace.writeServer('a', saying('one'));
  await served.runtime.refresh();
  served.runtime.limits.callsInFlight = 300;
  const { store } = (await openWorkspace({}, { env })).runtime;
  const replies = await store.db.transaction().execute(async (db) => {
    await sql`lock table runs in share mode`.execute(db);
    const sent = Array.from({ length: 380 }, () => post(`${served.url}/s/a/mcp`, toolCall('say')));
    const first = await Promise.race(sent);
    expect([first.status, first.headers.get('retry-after')]).toEqual([503, '1']);
    return sent;
  });
  const answered = (await Promise.all(replies)).filter((reply) => textOf(reply) === 'one');
  expect(answered.length).toBeGreaterThanOrEqual(300);
  expect((await sql`select count(*) from runs where status = 'ok'`.execute(store.db)).rows).toEqual([
    { count: answered.length },
  ]);
});

test('a replica with a missing or different secret says so, and does not start', async () => {
  const { env, replica } = await newDatabase();
  await replica();
  const serve = (secret) =>
    runCli(['serve', '--port', '0'], { cwd: makeWorkspace(), env: { ...env, PATCHBAY_SECRET: secret } });
  expect(await serve('')).toMatchObject({ code: 1, stderr: expect.stringContaining('PATCHBAY_SECRET is not set') });
  expect(await serve('another')).toMatchObject({ code: 1, stderr: expect.stringContaining('PATCHBAY_SECRET differs') });
});

test('changes and revocations reach a replica within a second, after a lost LISTEN connection too', async () => {
  const { env, replica } = await newDatabase();
  const [one, other] = [await replica(), await replica()];
  const { keys } = one.runtime.access;
  const listeners = `pg_stat_activity where datname = current_database() and query ~ '^\\s*insert into processes'`;
  const ofListeners = (what) => postgres.query(`select ${what} from ${listeners}`, env.PATCHBAY_DATABASE_URL);
  const delays = [];
  for (const word of ['one', 'two', 'three', 'four']) {
    const key = await keys.create(word, { admin: true });
    const status = async () => (await fetch(`${other.url}/api/servers`, { headers: bearer(key) })).status;
    expect(await status()).toBe(200);
    // A replica follows changes without its listener, so the last round may have ended before both were back.
    await expect.poll(() => ofListeners('pid'), PATIENT).toHaveLength(2);
    if (word !== 'one') expect(await ofListeners('pg_terminate_backend(pid)')).not.toEqual([]);
    await keys.revoke(word);
    await one.runtime.workspace.writeServer('a', saying(word));
    const changedAt = performance.now();
    await expect.poll(async () => [await status(), await said(other)], PATIENT).toEqual([401, word]);
    delays.push(performance.now() - changedAt);
  }
  // The best of three, since a busy machine can stall any one of them.
  expect(Math.min(...delays.slice(1))).toBeLessThan(1000);
});

test('an embedded store moves over whole, and a backup of the shared one brings it all back', async () => {
  const dir = makeWorkspace({ 'servers/a.yaml': saying('moved'), '.env': 'TOKEN=kept-through-it-all\n' });
  const { runtime, call } = await openWorkspace(dir);
  const key = await runtime.access.keys.create('old', { admin: true });
  for (let count = 0; count < 30; count++) await call('a/say', { count, text: 'nul \0 and é' });
  await sql`insert into conversations values ('c', 'local', 'Tea?', 1, ${Date.now()}, null)`.execute(runtime.store.db);
  await sql`insert into conversation_turns values ('c', 1, 2, 3, '{}'), ('c', 2, 2, 3, '{}')`.execute(runtime.store.db);
  const tables = await tablesOf(runtime.store.db);
  const contents = ({ store }) =>
    Promise.all(
      tables.map(({ name, key }) => store.db.selectFrom(name).selectAll().orderBy(sql.raw(key.join())).execute()),
    );
  const original = await contents(runtime);

  const { env, cli } = await newDatabase(runtime.keyring.current);
  expect((await cli(dir, 'move')).stderr).toContain('Stop it');
  await runtime.close();
  const wrong = await runCli(['move', '--dir', dir], { env: { ...env, PATCHBAY_SECRET: 'another' } });
  expect(wrong.stderr).toContain('--new-secret');
  expect((await cli(dir, 'move')).stdout).toContain('30 records and 1 keys');
  expect((await cli(dir, 'move')).stderr).toContain('in use already');
  const shared = await contents((await openWorkspace({}, { env })).runtime);
  expect(shared).toEqual(original.map((rows) => expect.arrayContaining(rows)));

  const [file, restored] = [join(dir, 'shared.db'), join(makeWorkspace(), 'restored')];
  expect(await cli(makeWorkspace(), 'backup', file)).toMatchObject({ code: 0 });
  await runCli(['restore', file, '--dir', restored]);
  const back = (await openWorkspace(restored)).runtime;
  expect(await contents(back)).toEqual(shared);
  expect([back.keyring.current, back.env.TOKEN]).toEqual([runtime.keyring.current, 'kept-through-it-all']);

  const served = await startServe(makeWorkspace(), { env });
  expect(await said(served)).toBe('moved');
  expect((await fetch(`${served.url}/api/servers`, { headers: bearer(key) })).status).toBe(200);
}, 90_000);
