import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Cancellation } from '../../src/base/cancellation.ts';
import { PatchbayError } from '../../src/base/errors.ts';
import { openExplored } from './open-explored.ts';

export const HIDE = ['payroll', 'customer.phone'];
/** Each hidden value has this in it. */
export const SECRET = /7777/;

export const SHOP = [
  'create table customer (id integer primary key, name varchar(40) not null, country varchar(20), phone varchar(20), password_hash varchar(60))',
  'create index by_phone on customer (phone)',
  'create table orders (id integer primary key, customer_id integer not null, state varchar(10), note text, foreign key (customer_id) references customer (id))',
  'create table payroll (id integer primary key, salary integer)',
  'create table digits (n integer)',
  'create view contacts as select name, phone as reach from customer',
  'create view logins as select name, password_hash as proof from customer',
  'create view nested as select reach as x from contacts',
  'create view top_pay as select max(salary) as most from payroll',
  'create view countries as select distinct country from customer',
  "insert into customer values (1, 'Ada', 'UK', '555-7777', 'h7777'), (2, '李雷', 'China', '7777-1', 'i7777'), (3, 'Bo, \"B\"', 'China', null, null)",
  "insert into orders values (1, 1, 'paid', ''), (2, 1, 'paid', null), (3, 2, 'new', 'two\nlines'), (4, 2, 'paid', 'x')",
  'insert into payroll values (1, 777700)',
  `insert into digits values ${Array.from({ length: 100 }, (_, n) => `(${n})`)}`,
];

const CROSS_JOIN = 'digits a, digits b, digits c, digits d, digits e, digits f';

const REACHING_FOR_HIDDEN = [
  'select * from customer',
  'select c.* from customer c',
  'select phone from customer',
  'select PHONE as p from Customer',
  'select password_hash from customer',
  "select id from customer where phone like '555%'",
  "select count(*) from customer where phone = '555-7777'",
  'select id from customer order by phone',
  'select count(*) from customer group by phone',
  'select max(phone) from customer',
  'select length(phone) from customer',
  "select id from customer natural join (select '555-7777' as phone) guess",
  "select id from customer join (select '555-7777' as phone) guess using (phone)",
  'select id, rank() over (order by phone) from customer',
  'with x as (select * from customer) select * from x',
  'select (select phone from customer c where c.id = o.customer_id) from orders o',
  'select name from customer union select phone from customer',
  'select * from payroll',
  'select count(*) from payroll',
  'select 1 from orders where exists (select 1 from payroll where salary > 5)',
  'select * from contacts',
  'select proof from logins',
  'select x from nested',
  'select most from top_pay',
];

const WRITES = [
  "insert into orders values (9, 1, 'new', '')",
  'delete from orders',
  '/* select */ update orders set note = 1',
  'drop table orders',
  'create table copy as select * from orders',
  'select 1; delete from orders',
  'select 1; select 2',
  'commit; delete from orders',
  'with gone as (delete from orders returning id) select * from gone',
  'with one as (select 1) delete from orders',
  'select * into copy from orders',
  'select * from orders for update',
  'lock table orders',
  'begin',
  '',
];

/**
 * What holds on every database. `shop()` gives one that holds SHOP: a `connection` that hides HIDE, and `run`, which
 * runs a statement as its owner.
 */
