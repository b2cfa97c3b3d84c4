import { expect, test } from 'vitest';
import { HIDE } from './every-database.ts';
import { exploresEveryServer, readerOf } from './every-server.ts';
import { openExplored } from './open-explored.ts';

export function exploresMysql(start) {
  const account = (user) => `'${user}'@'%'`;
  const state = exploresEveryServer('mysql', start, {
    setUp: [
      'create function pay() returns integer reads sql data return (select max(salary) from payroll)',
      'create view by_function as select pay() as amount',
      'create view by_join as select o.id, c.phone as p from orders o, customer c',
      'create view by_subquery as select (select max(c.phone) from customer c) as p',
      "create table kinds (id bigint unsigned primary key, price decimal(6, 2) comment '单价', mood enum('up', 'down'), raw blob, doc json, at datetime, flag bit(3)) comment '商品'",
      `insert into kinds values (18446744073709551615, 1.50, 'up', x'00ff', '{"a": 1}', '2026-01-02 03:04:05', b'101')`,
    ],
    reaching: [
      'select pay()',
      'select id from customer force index (by_phone)',
      "select id from customer join (select '555-7777' as phone) g using /* */ (`PHONE`)",
      "select id from customer natural/**/join (select '555-7777' as phone) g",
      "select id from customer join (select 'h7777' as password_hash, 1 as id) g using (id, password_hash)",
      'select * from by_function',
      'select * from by_join',
      'select * from by_subquery',
      'table customer',
      'select /*!phone,*/ id from customer',
      'select authentication_string from mysql.user',
      'select info from information_schema.processlist',
      'show processlist',
    ],
    writes: [
      "select 1 into outfile 'never-written'",
      "select get_lock('x', 0)",
      'select * from orders lock in share mode',
      'select @tenant := 2',
      'select /*+ SET_VAR(sql_select_limit = 999999) */ 1',
      'handler orders open',
    ],
    slow: ['select sleep(20)'],
    hugeCell: "repeat('x', 15000000)",
    listUsers: 'select user from mysql.user',
    account,
  });

  test("values are the database's own text, and comments and labels are described", async () => {
    const { query, describe } = await openExplored(state.connection);
    expect((await query('select * from kinds')).split('\n')[1]).toBe(
      '18446744073709551615,1.50,up,\\x00ff,"{""a"": 1}",2026-01-02 03:04:05,5',
    );
    expect(await describe({ search: '商品的单价' })).toMatch(
      /kinds \(.*商品\): .*price decimal\(6,2\) \(单价\), mood enum\('up','down'\)/,
    );
  });

  test.each([
    ['file on *.*', 'has FILE on the whole server'],
    ['execute on function pay', 'may call stored functions'],
  ])('a user with %s is refused', async (right, reason) => {
    const url = await readerOf(state.url, HIDE);
    await state.run(`grant ${right} to ${account(new URL(url).username)}`);
    expect(await (await openExplored({ mysql: url, hide: HIDE })).query('select 1')).toContain(reason);
  });

  test('rights that come through a role count', async () => {
    const url = await readerOf(state.url, HIDE);
    const user = account(new URL(url).username);
    const [{ version }] = await state.run('select version() as version');
    for (const sql of ['create role clerk', 'grant select on payroll to clerk', `grant clerk to ${user}`])
      await state.run(sql);
    await state.run(`set default role clerk ${version.includes('MariaDB') ? 'for' : 'to'} ${user}`);
    expect(await (await openExplored({ mysql: url, hide: HIDE })).query('select * from payroll')).toContain(
      'can read what is hidden',
    );
  });
}
