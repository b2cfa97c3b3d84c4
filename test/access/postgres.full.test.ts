import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { packageFile } from '../../src/base/paths.ts';
import { startPostgres } from '../support/postgres.ts';
import { serveWorkspace } from '../support/serve.ts';
import { startGate } from './gate.ts';
import { addAccount, callWith, HandClient, signedIn, Visitor, WHOAMI } from './visitor.ts';

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

const example = (name) => readFileSync(packageFile(`examples/row-security/${name}`), 'utf8');

test('in the row-security example each person reads and writes only their own rows', async () => {
  const owner = await postgres.createDatabase();
  await postgres.query(example('schema.sql'), owner);
  const app = Object.assign(new URL(owner), { username: 'expenses_app', password: 'change-this-password' }).href;
  const files = { 'servers/expenses.yaml': example('servers/expenses.yaml') };
  const { url, runtime, key } = await serveWorkspace(files, { env: { EXPENSES_DATABASE_URL: app } });
  const [ana, bo, cy] = await Promise.all(
    ['ana', 'bo', 'cy'].map((name) => runtime.access.keys.create(name, { email: `${name}@example.com` })),
  );
  const call = async (as, tool, args) => (await callWith(`${url}/s/expenses/mcp`, as, tool, args)).body.result;
  const items = async (as) => JSON.parse((await call(as, 'my_expenses')).content[0].text).map(({ item }) => item);

  await call(cy, 'add_expense', { item: 'Lunch', amount: 12, owner: 'ana@example.com' });
  expect(await Promise.all([ana, bo, cy].map(items))).toEqual([['Train to Lyon', 'Hotel'], ['Keyboard'], ['Lunch']]);
  const total = async (as) => (await call(as, 'my_total')).content[0].text;
  for (const source of ['the database', 'the cache'])
    expect(await Promise.all([ana, bo, cy].map(total)), source).toEqual(['216.5', '59.9', '12']);
  const records = [];
  for await (const record of runtime.store.runs.all()) records.push(record);
  expect(records.filter(({ steps }) => steps.some((step) => step.cached))).toHaveLength(3);
  expect((await call(key, 'my_expenses')).isError).toBe(true);
  expect(await postgres.query('select * from expenses', app)).toEqual([]);
});

/** Replicas of one deployment. Requests for its public address go to each in turn, and never to that address. */
async function deploy(source) {
  const url = 'https://patchbay.invalid';
  const env = {
    PATCHBAY_DATABASE_URL: await postgres.createDatabase(),
    PATCHBAY_SECRET: 's'.repeat(40),
    PATCHBAY_PUBLIC_URL: url,
  };
  const replicas = [await serveWorkspace({}, { env }), await serveWorkspace({}, { env })];
  await new Publisher(replicas[0].runtime).save('shop', source, { identity: localIdentity() });
  await replicas[1].runtime.refresh();
  let turn = 0;
  const route = (address) => address.replace(url, replicas[turn++ % replicas.length].url);
  const call = (credential, tool) => callWith(route(`${url}/s/shop/mcp`), credential, tool);
  return { url, env, replicas, route, call, runtime: replicas[0].runtime };
}

test('any replica serves any step of a sign-in, a new one carries on, and a revocation reaches all', async () => {
  const deployed = await deploy(WHOAMI);
  const { replicas, call, env } = deployed;
  const client = await HandClient.register(await signedIn(deployed, 'ana@example.com', {}, deployed.route));
  const first = await client.tokens('/s/shop/mcp', { scope: 'openid' });
  const statuses = async (token) => [(await call(token)).status, (await call(token)).status];
  expect(await statuses(first.access_token)).toEqual([200, 200]);

  const keysOf = async ({ url }) => (await fetch(`${url}/oauth/jwks`)).json();
  const keys = await keysOf(replicas[0]);
  for (const old of replicas.splice(0)) await old.runtime.close();
  replicas.push(await serveWorkspace({}, { env }), await serveWorkspace({}, { env }));
  expect(await keysOf(replicas[1])).toEqual(keys);
  const second = (await client.refresh(first.refresh_token)).body;
  expect(await statuses(second.access_token)).toEqual([200, 200]);
  await client.form('/oauth/revoke', { token: second.refresh_token });
  await expect.poll(() => statuses(second.access_token), { timeout: 1000 }).toEqual([401, 401]);

  const { code } = await client.consent('/s/shop/mcp');
  const raced = await Promise.all([1, 2, 3, 4].map(() => client.redeem(code)));
  expect(raced.filter(({ status }) => status === 200).length).toBeLessThanOrEqual(1);
});

test('a key revoked while a replica has lost its connection to the bus stops there too', async () => {
  const { call, runtime, env } = await deploy(WHOAMI);
  const key = await runtime.access.keys.create('ana');
  const statuses = async () => [(await call(key)).status, (await call(key)).status];
  expect(await statuses()).toEqual([200, 200]);
  const others =
    'select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()';
  await postgres.query(`update patchbay.keys set revoked_at = 1; ${others}`, env.PATCHBAY_DATABASE_URL);
  await expect.poll(statuses, { timeout: 10_000 }).toEqual([401, 401]);
});

test('replicas share the limits on calls, on calls at once and on failed sign-ins', async () => {
  const gate = await startGate();
  const deployed = await deploy(
    `${gate.server('{ concurrent: 3 }')}  counted: { rateLimit: { calls: 5, per: 1h }, result: 1 }`,
  );
  const { call, runtime } = deployed;
  const key = await runtime.access.keys.create('ana');
  const many = (count, send) => Array.from({ length: count }, send);
  const tally = async (replies, status) =>
    (await Promise.all(replies)).filter((reply) => reply.status === status).length;
  expect(
    await tally(
      many(12, () => call(key, 'counted')),
      200,
    ),
  ).toBe(5);

  await runtime.store.db
    .insertInto('call_slots')
    .values({ key: await slotKey(runtime, key), slot: 0, owner: 'a-dead-one' })
    .execute();
  let refused = 0;
  const slow = many(8, () => call(key, 'slow').finally(() => refused++));
  await expect.poll(() => [gate.waiting(), refused], { timeout: 10_000 }).toEqual([3, 5]);
  gate.open();
  expect([await tally(slow, 200), await tally(slow, 429)]).toEqual([3, 5]);
  expect(await runtime.store.db.selectFrom('call_slots').selectAll().execute()).toEqual([]);

  await addAccount(deployed, 'bo@example.com');
  const visitor = new Visitor(deployed.url, deployed.route);
  expect(
    await tally(
      many(7, () => visitor.signIn('bo@example.com', 'a guess')),
      429,
    ),
  ).toBe(2);
});

const slotKey = async (runtime, key) => `shop/slow#0 ${(await runtime.access.keys.verify(key)).caller.id}`;
