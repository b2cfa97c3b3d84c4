import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { ExactNumber } from '../../src/base/exact-json.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { behavesLikeEveryDatabase, withItems } from './every-database.ts';
import { importAndOpen, importsLikeEveryDatabase } from './every-import.ts';
import { behavesLikeEveryServer } from './every-server.ts';
import { servesTheShop } from './every-shop.ts';
import { keepsEveryType } from './every-type.ts';
import { keepsOldImports } from './old-imports.ts';

process.env.TZ = 'Pacific/Kiritimati';

/** All that holds on both MySQL and MariaDB. */
export function behavesLikeMysql(product: 'mysql' | 'mariadb', start: () => Promise<DatabaseServer>) {
  let server: DatabaseServer;
  beforeAll(async () => {
    server = await start();
  }, 120_000);
  afterAll(() => server.close());

  const open = async () => withItems('mysql', await server.createDatabase(), { settings: { pool: 1 } });

  behavesLikeEveryDatabase('mysql', () => server.createDatabase());
  servesTheShop('mysql', () => server.createDatabase());
  behavesLikeEveryServer('mysql', () => server);
  importsLikeEveryDatabase('mysql', () => server.createDatabase());
  keepsEveryType(product, () => server.createDatabase());
  keepsOldImports('mysql', () => server.createDatabase());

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

  test.each([
    'select meddle() as done',
    'select done from `Meddling`',
    'select * from outer_view',
    'select * from locking',
  ])('what "%s" does to its session does not reach the next caller', async (sql) => {
    const db = await open();
    await db.write(`create function meddle() returns integer no sql begin
        set @email = 'ann', session time_zone = '+05:00'; return get_lock('mine', 0); end`);
    await db.write('create view `Meddling` as select meddle() as done');
    await db.write('create view outer_view as select * from `Meddling`');
    await db.write("create view locking as select get_lock('mine', 0) as done");
    await db.write(`create function peek() returns text no sql return concat_ws(' ', @email, @@time_zone)`);
    for (let round = 0; round < 3; round++) {
      expect(await db.read(sql)).toEqual([{ done: 1 }]);
      expect(await db.read("select peek() as seen, is_free_lock('mine') as free")).toEqual([
        { seen: 'SYSTEM', free: 1 },
      ]);
    }
  });

  test('a read does not see how many rows an earlier one found', async () => {
    const db = await open();
    for (let round = 0; round < 2; round++) expect(await db.ids()).toHaveLength(3);
    expect((await db.read('select found_rows() as found'))[0].found).toBeLessThan(3);
  });

  test('a function cannot switch the read-only mode off', async () => {
    const db = await open();
    const mode = product === 'mysql' ? 'transaction_read_only' : 'tx_read_only';
    await db.write(
      `create function wipe() returns integer begin set session ${mode} = 0; delete from items; return 1; end`,
    );
    await db.write(`create function unlock_mode() returns integer begin set session ${mode} = 0; return 1; end`);
    await db.read('select unlock_mode()').catch(() => {});
    await expect(db.read('select unlock_mode(), wipe()')).rejects.toMatchObject({ code: 'sql_error' });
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
    const row = {
      flags: 513,
      big: new ExactNumber('18446744073709551615'),
      moment: '2024-03-10 02:30:00.000120',
      span: '-100:00:01',
    };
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
    expect((await call('get_leads', { id: 1 })).data).toEqual({
      id: 1,
      mood: 'calm',
      seen: expect.stringMatching(/^2/),
    });
  });

  test('a server that is not strict still refuses what a column cannot hold', async () => {
    const [{ mode }] = await server.query('select @@global.sql_mode as mode');
    await server.query("set global sql_mode = ''");
    onTestFinished(() => server.query(`set global sql_mode = '${mode}'`));
    const create = 'create table lax (id integer primary key, n tinyint, code char(2), day date)';
    const { call } = await importAndOpen('mysql', await server.createDatabase(), [create], { write: true });
    for (const value of [{ n: 300 }, { code: 'abc' }, { day: '2024-02-30' }])
      expect((await call('insert_lax', { id: 1, ...value })).record.error?.code).toBe('sql_error');
    expect((await call('list_lax')).data.rows).toEqual([]);
  });

  test('a long group_concat is whole or an error, never cut', async () => {
    const db = await open();
    const join = (rows) =>
      db.read(
        `select length(group_concat(repeat('x', 1000) separator '')) as size from (select 1 from ${[...'abcdefghijk'].map((name) => `items ${name}`)} limit ${rows}) many`,
      );
    expect(await join(2000)).toEqual([{ size: 2_000_000 }]);
    if (product === 'mysql') expect(await join(20_000)).toEqual([{ size: 20_000_000 }]);
    else await expect(join(20_000)).rejects.toThrow(/^A value joined .* max_allowed_packet/);
    expect(await join(2000)).toEqual([{ size: 2_000_000 }]);
  });

  test.each([
    'bigint',
    'bigint unsigned',
    'decimal(20, 0)',
    'varchar(20) collate utf8mb4_unicode_ci',
    'varchar(20) collate utf8mb4_unicode_520_ci',
    'char(20) character set latin1',
  ])('a long %s, sent back as text, matches no neighbour', async (type) => {
    const db = await open();
    await db.write(`create table accounts (id ${type}, n integer)`);
    await db.write('insert into accounts values (9007199254740992, 1), (9007199254740993, 2), (9007199254740996, 3)');
    const id = '9007199254740993';
    expect.soft(await db.read('select n from accounts where id = :id', { id })).toEqual([{ n: 2 }]);
    expect.soft(await db.read('select n from accounts where id in (:ids)', { ids: [id, '7'] })).toEqual([{ n: 2 }]);
    expect.soft(await db.read('select n from accounts where id in (:ids)', { ids: [id, 7] })).toEqual([{ n: 2 }]);
    const rowsWhere = (condition) => db.read(`select n from accounts where ${condition}`, { id, other: '7' });
    for (const condition of [
      'id in (:id, :other)',
      "id in (7, :id, concat('8', '9'))",
      '(id, 1) in ((:id, 1), (:other, 1))',
    ])
      expect.soft(await rowsWhere(condition), condition).toEqual([{ n: 2 }]);
    // These have no exact form in every database.
    const others = [
      'id between :id and :id',
      'case id when :id then 1 end',
      'id = coalesce(:id, id)',
      ':id in (id, n)',
      'id in (select :id)',
    ];
    for (const condition of type.includes('char') ? [] : others) {
      const found = await rowsWhere(condition).catch((error) => {
        expect(error.message).toContain(':name::numeric');
        return rowsWhere(condition.replaceAll(':id', ':id::numeric'));
      });
      expect.soft(found, condition).toEqual([{ n: 2 }]);
    }
    const ids = [id, ...Array.from({ length: 3000 }, (_, at) => String(at))];
    expect(await db.read('select n from accounts where id not in (:ids) order by n', { ids })).toEqual([
      { n: 1 },
      { n: 3 },
    ]);
  });

  test.each([
    [':id + 2', '9007199254740995'],
    ['1 * :id', '9007199254740993'],
    ['-:id', '-9007199254740993'],
    [':id mod 10', '3'],
    [':id + :id', '18014398509481986'],
    ['abs(:id)', '9007199254740993'],
    ['floor(:id)', '9007199254740993'],
    ['round(:id, 0)', '9007199254740993'],
  ])('%s with a long number as text asks for the cast, and is exact with it or a number', async (sum, digits) => {
    const db = await open();
    const select = (text) => db.read(`select ${text} as n`, { id: '9007199254740993' });
    await expect(select(sum)).rejects.toThrow(':name::numeric');
    expect(String((await select(sum.replaceAll(':id', ':id::numeric')))[0].n)).toBe(digits);
    const [{ n }] = await db.read(`select ${sum} as n`, { id: new ExactNumber('9007199254740993') });
    expect(String(n)).toBe(digits);
  });

  test('fractions in JSON are stored, and found, to their last digit', async () => {
    const db = await open();
    await db.write('create table docs (doc json)');
    const doc = Array.from({ length: 300 }, (_, at) => Math.sin(at + 1) * 10 ** ((at % 7) - 3));
    await db.write('insert into docs values (:doc::json)', { doc });
    expect(await db.read('select doc from docs where json_contains(doc, :doc::json)', { doc })).toEqual([{ doc }]);
  });

  test.each([
    "v text default ('hello')",
    "v blob default (x'00ff')",
    "v varchar(40) default (concat('a', '\\'b'))",
    'v varchar(9) collate utf8mb4_general_ci, w varchar(9) collate utf8mb4_unicode_ci',
    'v varchar(9) character set latin1, w varchar(9) character set gbk',
    'v varchar(9) collate utf8mb4_bin, w varchar(9) character set utf16',
  ])('a table with %s takes a row, and lists it', async (columns) => {
    const create = `create table notes (id integer primary key, title text, ${columns})`;
    const { call } = await importAndOpen('mysql', await server.createDatabase(), [create], { write: true });
    expect((await call('insert_notes', { id: 1, title: 'Found' })).record.error).toBeNull();
    for (const args of [{}, { search: 'found' }]) expect((await call('list_notes', args)).data.rows).toHaveLength(1);
  });

  test('an import copes with expression defaults, two collations, timestamps that follow updates, and routines', async () => {
    const { tools, notes, call, db } = await importAndOpen(
      'mysql',
      await server.createDatabase(),
      [
        `create table notes (id integer auto_increment primary key, body text default ('hello'), tags json default (json_array()),
      a varchar(9) collate utf8mb4_general_ci, b varchar(9) collate utf8mb4_unicode_ci, c varchar(9) character set latin1,
      mood enum('Calm', 'Keen'), place point, changed timestamp default '2001-01-01 00:00:00' on update current_timestamp)`,
        'create view tagged as select id, tags, tags as labels from notes',
        'create procedure tidy() select 1',
      ],
      { write: true },
    );
    expect((await call('insert_notes', { c: 'Émile' })).data).toMatchObject({
      body: 'hello',
      tags: [],
      changed: '2001-01-01 00:00:00',
    });
    for (const args of [{}, { search: 'émile' }]) expect((await call('list_notes', args)).data.rows).toHaveLength(1);
    expect((await call('list_notes', { search: '名😀' })).data.rows).toEqual([]);
    const [tagged] = (await call('list_tagged', { tags: [] })).data.rows;
    expect((await call('list_tagged', tagged)).data.rows).toMatchObject([{ id: 1, tags: [] }]);
    await call('update_notes', { id: 1, a: 'new' });
    expect(await db.read("select changed > '2002-01-01' as moved from notes")).toEqual([{ moved: 1 }]);
    expect((await call('update_notes', { id: 1, place: 'here' })).record.error.code).toBe('sql_error');
    expect(tools.list_notes.input.properties.mood.enum).toEqual(['Calm', 'Keen']);
    expect(notes).toEqual([expect.stringContaining('tidy()')]);
  });

  test('a user with column grants, through a role too, gets tools that work and none that uses half of a key', async () => {
    const url = new URL(await server.createDatabase());
    for (const statement of [
      'create table staff (id integer primary key, name text, city text, salary integer)',
      'create table shifts (a integer, b integer, primary key (a, b))',
      'create table teams (id integer)',
      'create role reader',
      "create user clerk identified by 'clerk-password'",
      'grant select on teams to reader',
      'grant reader to clerk',
      `set default role reader ${product === 'mysql' ? 'to' : 'for'} clerk`,
      'grant select (id, name, city), insert (id, name, salary), update (name) on staff to clerk',
      'grant select (a), delete on shifts to clerk',
    ])
      await server.query(statement, url.href);
    const asClerk = Object.assign(url, { username: 'clerk', password: 'clerk-password' }).href;
    const { tools, call } = await importAndOpen('mysql', asClerk, [], { write: true });
    await call('insert_staff', { id: 1, name: 'Ann' });
    expect((await call('update_staff', { id: 1, name: 'Bo' })).data).toEqual({ changes: 1 });
    expect((await call('list_staff')).data.rows).toEqual([{ id: 1, name: 'Bo', city: null }]);
    expect(tools).toHaveProperty('list_teams');
    expect(tools).not.toHaveProperty('delete_shifts');
  });
}
