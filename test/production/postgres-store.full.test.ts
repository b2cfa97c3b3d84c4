import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { RESYNC } from '../../src/store/backend.ts';
import { openPostgresBackend } from '../../src/store/postgres/postgres-backend.ts';
import { runsBy } from '../../src/store/run-slices.ts';
import { Store } from '../../src/store/store.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { startPostgres } from '../support/postgres.ts';
import { everyRecord } from './every-record.ts';
import { everyStore, runRow } from './every-store.ts';

const PATIENT = { timeout: 15_000 };
let postgres: DatabaseServer;
let databases = 0;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

/** Czech sorts "ch" after "h", and small letters before capitals. */
async function newDatabase(options = "locale_provider icu icu_locale 'cs'") {
  const name = `store_${++databases}`;
  await postgres.query(`create database ${name} template template0 ${options}`);
  return new URL(name, postgres.url).href;
}

async function open(url) {
  const store = await Store.open(() => openPostgresBackend(url));
  onTestFinished(() => store.close());
  return store;
}

async function newPlace() {
  const url = await newDatabase();
  return () => openPostgresBackend(url);
}

everyStore(newPlace);
everyRecord(newPlace);

test('the runs of a key that was once busy are found without reading those since', async () => {
  const url = await newDatabase();
  const { db } = await open(url);
  await postgres.query(
    `insert into patchbay.runs (id, server, tool, status, started_at, caller_id, head, body)
      select 100000 + n, 'shop', 'find', 'ok', n, case when n < 8000 then 'revoked' else 'key:' || n % 16 end,
        repeat('h', 200), '{}'
      from generate_series(1, 20000) n;
    analyze patchbay.runs`,
    url,
  );
  const plan = JSON.stringify(await runsBy(db, ['caller_id', 'revoked']).select('head').limit(50).explain('json'));
  expect(plan).toContain('runs_of_caller_id');
  expect(plan).not.toContain('"Sort"');
});

test("it leaves the database's other tables alone", async () => {
  const url = await newDatabase();
  await postgres.query("create table migrations as select 'theirs' as name", url);
  await open(url);
  expect(await postgres.query('select * from migrations', url)).toEqual([{ name: 'theirs' }]);
});

test('a database that it cannot use is refused with the cause, and without the password', async () => {
  await expect(open(await newDatabase("encoding 'LATIN1'"))).rejects.toThrow(/LATIN1.*UTF8/);
  await expect(open('mysql://localhost/db')).rejects.toThrow('not a PostgreSQL address');
  const wrong = Object.assign(new URL(postgres.url), { password: 'not-this-one' });
  const error = await open(wrong.href).catch((thrown) => thrown);
  expect(error.message).toMatch(/password authentication failed.*PATCHBAY_DATABASE_URL/);
  expect(error.message).not.toContain('not-this-one');
});

test('messages sent while a process was not listening reach it once it is again', async () => {
  const url = await newDatabase();
  const [sender, listener] = [await open(url), await open(`${url}?application_name=listener`)];
  const heard = [];
  listener.bus.subscribe('news', (payload) => heard.push(payload));
  listener.bus.subscribe(RESYNC, () => heard.push('resync'));
  await sender.bus.publish('news', 'before');
  await expect.poll(() => heard, PATIENT).toEqual(['before']);
  const name = new URL(url).pathname.slice(1);
  await postgres.query(`alter database ${name} allow_connections false`);
  await postgres.query("select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'listener'");
  await expect.poll(() => listener.writer.failure?.code, PATIENT).toBe('store_unavailable');
  await sender.bus.publish('news', 'during');
  await postgres.query(`alter database ${name} allow_connections true`);
  await expect.poll(() => heard, PATIENT).toEqual(['before', 'resync', 'during']);
});

test('a network that goes silent fails the commits that wait on it, and is used again once it is back', async () => {
  const url = new URL(await newDatabase());
  const port = Number(url.port);
  const sockets = [];
  let silent = false;
  const relay = createServer((near) => {
    sockets.push(near.on('error', () => {}));
    if (silent) return;
    const far = connect(port, '127.0.0.1').on('error', () => {});
    sockets.push(far);
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  url.port = relay.address().port;
  const store = await open(url.href);
  await store.writer.save(runRow(store));

  silent = true;
  for (const socket of sockets) socket.unpipe();
  await expect(store.writer.save(runRow(store))).rejects.toMatchObject({ code: 'store_unavailable' });
  silent = false;
  for (const socket of sockets) socket.destroy();
  await expect.poll(() => store.writer.failure, PATIENT).toBeUndefined();
  await store.writer.save(runRow(store));
}, 60_000);

test('a silent process is dead, but not when the database itself was away', async () => {
  const url = await newDatabase();
  const store = await open(url);
  const now = Date.now();
  await postgres.query(`insert into patchbay.processes values ('silent', ${now - 60_000}, ${now - 90_000})`, url);
  await postgres.query(`update patchbay.processes set connected_at = ${now - 90_000}`, url);
  expect(await store.backend.isAlive('silent')).toBe(false);

  await postgres.stop();
  await expect.poll(() => store.writer.failure?.message, PATIENT).toContain('could not reach its database');
  await expect(store.writer.save(runRow(store))).rejects.toMatchObject({ code: 'store_unavailable' });
  await postgres.start();
  await expect.poll(() => store.writer.failure, PATIENT).toBeUndefined();
  expect(await store.backend.isAlive('silent')).toBe(true);
  await store.writer.save(runRow(store));
});