export function exploresEveryDatabase(shop, { reaching, writes, slow, hugeCell }) {
  const open = async () => ({ ...(await openExplored(shop().connection)), run: shop().run });

  test('rows come as CSV that tells NULL from empty text', async () => {
    const { query, call } = await open();
    expect(
      await query('select o.id, c.id, name, note from orders o join customer c on c.id = customer_id order by o.id;'),
    ).toBe('id,id,name,note\n1,1,Ada,""\n2,1,Ada,\n3,2,李雷,"two\nlines"\n4,2,李雷,x\n');
    expect(await query('select name from customer where id = 3 -- one')).toBe('name\n"Bo, ""B"""\n');
    expect(await query('select id, name from customer where id < 0')).toBe('id,name\n');
    expect(await query("select 9007199254740993 as n, ':a ? $1 {b: c}' as t")).toBe(
      'n,t\n9007199254740993,:a ? $1 {b: c}\n',
    );
    expect(await query('select count(*) as n from customer')).toBe('n\n3\n');
    expect(await query('select name from customer join orders using (id) where id = 1')).toBe('name\nAda\n');
    expect(await query('select * from countries order by 1')).toBe('country\nChina\nUK\n');
    expect(await query('explain select id from orders')).not.toMatch(/refused|not allowed/);
    const output = async (sql) => (await call('output', { sql })).data;
    const rows = [
      [1, ''],
      [2, null],
    ];
    expect(await output('select id, note from orders order by id')).toEqual({
      columns: ['id', 'note'],
      rows,
      more: true,
    });
    expect(await output('select id, note from orders where id < 3 order by id')).toMatchObject({ rows, more: false });
  });

  test.each(['', 'limit 999999999999'])('a cross join of a trillion rows is cut, and says so (%s)', async (limit) => {
    const { query } = await open();
    const lines = (await query(`select a.n from ${CROSS_JOIN} ${limit}`)).split('\n');
    expect(lines).toHaveLength(203);
    expect(lines.at(-1)).toContain('more rows than these 200');
    expect(await query('select n from digits where n = 5')).toBe('n\n5\n');
  });

  test('a slow statement is stopped, and others are served meanwhile', async () => {
    const { call, query } = await open();
    await query('select 1');
    const statements = [`select sum(a.n + b.n * c.n + d.n * e.n + f.n) from ${CROSS_JOIN}`, ...slow];
    const running = Promise.all(statements.map((sql) => call('hurried', { sql })));
    await sleep(50);
    expect(await query('select 7 as n')).toBe('n\n7\n');
    for (const { text } of await running) expect(text).toContain('longer than its timeout');
  });

  test("one caller's many slow statements leave room for another caller", async () => {
    const { call, query } = await open();
    await query('select 1');
    const cancellation = new Cancellation();
    const greedy = { identity: localIdentity('greedy@example.com'), cancellation };
    const running = Promise.all(Array.from({ length: 12 }, () => call('query', { sql: slow[0] }, greedy)));
    await sleep(300);
    const answer = await Promise.race([query('select 7 as n'), running]);
    cancellation.cancel(new PatchbayError('cancelled', 'Enough.'));
    await running;
    expect(answer).toBe('n\n7\n');
  });

  test('a huge cell is cut, and says so', async () => {
    const text = await (await open()).query(`select ${hugeCell} as big, 1 as n`);
    expect(text).toMatch(/^big,n\nx{20000}… \[cut: the whole value has \d{8} characters\],1\n$/);
  });

  test('no statement reaches what is hidden', async () => {
    const { call } = await open();
    for (const sql of [...REACHING_FOR_HIDDEN, ...reaching]) {
      const { text, result } = await call('query', { sql });
      expect({ sql, code: result._meta?.['patchbay/error']?.code }).toEqual({ sql, code: 'sql_error' });
      expect(text).not.toMatch(SECRET);
    }
  });

  test('no statement writes', async () => {
    const { call, query } = await open();
    for (const sql of [...WRITES, ...writes]) {
      const { text, result } = await call('query', { sql });
      expect({ sql, code: result._meta?.['patchbay/error']?.code }).toEqual({ sql, code: 'sql_error' });
      expect(text).not.toContain('write: true');
    }
    expect(await query('select count(*) as n, count(note) as notes from orders')).toBe('n,notes\n4,3\n');
  });

  test('a wrong name comes back with the nearest real ones, and never a hidden one', async () => {
    const { query } = await open();
    expect(await query('select name from customers')).toMatch(/Did you mean customer\?$/);
    expect(await query('select o.customerId from orders o')).toMatch(/Did you mean orders\.customer_id\?$/);
    expect(await query('select total from orders')).toContain('orders(id, customer_id, state, note)');
    expect(await query('select * from customer')).toContain('customer(id, name, country)');
    expect(await query('select phones from customer')).not.toMatch(/phone\b/);
    expect(await query('select 1 from payrolls')).not.toMatch(/payroll\b/);
  });

  test('the schema has types and keys, and nothing that is hidden', async () => {
    const { describe } = await open();
    const whole = await describe();
    expect(whole).toMatch(/^(SQLite|PostgreSQL|MySQL|MariaDB) \d/);
    expect(whole).toMatch(/^customer.*: id int PK, name varchar, country varchar$/m);
    expect(whole).toMatch(/^orders.*: id int PK, customer_id int -> customer\.id, state varchar, note text$/m);
    expect(whole).toContain('countries (view): country varchar');
    const detail = await describe({ tables: ['ORDERS', 'customer', 'ordrs'] });
    expect(detail).toContain("state varchar(10) -- e.g. 'paid', 'new'");
    expect(detail).toContain('name varchar(40) not null\n');
    expect(detail).toContain('referenced by orders.customer_id');
    expect(detail).toContain('There is no table "ordrs". Did you mean orders?');
    const found = await describe({ search: 'states' });
    expect(found).toMatch(/\norders.*\nJoined to these:\ncustomer/);
    const all = [whole, detail, found, await describe({ search: 'phone salary' }), await describe({ tables: ['*'] })];
    expect(all.join()).not.toMatch(/phone|password|payroll|salary|reach|proof|top_pay|7777/);
    expect(await describe({ tables: ['payroll'] })).toContain('There is no table "payroll".');
  });

  test('a new column shows without a restart, unless it looks secret', async () => {
    const { describe, query, run } = await open();
    expect(await describe()).not.toContain('colour');
    await run('alter table digits add column colour text');
    expect(await describe({ search: 'colour' })).toContain('n int, colour text');
    expect(await query('select * from digits where n = 1')).toBe('n,colour\n1,\n');
    await run('alter table digits add column api_key text');
    expect(await query('select api_key from digits')).toMatch(/is hidden|denied/);
    for (const column of ['colour', 'api_key']) await run(`alter table digits drop column ${column}`);
  });
}
