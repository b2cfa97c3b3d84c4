import { expect, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { HIDE } from './every-database.ts';
import { exploresEveryServer, readerOf } from './every-server.ts';
import { openExplored } from './open-explored.ts';

const state = exploresEveryServer('postgres', startPostgres, {
  setUp: [
    `create function pay() returns integer security definer language sql as 'select max(salary) from payroll';
    create function pay_again() returns integer language sql return pay();
    create function run(text) returns text language plpgsql as 'declare r text; begin execute $1 into r; return r; end';
    create function twice(integer) returns integer language sql return $1 * 2;
    create function become(text) returns text language sql return set_config('app.email', $1, true);
    create view by_function as select pay_again() as amount;
    create view by_row as select c.id, to_json(c) as doc from customer c;
    create materialized view frozen as select phone as p from customer;
    create table old_payroll () inherits (payroll); insert into old_payroll values (2, 77770);
    create sequence numbers; grant all on numbers to public;
    create extension dblink;
    create schema "Sales"; create type mood as enum ('up', 'down');
    create table "Sales"."Lead" ("Id" bigint, "order" integer references orders, mood mood, price numeric(6, 2), won boolean, tags text[], primary key ("Id", "order"));
    comment on table "Sales"."Lead" is '销售线索'; insert into "Sales"."Lead" values (1, 1, 'up', 1.5, true, '{a,b}');
    create table tickets (owner text, body text); insert into tickets values ('ada', 'mine'), ('bo', 'theirs 7777');
    alter table tickets enable row level security;
    create policy own on tickets using (owner = current_setting('app.email', true));
    analyze`,
  ],
  reaching: [
    'select c from customer c',
    'select to_jsonb(c) from customer c',
    'select (c).phone from customer c',
    'table customer',
    'select pay()',
    'select pay_again()',
    'select * from by_function',
    'select doc from by_row',
    'select * from frozen',
    'select * from old_payroll',
    "select run('select pay()')",
    "select query_to_xml('select * from payroll', true, true, '')",
    "select table_to_xml('payroll', true, true, '')",
    'select dblink_get_connections()',
    "select pg_read_file('PG_VERSION')",
    'select query from pg_stat_activity',
    'select stavalues1 from pg_statistic',
  ],
  writes: [
    "select nextval('numbers')",
    'select lo_create(0)',
    'select pg_advisory_lock(1)',
    "select pg_notify('a', 'b')",
    "select pg_logical_emit_message(false, 'a', 'b')",
    'select pg_cancel_backend(pg_backend_pid())',
    'explain analyze create table copy as select 1',
    'explain analyze delete from orders',
    'copy orders to stdout',
    "do 'begin end'",
  ],
  slow: ['select pg_sleep(20)'],
  hugeCell: "repeat('x', 50000000)",
  listUsers: 'select rolname from pg_roles',
  account: (user) => user,
});

test('other schemas, enums, comments and names that need quotes are described, and read as psql gives them', async () => {
  const { describe, query } = await openExplored(state.connection);
  expect((await describe({ search: '线索' })).split('\n')[1]).toBe(
    `"Sales"."Lead" (1 row; 销售线索): "Id" bigint, "order" int -> orders.id, mood mood('up','down'), price numeric(6,2), won boolean, tags text[], PK("Id", "order")`,
  );
  expect(await query('select * from lead')).toContain('Did you mean "Sales"."Lead"?');
  expect(await query('select *, twice(2) from "Sales"."Lead"')).toBe(
    'Id,order,mood,price,won,tags,twice\n1,1,up,1.50,t,"{a,b}",4\n',
  );
  expect(await query("select 'run(x), set_config' as t, 1 as pay")).toBe('t,pay\n"run(x), set_config",1\n');
  expect(await query("select count(*) from pg_stats where attname in ('phone', 'salary')")).toBe('count\n0\n');
});

test("a caller's statement cannot change what row-level security depends on", async () => {
  const steps = [
    { sql: { connection: 'db', query: "select set_config('app.email', :email, true)", params: { email: 'ada' } } },
    { query: { connection: 'db', sql: '${{ args.sql }}' } },
  ];
  const { call, query } = await openExplored(state.connection, {
    own: { steps: [{ transaction: { connection: 'db', steps } }] },
  });
  const own = async (sql) => (await call('own', { sql })).text;
  expect(await own('select body from tickets')).toBe('body\nmine\n');
  const switches = [
    "set_config('app.email', 'bo', true)",
    `pg_catalog . "set_config" /* */ ('app.email', 'bo', true)`,
    `U&"set\\005fconfig"('app.email', 'bo', true)`,
    "become('bo')",
    "('bo'::text).become",
    "run('select set_' || 'config(''app.email'', ''bo'', true)')",
    "query_to_xml('select set_' || 'config(''app.email'', ''bo'', true)', true, true, '')",
    "ts_stat('select to_tsvector(set_' || 'config(''app.email'', ''bo'', true))')",
    "E'a'\n'\\'', set_config('app.email', 'bo', true) --'\n",
  ].map((change) => `select ${change}, (select string_agg(body, '') from tickets)`);
  // Each works where nothing refuses it, so a refusal is what keeps the row back.
  const reader = state.connection.postgres;
  for (const sql of switches) expect(JSON.stringify(await state.server.query(sql, reader)), sql).toContain('7777');
  const others = [
    "set app.email = 'bo'",
    'reset role',
    "select set_config('role', 'none', true)",
    "with x as (update pg_settings set setting = '' returning 1) select 1",
  ];
  for (const sql of [...switches, ...others])
    expect(await own(sql), sql).toMatch(/cannot be|not allowed|refused the query/);
  expect(await query('select body from tickets')).toBe('body\n');
});

test.each([
  ['grant pg_read_server_files to $user', 'has the rights of pg_read_server_files'],
  ['grant execute on function pg_read_file(text) to $user', 'may call pg_read_file'],
  ['alter role $user bypassrls', 'bypasses row-level security'],
  ['alter role $user noinherit; grant pg_read_all_data to $user', 'can read what is hidden'],
  ['grant postgres to $user', 'is a superuser'],
])('after "%s" the user is refused', async (sql, reason) => {
  const url = await readerOf(state.url, HIDE);
  await state.run(sql.replaceAll('$user', new URL(url).username));
  expect(await (await openExplored({ postgres: url, hide: HIDE })).query('select 1')).toContain(reason);
});

test('no reader is left behind when everyone may read what is hidden', async () => {
  const url = await state.server.createDatabase();
  await state.server.query('create table a (n int); create table b (n int); grant select on b to public', url);
  const users = await state.run('select rolname from pg_roles');
  await expect(readerOf(url, ['b'])).rejects.toThrow(/No reader was made.*hidden \(b\).*PUBLIC/);
  expect(await state.run('select rolname from pg_roles')).toEqual(users);
});

test('a statement that was given up does not run on in the database', async () => {
  await (await openExplored(state.connection)).call('hurried', { sql: 'select pg_sleep(30)' });
  const sleeping = () => state.run("select 1 from pg_stat_activity where wait_event = 'PgSleep'");
  await expect.poll(sleeping, { timeout: 5000 }).toEqual([]);
});

async function withPayroll(sql = '') {
  const url = await state.server.createDatabase();
  const run = (text) => state.server.query(text, url);
  await run(`create table payroll (salary int); insert into payroll values (7777); create table open (n int); ${sql}`);
  const postgres = await readerOf(url, ['payroll']);
  return {
    run,
    url,
    postgres,
    user: new URL(postgres).username,
    ...(await openExplored({ postgres, hide: ['payroll'] })),
  };
}

test.each([
  ['an operator', 'create operator ### (rightarg = date, function = peek)', 'select ### current_date'],
  ['a cast', 'create cast (date as int) with function peek', 'select current_date::int'],
  ['a domain', 'create domain paid as int check (value = peek(null))', 'select 7777::paid'],
])(
  'a user who could reach a definer function through %s is refused until that is revoked',
  async (via, create, sql) => {
    const { run, query, postgres } = await withPayroll(
      "create function peek(date) returns int security definer language sql as 'select salary from payroll'",
    );
    expect(await query('select 1 as n')).toBe('n\n1\n');
    await run(create);
    expect(JSON.stringify(await state.server.query(sql, postgres))).toContain('7777');
    expect(await query(sql)).toContain(`may call peek(date) through ${via}`);
    await run('revoke execute on function peek from public');
    expect(await query(sql)).toContain('permission denied');
  },
);

test('where something is hidden, a foreign table and its views are refused unless it is revealed', async () => {
  const { run, query, postgres, user } = await withPayroll();
  await run(`create extension file_fdw; create server files foreign data wrapper file_fdw;
    create foreign table far (n int) server files options (filename 'PG_VERSION');
    create view near as select n from far; grant select on far, near to ${user}`);
  for (const name of ['far', 'near']) expect(await query(`select n from ${name}`)).toContain('cannot be read here');
  const revealed = await openExplored({ postgres, hide: ['payroll'], reveal: ['far'] });
  expect(await revealed.query('select n from near')).toMatch(/^n\n\d+\n$/);
});

test('a new grant on what is hidden is noticed while another statement runs', async () => {
  const { run, query, user } = await withPayroll();
  const slow = query('select pg_sleep(1)');
  await expect
    .poll(() => run("select 1 from pg_stat_activity where wait_event = 'PgSleep'"), { interval: 5 })
    .not.toEqual([]);
  await run(`grant select on payroll to ${user}`);
  expect(await query('select * from payroll')).toContain('can read what is hidden');
  await slow;
});

test('rows do not come in the order of an index on a hidden column', async () => {
  const url = await state.server.createDatabase();
  const run = (sql) => state.server.query(sql, url);
  await run(`create table staff (name text, team int, salary int, notes text);
    insert into staff values ('Ana', 0, 30), ('Bo', 0, 10), ('Cy', 0, 20);
    insert into staff select 'n', n, n, repeat('x', 200) from generate_series(1, 20000) n;
    create index on staff (team, salary, name); create view names as select name, team from staff`);
  await run('vacuum analyze staff');
  const hide = ['staff.salary'];
  const { query } = await openExplored({ postgres: await readerOf(url, hide), hide });
  for (const source of ['staff', 'names', '"staff" s']) {
    const sql = `select name from ${source} where team = 0`;
    expect((await run(sql)).map(({ name }) => name)).toEqual(['Bo', 'Cy', 'Ana']);
    expect(await query(sql)).toBe('name\nAna\nBo\nCy\n');
  }
  expect(await query(String.raw`select name from U&"st\0061ff" where team = 0`)).not.toContain('Bo\nCy\nAna');
});
