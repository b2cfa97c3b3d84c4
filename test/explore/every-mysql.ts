import { beforeAll, describe, expect, test } from 'vitest';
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
    const { query, describe: describeTables } = await openExplored(state.connection);
    expect((await query('select * from kinds')).split('\n')[1]).toBe(
      '18446744073709551615,1.50,up,\\x00ff,"{""a"": 1}",2026-01-02 03:04:05,5',
    );
    expect(await describeTables({ search: '商品的单价' })).toMatch(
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

  describe('with an index on a hidden column', () => {
    const hide = ['staff.salary'];
    const BY_ID = 'name\nAna\nBo\nCy\n';
    const connection = { mysql: '', hide };
    let ownerUrl = '';
    const run = (sql) => state.server.query(sql, ownerUrl);
    beforeAll(async () => {
      ownerUrl = await state.server.createDatabase();
      for (const sql of [
        `create table staff (id int primary key, name varchar(20), team int, salary int, notes text,
          key by_pay (team, salary), key pay (salary), key by_name (name), fulltext words (notes))`,
        "insert into staff values (1, 'Ana', 0, 30, 'violin'), (2, 'Bo', 0, 10, ''), (3, 'Cy', 0, 20, '')",
        `insert into staff with recursive n (i) as (select 4 union all select i + 1 from n where i < 900)
          select i, concat('n', i), i, 1000 - i, '' from n`,
        'analyze table staff',
        'create table teams (team int primary key, staff date)',
        "insert into teams values (0, '2026-01-02')",
        'create view names as select name, team from staff',
        'create view renamed (name, unit) as select n.name, n.team from names n',
        'create view sorted as select name from staff where team = 0 order by name desc',
        String.raw`create view marked as select concat(name, '''s \\ 名?') as mark from staff where id = 1`,
        "create view smiling as select concat(name, '😀') as mark from staff where id = 1",
        'create view joined as with t as (select team from teams) select name from staff join t using (team)',
        'create view own as select name from staff where name = current_user()',
      ])
        await run(sql);
      connection.mysql = await readerOf(ownerUrl, hide);
    });

    test('rows do not come in its order', async () => {
      const { query } = await openExplored(connection);
      const database = new URL(connection.mysql).pathname.slice(1);
      for (const sql of [
        'select name from staff where team = 0',
        'select name from`staff`as s/* , */where team = 0 -- x',
        `select ${database}.staff.name from ${database} . staff where team = 0`,
        `select ${database}.names.name from ${database}.names where team = 0`,
        'select name from teams t, (staff teams) where teams.team = 0',
        'select name from teams join (select 1) one on teams.team = 0e0join staff on staff.team = 0',
        'select name from { oj staff left join teams on true } where staff.team = 0',
        'select name from teams t join teams $where on @where is null, staff where staff.team = 0',
        'with t as (select name from staff where team = 0) select * from t',
        'select name from names where team = 0',
        'select r.name from renamed r where unit = 0',
        'select * from joined',
        'with teams as (select 5 as team) select * from joined',
      ]) {
        expect(
          (await run(sql)).map(({ name }) => name),
          sql,
        ).toEqual(['Bo', 'Cy', 'Ana']);
        expect(await query(sql), sql).toBe(BY_ID);
      }
      expect(await run('select id from staff limit 3')).not.toEqual([{ id: 1 }, { id: 2 }, { id: 3 }]);
      expect(await query('select id from staff limit 3')).toBe('id\n1\n2\n3\n');
      expect(await query('table joined')).not.toContain('Bo\nCy\nAna');
    });

    test('statements give what they did, by the other indexes', async () => {
      const { query, call } = await openExplored(connection);
      for (const sql of [
        'select (select count(*) from staff), (select max(team) from names)',
        'select extract(year from staff), team, staff is null as unset from teams order by team, staff',
        "select name from staff where match (notes) against ('violin')",
        "select name, 'from staff' from staff where id = 1 union select name, team from names where team = 4",
        'select name, rank() over w as place from staff where id < 3 window w as (order by name)',
        'select * from sorted limit 2',
        'select * from marked',
        'select * from smiling',
      ]) {
        const rows = await run(sql);
        const { data, text } = await call('output', { sql });
        expect(data, text).toMatchObject({ columns: Object.keys(rows[0]), rows: rows.map(Object.values) });
      }
      expect(await query("explain select team from names where name = 'Bo'")).toContain('by_name');
      expect(await query('show columns from staff')).toContain('team,int');
    });

    test('nor where the server reads quotes in another way', async () => {
      const [{ mode }] = await run('select @@global.sql_mode as mode');
      await run("set global sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'");
      try {
        const { query } = await openExplored(connection);
        for (const source of ['"staff"', '"names"'])
          expect(await query(`select trim('\\' from name) as name from ${source} where team = 0 -- '`)).toBe(BY_ID);
      } finally {
        await run(`set global sql_mode = '${mode}'`);
      }
    });

    test('a statement that cannot be kept off it is refused', async () => {
      const { query } = await openExplored(connection);
      expect(await query('with staff as (select name from staff) select * from staff')).toContain('another name');
      expect(await query('select /*+ index(n by_pay) */ name from renamed')).toContain('Leave them out');
      expect(await query('select 1 from teams use index for order by (primary), names')).toContain('Leave them out');
      expect(await query('select * from own')).toMatch(/"own".*Select from its tables/);
    });
  });
}
