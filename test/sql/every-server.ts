import { expect, test } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { ExactNumber } from '../../src/base/exact-json.ts';
import { startCountingProxy } from '../support/counting-proxy.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { withItems } from './every-database.ts';
import { openDatabase, SLOW, stop } from './open-database.ts';

const SLEEPERS = {
  postgres: "select pid as id from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()",
  mysql: "select id from information_schema.processlist where state = 'User sleep' and db = database()",
};
const PATIENTLY = { timeout: 15_000 };

/** What holds on every database that is reached over a network. */
export function behavesLikeEveryServer(dialect: 'postgres' | 'mysql', server: () => DatabaseServer) {
  async function open(options?) {
    const url = await server().createDatabase();
    return { ...(await withItems(dialect, url, options)), sleepers: () => server().query(SLEEPERS[dialect], url) };
  }

  async function openThroughProxy() {
    const url = await server().createDatabase();
    await withItems(dialect, url);
    // Without TLS, so that the proxy can read what is sent.
    const proxy = await startCountingProxy(
      `${url}?${dialect === 'postgres' ? 'sslmode=disable' : 'ssl-mode=DISABLED'}`,
    );
    return { proxy, db: openDatabase(dialect, proxy.url, { settings: { pool: 1 } }) };
  }

  test('a read takes one round trip, and is prepared once', async () => {
    const { proxy, db } = await openThroughProxy();
    await db.write('create view named as select id, upper(name) as name from items');
    const joined = dialect === 'postgres' ? "string_agg(name, ',')" : 'group_concat(name)';
    const round = async (id: number, name: string) => {
      expect(await db.read('select name from items where id = :id', { id })).toEqual([{ name }]);
      expect(await db.read('select id from items where name = :name', { name })).toEqual([{ id }]);
      expect(await db.read('select count(*) as n from named where id in (:ids)', { ids: [id, 9] })).toEqual([{ n: 1 }]);
      expect(await db.read(`select ${joined} as names from items where id = :id`, { id })).toEqual([{ names: name }]);
    };
    await round(1, 'one');
    await round(1, 'one');
    const { trips, sent } = await proxy.during(() => round(2, 'two').then(() => round(3, '3')));
    expect(trips).toBe(8);
    expect(sent).toContain('two');
    expect(sent).not.toMatch(/select/i);
  });

  test('a read whose kept connection was dropped in silence runs on a new one', async () => {
    const { proxy, db } = await openThroughProxy();
    for (let round = 0; round < 2; round++) await db.read('select 1 as one');
    proxy.forgetConnections();
    expect(await db.read('select 1 as one')).toEqual([{ one: 1 }]);
  });

  test('a prepared read follows changes that others make to its table', async () => {
    const url = await server().createDatabase();
    const db = await withItems(dialect, url, { settings: { pool: 1 } });
    await db.write('create table notes (id integer)');
    await db.write('insert into notes values (1)');
    const find = (id) => db.read('select * from notes where id = :id', { id });
    expect([await find(1), await find(1)]).toEqual([[{ id: 1 }], [{ id: 1 }]]);
    await server().query('alter table notes add column body text', url);
    expect(await find(1)).toEqual([{ id: 1, body: null }]);
    await server().query(`alter table notes ${dialect === 'postgres' ? 'alter id type' : 'modify id'} text`, url);
    await server().query("insert into notes values ('a', 'first'), ('b', 'second')", url);
    await find(1);
    expect(await find('a')).toEqual([{ id: 'a', body: 'first' }]);
  });

  test('a failed read, or more statements than are kept, leaves the connection fit for the next', async () => {
    const db = await open({ settings: { pool: 1 } });
    for (let n = 0; n < 250; n++) expect(await db.read(`select ${n} as n`)).toEqual([{ n }]);
    await expect(db.read('select (select id from items) as id')).rejects.toMatchObject({ code: 'sql_error' });
    expect(await db.read('select 0 as n')).toEqual([{ n: 0 }]);
    await db.write('delete from items where id = 1');
    await expect(
      db.database.query({ text: 'delete from items', values: [], write: false }, new Cancellation()),
    ).rejects.toThrow('read-only');
    expect(await db.ids()).toEqual([2, 3]);
  });

  test('cancelling stops the query on the server, and frees its place in the pool', async () => {
    const db = await open({ settings: { pool: 1 } });
    const cancellation = new Cancellation();
    const slow = expect(db.read(SLOW[dialect], {}, cancellation)).rejects.toThrow('Stopped.');
    await expect.poll(db.sleepers, PATIENTLY).toHaveLength(1);
    const queued = db.ids();
    stop(cancellation);
    await slow;
    expect(await queued).toEqual([1, 2, 3]);
    await expect.poll(db.sleepers, PATIENTLY).toEqual([]);
  });

  test('a pool opens no more connections than its size', async () => {
    const db = await open({ settings: { pool: 3 } });
    const sql = `select ${dialect === 'postgres' ? 'pg_backend_pid()' : 'connection_id()'} as id`;
    const answers = await Promise.all(Array.from({ length: 40 }, () => db.read(sql)));
    expect(new Set(answers.map(([{ id }]) => id)).size).toBeLessThanOrEqual(3);
  });

  test('when the connection drops, a read may be repeated and the outcome of a write is unknown', async () => {
    const db = await open();
    const outcomes = Promise.allSettled([db.read(SLOW[dialect]), db.write(SLOW[dialect])]);
    await expect.poll(db.sleepers, PATIENTLY).toHaveLength(2);
    for (const { id } of await db.sleepers()) {
      await server().query(dialect === 'postgres' ? `select pg_terminate_backend(${id})` : `kill ${id}`);
    }
    expect(await outcomes).toMatchObject([
      { reason: { code: 'connection_failed', retry: 'transient' } },
      { reason: { code: 'outcome_unknown', retry: 'transient' } },
    ]);
  });

  test('a write while the server is down is unsent, and the first after a restart succeeds', async () => {
    const [waiting, idle] = [await open(), await open()];
    await server().stop();
    const refused = await waiting.write('delete from items').catch((error) => error);
    await server().start();
    expect(refused).toMatchObject({ code: 'connection_failed', retry: 'unsent' });
    expect(await waiting.ids()).toEqual([1, 2, 3]);
    expect(await idle.write('delete from items')).toEqual({ rows: [], changes: 3 });
  });

  test('a wrong password is not tried again, and is marked as a secret', async () => {
    const url = new URL(server().url);
    url.password = 'wr0ng%2Fpassw0rd';
    const db = openDatabase(dialect, url.href);
    await expect(db.read('select 1')).rejects.toMatchObject({ code: 'connection_failed', retry: undefined });
    expect(db.secrets).toEqual(['wr0ng%2Fpassw0rd', 'wr0ng/passw0rd']);
    expect(() => openDatabase(dialect, `${dialect}://me:pass/word@127.0.0.1/shop`)).toThrow('percent-encoded');
  });

  test('JSON and long decimals keep every digit', async () => {
    const db = await open();
    await db.write('create table exact (doc json, amount decimal(30, 10), ratio float4)');
    await db.write(
      `insert into exact values ('{"id": 9007199254740993, "n": 1.5}', 12345678901234567890.0123456789, 1.1)`,
    );
    await db.write('insert into exact (doc) values (:doc)', { doc: [] });
    expect(await db.read('select * from exact')).toEqual([
      {
        doc: { id: new ExactNumber('9007199254740993'), n: 1.5 },
        amount: new ExactNumber('12345678901234567890.0123456789'),
        ratio: 1.1,
      },
      { doc: [], amount: null, ratio: null },
    ]);
  });
}
