import { afterAll, beforeAll, expect, test } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { startMariadb } from '../support/mariadb.ts';
import { behavesLikeEveryDatabase, withItems } from './every-database.ts';
import { importAndOpen, importsLikeEveryDatabase } from './every-import.ts';
import { behavesLikeEveryServer } from './every-server.ts';
import { servesTheShop } from './every-shop.ts';

process.env.TZ = 'Pacific/Kiritimati';

let server: DatabaseServer;
beforeAll(async () => {
  server = await startMariadb();
});
afterAll(() => server.close());

const open = async () => withItems('mysql', await server.createDatabase(), { settings: { pool: 1 } });

behavesLikeEveryDatabase('mysql', () => server.createDatabase());
servesTheShop('mysql', () => server.createDatabase());
behavesLikeEveryServer('mysql', () => server);
importsLikeEveryDatabase('mysql', () => server.createDatabase());

test.each([
  "select * from items into outfile 'items.txt'",
  "select 1 /*! into dumpfile 'one.txt' */",
  'set statement tx_read_only = 0 for delete from items',
  '/*! delete from items where id in */ (select 1)',
  'select * from items for update',
  '/*!999999 select */ drop table items',
])('a read cannot %s', async (sql) => {
  const db = await open();
  await expect(db.read(sql)).rejects.toThrow('read-only');
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('the server itself refuses to drop a table for a read', async () => {
  const { database, ids } = await open();
  const unchecked = { text: 'drop table items', values: [], write: false };
  await expect(database.query(unchecked, new Cancellation())).rejects.toThrow('READ ONLY');
  expect(await ids()).toEqual([1, 2, 3]);
});

test('a function called by a read changes nothing', async () => {
  const db = await open();
  await db.write('create function wipe() returns integer begin delete from items; return 1; end');
  await expect(db.read('select wipe()')).rejects.toThrow('write: true');
  await db.transaction((inside) => inside.read('select wipe()'));
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('variables, locks and the chosen database do not reach the next caller', async () => {
  const db = await open();
  await db.read("select @email := 'ann@example.com', get_lock('mine', 0)");
  await db.write('use mysql');
  expect(await db.read("select @email as email, is_free_lock('mine') as free")).toEqual([{ email: null, free: 1 }]);
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('a statement that would commit halfway is refused in a transaction', async () => {
  const db = await open();
  const work = async (inside) => {
    await inside.write('delete from items');
    await inside.write('create table other (id integer)');
  };
  await expect(db.transaction(work)).rejects.toThrow('would commit the transaction before CREATE');
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('bits, unsigned integers and fractions of a second are exact', async () => {
  const db = await open();
  await db.write('create table kinds (flags bit(10), big bigint unsigned, moment datetime(6), span time)');
  const row = { flags: 513, big: '18446744073709551615', moment: '2024-03-10 02:30:00.000120', span: '-100:00:01' };
  await db.write('insert into kinds values (:flags, :big, :moment, :span)', row);
  expect(await db.read('select * from kinds')).toEqual([row]);
});

test('an import takes descriptions from comments', async () => {
  const create = `create table leads (id integer primary key, mood enum('calm', 'keen') default 'calm' comment 'How it went.',
    seen datetime not null default current_timestamp) comment 'Who might buy.'`;
  const { tools, call } = await importAndOpen('mysql', await server.createDatabase(), [create], { write: true });
  expect(tools.list_leads.description).toContain('Who might buy.');
  expect(tools.list_leads.input.properties.mood.description).toBe("mood (enum('calm','keen')): How it went.");
  await call('insert_leads', { id: 1 });
  expect((await call('get_leads', { id: 1 })).data).toEqual({ id: 1, mood: 'calm', seen: expect.stringMatching(/^2/) });
});

test('a long group_concat is whole or an error, never cut', async () => {
  const db = await open();
  const join = (rows) =>
    db.read(`select length(group_concat(repeat('x', 1000) separator '')) as size from seq_1_to_${rows}`);
  expect(await join(2000)).toEqual([{ size: 2_000_000 }]);
  await expect(join(20_000)).rejects.toThrow(/^A value joined .* max_allowed_packet/);
  expect(await join(2000)).toEqual([{ size: 2_000_000 }]);
});
