import { expect, test } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { ExactNumber } from '../../src/base/exact-json.ts';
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
