import { expect, test } from 'vitest';
import { Allowance } from '../../src/base/byte-budget.ts';
import { Cancellation } from '../../src/base/cancellation.ts';
import { ExactNumber } from '../../src/base/exact-json.ts';
import { parsed } from '../../src/base/json-text.ts';
import { limitsSchema } from '../../src/base/limits.ts';
import type { KindKey } from './open-database.ts';
import { openDatabase, SLOW, stop } from './open-database.ts';

const BINARY = { sqlite: 'blob', postgres: 'bytea', mysql: 'blob' };
const UUID = '0b7e4a3c-52f1-4d0e-9c55-1f2a3b4c5d6e';

export async function withItems(dialect: KindKey, address: string, options?) {
  const db = openDatabase(dialect, address, options);
  await db.write('create table items (id integer primary key, name varchar(100))');
  await db.write("insert into items values (1, 'one'), (2, 'two'), (3, '3')");
  const ids = async (where = '', params = {}) =>
    (await db.read(`select id from items ${where} order by id`, params)).map(({ id }) => id);
  return { ...db, ids };
}

/** What holds on every database. `newAddress` gives an empty one. */
export function behavesLikeEveryDatabase(dialect: KindKey, newAddress: () => Promise<string>) {
  const open = async (options?) => withItems(dialect, await newAddress(), options);

  test('values stay values', async () => {
    const db = await open();
    const name = "'); drop table items; -- :id ? $1 \\ 名字 😀";
    expect(await db.write('insert into items values (:id, :name)', { id: 4, name })).toEqual({ rows: [], changes: 1 });
    expect(await db.read('select * from items where name = :name', { name })).toEqual([{ id: 4, name }]);
    expect(await db.ids('where name = :name', { name: 3 })).toEqual([3]);
    expect(await db.read('select id from items order by id limit :n offset :n', { n: 1 })).toEqual([{ id: 2 }]);
  });

  test('a list binds into IN, even an empty or a long one', async () => {
    const { ids } = await open();
    expect(await ids('where id in (:ids)', { ids: [1, 3] })).toEqual([1, 3]);
    expect(await ids('where name IN ( :names )', { names: ['two', 'a,"b}'] })).toEqual([2]);
    expect(await ids('where id not in (:ids)', { ids: [1] })).toEqual([2, 3]);
    expect(await ids('where id in (:ids)', { ids: [] })).toEqual([]);
    expect(await ids('where name not in (:names)', { names: [] })).toEqual([1, 2, 3]);
    expect(await ids('where id in (:ids)', { ids: 2 })).toEqual([2]);
    expect(await ids('where id in (:ids)', { ids: Array.from({ length: 10_000 }, (_, i) => i + 3) })).toEqual([3]);
  });

  test('an absent value binds NULL, which makes a filter optional', async () => {
    const { ids } = await open();
    const where = 'where (:id is null or id = :id) and (:names is null or name in (:names))';
    expect(await ids(where)).toEqual([1, 2, 3]);
    expect(await ids(where, { id: 2 })).toEqual([2]);
    expect(await ids(where, { names: ['one', '3'] })).toEqual([1, 3]);
    expect(await ids('where id not in (:ids)')).toEqual([]);
  });

  test('values come back as they were stored', async () => {
    const db = await open();
    const columns = `big bigint, price decimal(10, 2), uid ${dialect === 'mysql' ? 'char(36)' : 'uuid'}, data ${BINARY[dialect]}, day date, moment timestamp null`;
    await db.write(`create table kinds (${columns})`);
    const row = {
      big: new ExactNumber('9007199254740993'),
      price: 19.99,
      uid: UUID,
      data: { base64: 'AP8Q' },
      day: '2024-03-10',
      moment: '2024-01-10 02:30:00',
    };
    await db.write('insert into kinds values (:big, :price, :uid, :data, :day, :moment)', row);
    expect(await db.read('select * from kinds where big = :big', row)).toEqual([row]);
    expect(await db.read('select * from kinds where big = :big', { big: '9007199254740992' })).toEqual([]);
    expect(await db.read('select count(*) as n, sum(price) as total from kinds')).toEqual([{ n: 1, total: 19.99 }]);
  });

  test('text and bytes that would arrive changed are refused', async () => {
    const db = await open();
    for (const name of ['a\ud83d', { base64: 'not base64!' }])
      await expect(db.write('update items set name = :name', { name })).rejects.toThrow('was not sent');
  });

  test('rows count against the bytes in flight, and a refusal leaves the connection usable', async () => {
    const db = await open();
    const long = (length) => (dialect === 'sqlite' ? `printf('%.${length}c', 'x')` : `repeat('x', ${length})`);
    const read = (text) => {
      const allowance = Allowance.open(limitsSchema.parse({ bytesInFlight: '10MB' }), 'test');
      const query = { text, values: [], write: false, allowance };
      return db.database.query(query, new Cancellation()).finally(() => allowance.release());
    };
    await expect(read(`select ${long(4_000_000)}`)).rejects.toThrow('bytesInFlight');
    await expect(read(`select ${long(1000)} from ${[...'abcdefgh'].map((name) => `items ${name}`)}`)).rejects.toThrow(
      'bytesInFlight',
    );
    expect(parsed((await read(`select ${long(300_000)} as x`)).rows)).toEqual([{ x: 'x'.repeat(300_000) }]);
  });

  test('no column hides another', async () => {
    const db = await open();
    const [row] = await db.read('select 1 as a, 2 as a, 3 as a_2, 4 as __proto__');
    expect(JSON.stringify(row)).toBe('{"a":1,"a_3":2,"a_2":3,"__proto__":4}');
  });

  test.each([
    'delete from items',
    'drop table items',
    'with gone as (delete from items returning id) select * from gone',
    'with n as (select 9 as id) insert into items (id) select id from n',
    'select 1; delete from items',
    'select 1; commit; delete from items',
    'set transaction read write',
  ])('a read cannot %s', async (sql) => {
    const db = await open();
    await expect(db.read(sql)).rejects.toMatchObject({ code: 'sql_error', retry: undefined });
    await db.transaction((inside) => expect(inside.read(sql)).rejects.toMatchObject({ code: 'sql_error' }));
    expect(await db.ids()).toEqual([1, 2, 3]);
  });

  test('a write is one statement too, and cannot open a transaction', async () => {
    const db = await open();
    await expect(db.write('delete from items; select 1')).rejects.toMatchObject({ code: 'sql_error' });
    await expect(db.write('begin')).rejects.toThrow('"transaction" step');
    expect(await db.read('select count(*) as n from items; ')).toEqual([{ n: 3 }]);
  });

  test('a temporary table ends with its step', async () => {
    const db = await open({ settings: { pool: 1 } });
    await db.write('create temporary table mine (id integer)');
    await expect(db.write('insert into mine values (1)')).rejects.toThrow('mine');
  });

  test('rows stop at the limit while they stream', async () => {
    const db = await open({ limits: { reply: '100KB' } });
    // The hint keeps MySQL from working out the whole join before it sends a row.
    const tables = Array.from({ length: 25 }, (_, index) => `items t${index}`).join(', ');
    await expect(db.read(`select /*+ no_bnl() */ t0.name from ${tables}`)).rejects.toThrow(
      /larger than 100 KB.*limits\.reply/,
    );
    const cell = dialect === 'sqlite' ? 'zeroblob(5000000)' : "repeat('x', 5000000)";
    await expect(db.read(`select ${cell}`)).rejects.toMatchObject({ code: 'limit_exceeded' });
    expect(await db.ids()).toEqual([1, 2, 3]);
  });

  test('others are answered while a slow query runs, and when it is cancelled', async () => {
    const db = await open();
    const cancellation = new Cancellation();
    const quick = () => Promise.all([1, 2, 3].map((id) => db.ids('where id = :id', { id })));
    const before = quick();
    const slow = expect(db.read(SLOW[dialect], {}, cancellation)).rejects.toMatchObject({ code: 'cancelled' });
    expect(await Promise.all([before, quick()])).toEqual(Array(2).fill([[1], [2], [3]]));
    const during = quick();
    stop(cancellation);
    await slow;
    expect(await during).toEqual([[1], [2], [3]]);
  });

  test('a transaction commits together, unseen until then', async () => {
    const db = await open();
    await db.transaction(async (inside) => {
      await inside.write('delete from items where id = 1');
      expect(await inside.read('select count(*) as n from items')).toEqual([{ n: 2 }]);
      expect(await db.ids()).toEqual([1, 2, 3]);
      await inside.write('delete from items where id = 2');
    });
    expect(await db.ids()).toEqual([3]);
  });

  test('a failure or a cancellation rolls a transaction back', async () => {
    const db = await open();
    const failing = db.transaction(async (inside) => {
      await inside.write('delete from items where id = 1');
      await inside.write('insert into items (id) values (2)');
    });
    await expect(failing).rejects.toMatchObject({ code: 'sql_error' });
    const cancellation = new Cancellation();
    const work = async (inside) => {
      await inside.write('delete from items');
      setTimeout(() => stop(cancellation), 50);
      await inside.read(SLOW[dialect], {}, cancellation);
    };
    await expect(db.transaction(work, { cancellation })).rejects.toMatchObject({ code: 'cancelled' });
    await db.write('insert into items (id) values (4)');
    expect(await db.ids()).toEqual([1, 2, 3, 4]);
  });

  test('a transaction can go on after a failed query or a failed inner transaction', async () => {
    const db = await open();
    const addTwice = (id) => async (inner) => {
      await inner.write('insert into items (id) values (:id)', { id: id + 10 });
      await inner.write('insert into items (id) values (:id)', { id });
    };
    await db.transaction(async (inside) => {
      await expect(inside.write('insert into items (id) values (1)')).rejects.toThrow();
      await Promise.allSettled([3, 4, 2, 5].map((id) => inside.nest(addTwice(id))));
    });
    expect(await db.ids()).toEqual([1, 2, 3, 4, 5, 14, 15]);
  });

  test('nothing runs or commits once a stopped query has ended the transaction', async () => {
    const db = await open();
    const carryingOn = db.transaction(async (inside) => {
      await inside.write('delete from items where id = 1');
      const timeout = new Cancellation();
      setTimeout(() => stop(timeout), 50);
      await inside.read(SLOW[dialect], {}, timeout).catch(() => {});
      await inside.write('delete from items where id = 2').catch(() => {});
    });
    await expect(carryingOn).rejects.toThrow('The whole transaction was rolled back');
    expect(await db.ids()).toEqual([1, 2, 3]);
  });

  test('concurrent transactions lose no update', async () => {
    const db = await open();
    await db.write('create table counter (n integer)');
    await db.write('insert into counter values (0)');
    const add = async (inside) => {
      const [{ n }] =
        dialect === 'sqlite'
          ? await inside.read('select n from counter')
          : (await inside.write('select n from counter for update')).rows;
      await inside.write('update counter set n = :n', { n: n + 1 });
    };
    await Promise.all(Array.from({ length: 25 }, () => db.transaction(add)));
    expect(await db.read('select n from counter')).toEqual([{ n: 25 }]);
  });

  test('the connection can be tested', async () => {
    expect(await (await open()).database.test()).toMatch(/(SQLite|PostgreSQL|MySQL) \d/);
  });
}
