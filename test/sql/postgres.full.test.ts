import { afterAll, beforeAll, expect, test } from 'vitest';
import type { DatabaseServer } from '../support/database-server.ts';
import { startPostgres } from '../support/postgres.ts';
import { behavesLikeEveryDatabase, withItems } from './every-database.ts';
import { importAndOpen, importsLikeEveryDatabase } from './every-import.ts';
import { behavesLikeEveryServer } from './every-server.ts';
import { servesTheShop } from './every-shop.ts';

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
      big: [1, '9007199254740993'],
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
