import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { signedIn } from '../access/visitor.ts';
import { modern, TASKS } from '../durable/harness.ts';
import { startPgBouncer } from '../support/pgbouncer.ts';
import { startPostgres } from '../support/postgres.ts';
import { bearer, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const PATIENT = { timeout: 30_000 };
const SHOP = 'access: public\ntools:\n  hello: { result: hi }\n  job: { task: true, result: done }\n';

let postgres = null;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

const envFor = (url) => ({ PATCHBAY_DATABASE_URL: url, PATCHBAY_SECRET: 'shared-by-the-replicas' });

async function newShop() {
  const url = await postgres.createDatabase();
  const dir = makeWorkspace({ 'servers/shop.yaml': SHOP });
  expect((await runCli(['push', '--dir', dir], { env: envFor(url) })).stderr).toBe('');
  return url;
}

/** Stands between a replica and its database. `onSent` sees what the replica sends on each connection. */
async function startRelay(database, onSent) {
  const url = new URL(database);
  const port = Number(url.port);
  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on('error', () => {}).on('close', () => to.destroy());
    near.on('data', (chunk) => onSent(String(chunk), { near, far }));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  url.port = relay.address().port;
  return url.href;
}

test('a replica whose listening connection goes silent still follows changes of rights', async () => {
  const database = await newShop();
  let listening = null;
  const relayed = await startRelay(database, (text, sockets) => {
    if (/listen patchbay$/m.test(text.replaceAll('\0', '\n'))) listening ??= sockets;
  });
  const healthy = await serveWorkspace({}, { env: envFor(database) });
  const deaf = await serveWorkspace({}, { env: envFor(relayed) });
  const key = await healthy.runtime.access.keys.create('leaver', { admin: true });
  const statusWithKey = async () => (await fetch(`${deaf.url}/api/keys`, { headers: bearer(key) })).status;
  const statusOfStranger = async () => (await post(`${deaf.url}/s/shop/mcp`, toolCall('hello'))).status;
  expect([await statusWithKey(), await statusOfStranger()]).toEqual([200, 200]);
  const admin = await signedIn(deaf, 'ana@example.com', { role: 'admin' });
  const statusOfAccount = async () => (await admin.send('GET', '/api/keys')).status;
  expect(await statusOfAccount()).toBe(200);
  const heard = [];
  deaf.runtime.store.bus.subscribe('news', (news) => heard.push(news));

  listening.far.unpipe();
  await healthy.runtime.access.keys.revoke('leaver');
  await healthy.runtime.access.accounts.update('ana@example.com', { role: 'viewer' }, localIdentity());
  await sleep(1000);
  expect([await statusWithKey(), await statusOfAccount()]).toEqual([401, 403]);

  await fetch(`${healthy.url}/api/servers/shop`, {
    method: 'PUT',
    body: SHOP.replace('access: public\n', ''),
    headers: { ...bearer(healthy.key), 'content-type': 'application/yaml' },
  });
  await healthy.runtime.store.bus.publish('news', 'once');
  await expect.poll(statusOfStranger, PATIENT).toBe(401);
  await expect.poll(() => heard, PATIENT).toEqual(['once']);
  expect(listening.near.destroyed, 'it waited for a new connection').toBe(false);
  listening.near.destroy();
  await healthy.runtime.store.bus.publish('news', 'again');
  await expect.poll(() => heard, PATIENT).toEqual(['once', 'again']);
}, 60_000);

test.each([
  ['ends a job', /complete_job\//],
  ['takes a job', /get_job/],
  ['adds a job', /add_job\(/i],
])(
  'a replica carries on when its connection drops as the queue %s',
  async (_doing, statement) => {
    let drops = 0;
    let armed = false;
    const relayed = await startRelay(await newShop(), (text, { near }) => {
      if (armed && drops < 2 && statement.test(text) && ++drops) near.destroy();
    });
    const { url, child, stop, output } = await startServe(makeWorkspace(), {
      env: envFor(relayed),
      args: ['--shutdown-delay', '0'],
    });
    const address = `${url}/s/shop/mcp`;
    async function runTask() {
      const { taskId } = await modern(address, 'tools/call', { name: 'job', arguments: {} }, { capabilities: TASKS });
      const status = async () => (await modern(address, 'tasks/get', { taskId }, { capabilities: TASKS })).status;
      await expect.poll(status, PATIENT).toBe('completed');
    }
    // The first task waits for the queue's tables to be made.
    await runTask();
    armed = true;
    for (let count = 0; count < 3; count++) await runTask();
    expect(drops).toBeGreaterThan(0);
    expect(child.exitCode, output()).toBeNull();
    expect(await stop(), output()).toBe(0);
  },
  90_000,
);

test.each([
  'pool_mode = transaction',
  'pool_mode = transaction\ndefault_pool_size = 1',
  'pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 4',
  'pool_mode = statement',
])('a store behind PgBouncer with %j is refused, untouched', async (settings) => {
  const database = await postgres.createDatabase();
  const env = envFor(await startPgBouncer(postgres, database, settings));
  const { code, stderr } = await runCli(['runs', '--dir', makeWorkspace()], { env });
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/PATCHBAY_DATABASE_URL.*transaction pooler.*session mode/);
  expect(await postgres.query("select from pg_namespace where nspname = 'patchbay'", database)).toEqual([]);
});

test('a store behind a session pooler works', async () => {
  const env = envFor(await startPgBouncer(postgres, await newShop(), 'pool_mode = session'));
  const { call } = await serveWorkspace({}, { env });
  expect((await call('shop/hello')).record.status).toBe('ok');
});

test("the store's URL takes sslmode as psql does", async () => {
  const database = await postgres.createDatabase();
  const open = (mode) => runCli(['runs', '--dir', makeWorkspace()], { env: envFor(`${database}?sslmode=${mode}`) });
  expect(await open('prefer')).toMatchObject({ code: 0, stderr: '' });
  expect((await open('require')).stderr).toMatch(/does not offer TLS.*sslmode/);
});
