import { afterAll, beforeAll, expect, test } from 'vitest';
import { ExactNumber } from '../../src/base/exact-json.ts';
import { startCountingProxy } from '../support/counting-proxy.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { startPgBouncer } from '../support/pgbouncer.ts';
import { startPostgres } from '../support/postgres.ts';
import { behavesLikeEveryDatabase, withItems } from './every-database.ts';
import { importAndOpen, importsLikeEveryDatabase } from './every-import.ts';
import { behavesLikeEveryServer } from './every-server.ts';
import { servesTheShop } from './every-shop.ts';
import { keepsEveryType } from './every-type.ts';
import { keepsOldImports } from './old-imports.ts';
import { openDatabase } from './open-database.ts';

process.env.TZ = 'Pacific/Kiritimati';

let server: DatabaseServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.close());

const open = async () => withItems('postgres', await server.createDatabase(), { settings: { pool: 1 } });

behavesLikeEveryDatabase('postgres', () => server.createDatabase());
servesTheShop('postgres', () => server.createDatabase());
behavesLikeEveryServer('postgres', () => server);
importsLikeEveryDatabase('postgres', () => server.createDatabase());
keepsEveryType('postgres', () => server.createDatabase());
keepsOldImports('postgres', () => server.createDatabase());

test.each([
  'select wipe()',
  "select set_config('transaction_read_only', 'off', true), wipe()",
  "select set_config('transaction_read_only', null, true), wipe()",
  'explain analyze delete from items',
  'do $$ begin delete from items; end $$',
])('%s changes nothing in a read', async (sql) => {
  const db = await open();
  await db.write('create function wipe() returns void language sql as $$ delete from items $$');
  await db.read(sql).catch(() => {});
  await db.transaction((inside) => inside.read(sql).catch(() => {}), { write: false });
  await db.transaction((inside) => expect(inside.read(sql)).rejects.toMatchObject({ code: 'sql_error' }));
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('settings and locks do not reach the next caller', async () => {
  const db = await open();
  await db.write("select set_config('app.email', 'ann@example.com', false)");
  await db.read('select pg_advisory_lock(1)');
  const left =
    "select current_setting('app.email', true) as email, count(*) as locks from pg_locks where locktype = 'advisory'";
  expect(await db.read(left)).toEqual([{ email: '', locks: 0 }]);
});

test.each(['directly', 'through PgBouncer'])(
  'a read, even a failed one, leaves nothing in its session: %s',
  async (way) => {
    const url = await server.createDatabase();
    const pooled = 'pool_mode = transaction\ndefault_pool_size = 1';
    const address = way === 'directly' ? url : await startPgBouncer(server, url, pooled);
    const db = await withItems('postgres', address, { settings: { pool: 1 } });
    await db.write(
      'create function scratch() returns void language plpgsql as $$ begin create temp table t (); end $$',
    );
    const meddle = `select set_config('role', 'pg_read_all_data', false), set_config('app.email', 'ann', false),
    set_config('default_transaction_read_only', 'on', false), pg_advisory_lock(1), 1 / (id - :id) from items`;
    const left = `select current_user = session_user as own, current_setting('app.email') as email, to_regclass('t') as t,
    current_setting('default_transaction_read_only') as mode, count(*) as locks from pg_locks where locktype = 'advisory'`;
    for (const id of [0, 0, 2, 0]) {
      expect(await db.read(meddle, { id }).then(Boolean, () => false)).toBe(id === 0);
      expect(await db.read(left)).toEqual([{ own: true, email: '', t: null, mode: 'off', locks: 0 }]);
    }
    await expect(db.read('select scratch()')).rejects.toThrow('read-only');
  },
);

test('through PgBouncer in transaction mode, many callers share few sessions, each read in one round trip', async () => {
  const url = await server.createDatabase();
  await withItems('postgres', url);
  const pooler = await startPgBouncer(server, url, 'pool_mode = transaction\ndefault_pool_size = 2');
  const proxy = await startCountingProxy(pooler);
  const db = openDatabase('postgres', proxy.url, { settings: { pool: 6 } });
  const names = Array.from({ length: 60 }, (_, at) => ['one', 'two', '3'][at % 3]);
  const readAll = async () => {
    const found = await Promise.all(
      names.map((name) => db.read('select name from items where name = :name', { name })),
    );
    expect(found).toEqual(names.map((name) => [{ name }]));
  };
  await readAll();
  expect((await proxy.during(readAll)).trips).toBe(names.length);
});

test('a read is bound anew when its column becomes JSON, or its statement is deallocated', async () => {
  const url = await server.createDatabase();
  const db = await withItems('postgres', url, { settings: { pool: 1 } });
  await db.write('create function forget() returns void language plpgsql as $$ begin deallocate all; end $$');
  const find = () => db.read('select id from items where name = :name', { name: 'two' });
  expect(await find()).toEqual([{ id: 2 }]);
  await server.query('alter table items alter name type jsonb using to_jsonb(name)', url);
  expect(await find()).toEqual([{ id: 2 }]);
  await db.read('select forget()');
  expect(await find()).toEqual([{ id: 2 }]);
});

test.each([false, true])('set_config gives row-level security its caller (writing: %s)', async (write) => {
  const db = await open();
  await db.write('alter table items enable row level security');
  await db.write("create policy own on items using (name = current_setting('app.email'))");
  const work = async (inside) => {
    await inside.read("select set_config('role', 'pg_read_all_data', true), set_config('app.email', :email, true)", {
      email: 'two',
    });
    return inside.read('select id from items');
  };
  expect(await db.transaction(work, { write })).toEqual([{ id: 2 }]);
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('arrays are lists of exact values, and other types stay text', async () => {
  const db = await open();
  const sql = `select :big::int8[] as big, array[[1.5, null]] as grid, array[date '2024-03-10'] as days, true as yes,
    interval '1 day' as span, 'NaN'::float8 as nan, :doc::jsonb as doc`;
  expect(await db.read(sql, { big: [1, '9007199254740993'], doc: [{ a: 1 }] })).toEqual([
    {
      big: [1, new ExactNumber('9007199254740993')],
      grid: [[1.5, null]],
      days: ['2024-03-10'],
      yes: true,
      span: '1 day',
      nan: 'NaN',
      doc: [{ a: 1 }],
    },
  ]);
  await expect(db.read('select nothing from items where id in (:ids)', { ids: [1] })).rejects.toThrow('nothing');
});

test('a write may return rows, or be one that no transaction can hold', async () => {
  const db = await open();
  expect(await db.write('delete from items where id = 1 returning name')).toEqual({
    rows: [{ name: 'one' }],
    changes: 1,
  });
  expect(await db.write('vacuum items')).toEqual({ rows: [], changes: 0 });
});

test('an import covers other schemas, comments, and types that cannot be compared', async () => {
  const { tools, call } = await importAndOpen(
    'postgres',
    await server.createDatabase(),
    [
      'create schema crm',
      "create type crm.mood as enum ('calm', 'keen')",
      `create table crm.leads (id uuid primary key default gen_random_uuid(), mood crm.mood, won boolean,
      doc json, tags text[] default '{}', place point, seen timestamptz default now())`,
      "comment on table crm.leads is 'Who might buy. ${{ env.KEY }}'",
      "comment on column crm.leads.mood is 'How the last call went.'",
    ],
    { write: true },
  );
  expect(tools.list_crm_leads.description).toContain('Who might buy. ${{ env.KEY }}');
  expect(tools.list_crm_leads.input.properties.mood.description).toContain('How the last call went.');
  const lead = { mood: 'keen', won: false, doc: [{ a: 1 }], tags: ['a', 'b'], place: '(1,2)' };
  const { data } = await call('insert_crm_leads', lead);
  expect(data).toMatchObject(lead);
  expect((await call('list_crm_leads', { mood: 'keen', won: false, seen: data.seen })).data.rows).toEqual([data]);
  expect((await call('update_crm_leads', { id: data.id, doc: { b: 2 }, clear: ['place'] })).data).toEqual({
    changes: 1,
  });
});

test('a value is bound by the type of its place, even one made after the connection', async () => {
  const db = await open();
  await db.write('create domain document as jsonb');
  await db.write('create table docs (doc jsonb, docs jsonb[], named document, note text)');
  for (const value of ['123', 'dark', 'null', { base64: 'AP8=' }, [1]]) {
    const row = { doc: value, docs: [value, 'x'], named: value };
    const sql = 'insert into docs values (:doc, :docs, :named) returning doc, docs, named';
    expect((await db.write(sql, row)).rows).toEqual([row]);
    expect(await db.read('select doc from docs where doc = :doc', row)).toEqual([{ doc: value }]);
  }
  expect(await db.read('select :text::text::jsonb as doc', { text: '{"a": 1}' })).toEqual([{ doc: { a: 1 } }]);
});

test('an import shows enum labels, filters arrays, searches across collations and names the functions', async () => {
  const { tools, notes, call } = await importAndOpen('postgres', await server.createDatabase(), [
    "create type mood as enum ('calm', 'keen')",
    'create table leads (id integer primary key, mood mood, moods mood[], tags text[], a text collate "C", b text collate "POSIX")',
    "insert into leads (id, tags, a) values (1, '{x,y}', 'Émile'), (2, '{x}', 'Bo')",
    'create function top_leads(since date) returns integer language sql as $$ select 1 $$',
  ]);
  const { mood, moods } = tools.list_leads.input.properties;
  expect([mood.enum, JSON.stringify(moods)]).toEqual([['calm', 'keen'], expect.stringMatching(/calm.*keen/)]);
  const ids = async (args) => (await call('list_leads', args)).data.rows.map(({ id }) => id);
  expect([await ids({ tags: ['x'] }), await ids({ tags_contains: ['x'] })]).toEqual([[2], [1, 2]]);
  expect(await ids({ search: 'émile' })).toEqual([1]);
  expect(notes).toEqual([expect.stringContaining('top_leads(since date)')]);
});

test('an array whose subscripts do not start at 1 keeps them, and can be filtered by and written back', async () => {
  const shifted = ['[0:1]={1,2}', '[1:1][-1:0]={{1,2}}'];
  const statements = [
    'create table grids (id integer primary key, cells integer[], plain integer[])',
    `insert into grids values (1, '${shifted[0]}'), (2, '${shifted[1]}'), (3, '{1,2}')`,
  ];
  const { tools, call } = await importAndOpen('postgres', await server.createDatabase(), statements, { write: true });
  const { rows } = (await call('list_grids')).data;
  expect(rows.map(({ cells }) => cells)).toEqual([...shifted, [1, 2]]);
  for (const row of rows) {
    expect((await call('update_grids', row)).data).toEqual({ changes: 1 });
    expect((await call('list_grids', { cells: row.cells })).data.rows).toEqual([row]);
  }
  expect(tools.list_grids.input.properties.plain.type).toBe('array');
});

test('a user with column grants can update and insert, and gets no tool that uses half of a key', async () => {
  const url = new URL(await server.createDatabase());
  await server.query(
    `create table staff (id integer primary key, name text, salary integer default 1); create table shifts (a integer, b integer, primary key (a, b));
    create role clerk login password 'clerk-password'; grant select, insert (id, name), update (name) on staff to clerk; grant select (a), delete on shifts to clerk`,
    url.href,
  );
  const asClerk = Object.assign(url, { username: 'clerk', password: 'clerk-password' }).href;
  const { tools, call } = await importAndOpen('postgres', asClerk, [], { write: true });
  expect((await call('insert_staff', { id: 1, name: 'Ann' })).data).toEqual({ id: 1, name: 'Ann', salary: 1 });
  expect((await call('update_staff', { id: 1, name: 'Bo' })).data).toEqual({ changes: 1 });
  expect(tools).not.toHaveProperty('delete_shifts');
});
