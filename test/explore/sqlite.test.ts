import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { countTokens } from 'gpt-tokenizer';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { importDatabase } from '../../src/authoring/importers/database/import-database.ts';
import { openWorkspace } from '../support/workspace.ts';
import { exploresEveryDatabase, HIDE, SHOP } from './every-database.ts';
import { openExplored } from './open-explored.ts';

const folder = mkdtempSync(join(tmpdir(), 'patchbay-explore-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

let files = 0;
function makeFile(sql) {
  const path = join(folder, `${++files}.db`);
  new Database(path).exec(`begin; ${sql}; commit`).close();
  return path;
}

const path = makeFile(`${SHOP.join(';')};
  create virtual table lookup using fts5(phone, content=customer, content_rowid=id);
  create virtual table terms using fts5vocab(lookup, row);
  insert into lookup (lookup) values ('rebuild');
  analyze`);
const shop = { connection: { sqlite: path, hide: HIDE }, run: (sql) => new Database(path).exec(sql).close() };

test('a record stores the rows once, and reads back with them and their CSV', async () => {
  const steps = [{ query: { connection: 'db', sql: '${{ args.sql }}', maxRows: 60 } }];
  const server = { connections: { db: { sqlite: path } }, tools: { query: { input: { type: 'object' }, steps } } };
  const { call, runtime } = await openWorkspace({ 'servers/shop.yaml': JSON.stringify(server) });
  const { text, record } = await call('shop/query', {
    sql: `select n, 'door' || n, 'a "b", $& 中', null, '' from digits`,
  });
  expect(text).toMatch(/\n59,door59,"a ""b"", \$& 中",,""\n\n\[Cut: .* these 60\./);
  expect(record.result.content[0].text).toBe(text);
  expect(record.steps[0].output.rows[59]).toEqual([59, 'door59', 'a "b", $& 中', null, '']);
  const { body } = await runtime.store.backend.db.selectFrom('runs').select('body').executeTakeFirstOrThrow();
  expect(body.match(/door59/g)).toHaveLength(1);
  expect((await runtime.store.runs.list({ search: '59,door59' })).runs).toHaveLength(1);
});

exploresEveryDatabase(() => shop, {
  reaching: [
    'select phone from main.customer',
    'select [phone] from "customer"',
    "select c.'phone' from 'customer' c",
    'select id from customer indexed by by_phone',
    'select value from customer, json_each(json_array(phone))',
    'select 1 where (1, 777700) in payroll',
    'explain select phone from customer',
    'select sample from sqlite_stat4',
    'select * from dbstat',
    'select sql from sqlite_master',
    "select * from pragma_table_info('payroll')",
    "select rowid from lookup('555')",
    'select * from lookup_data',
    'select term from terms',
  ],
  writes: [
    `attach '${join(folder, 'other.db')}' as other`,
    `vacuum into '${join(folder, 'copy.db')}'`,
    'pragma query_only = 0',
    'explain pragma query_only = 0',
  ],
  slow: ['with recursive r(n) as (select 1 union all select n + 1 from r) select max(n) from r'],
  hugeCell: "printf('%.*c', 50000000, 'x')",
});

test('a hidden key, generated column or column of a view cannot be reached by another name', async () => {
  const sqlite = makeFile(`
    create table people (ssn integer primary key, name text, tail as (ssn % 100), shout as (upper(name)));
    create table notes (id integer primary key, body text, author text);
    create view signed as select body, author from notes -- all of them
    ;
    insert into people values (7777, 'ada'); insert into notes values (1, 'hi', 'ada')`);
  const { query, describe } = await openExplored({ sqlite, hide: ['signed.author'] });
  for (const sql of [
    'select rowid from people',
    'select name from people where oid > 5',
    'select tail from people',
    'select * from signed',
  ])
    expect(await query(sql)).toContain('refused the query');
  expect(await query('select shout, body from people, signed')).toBe('shout,body\nADA,hi\n');
  expect(await describe()).toMatch(/people \(1 row\): name text, shout\nsigned \(view\): body text$/);
});

test('"reveal" lets a secret-looking column in, and a misspelt "hide" stops both steps', async () => {
  const revealed = await openExplored({ sqlite: path, reveal: ['customer.password_hash'] });
  expect(await revealed.query('select password_hash from customer where id = 1')).toBe('password_hash\nh7777\n');
  expect(await revealed.query("select rowid from lookup('555')")).toBe('rowid\n1\n');
  const misspelt = await openExplored({ sqlite: path, hide: ['payrol'] });
  for (const text of [await misspelt.query('select * from payroll'), await misspelt.describe()])
    expect(text).toContain('"payrol" in "hide" matches nothing. Did you mean "payroll"?');
});

test('comments and the labels of a check are read from the definition, and searched in Chinese', async () => {
  const { describe } = await openExplored({
    sqlite: makeFile(`
      create table t1 ( -- 客户订单明细
        id integer primary key, -- the key
        "order" text check ("order" in ('new', 'it''s')), -- 发货状态
        amt real -- in euros
      );
      create table t2 (id integer primary key, t1 references T1)`),
  });
  const line = `t1 (0 rows; 客户订单明细): id int PK (the key), "order" text('new','it''s') (发货状态), amt real (in euros)`;
  for (const search of ['订单', '发货', 'euro'])
    expect((await describe({ search })).split('\n').slice(1)).toEqual([
      line,
      'Joined to these:',
      't2 (0 rows): id int PK, t1 -> t1.id',
    ]);
});

test('2,000 tables are described within 8,000 tokens, and each can be found', async () => {
  const nameOf = (n) =>
    `${['sales', 'stock', '库存'][n % 3]}_${createHash('md5').update(String(n)).digest('hex').slice(0, 8)}`;
  const tables = Array.from(
    { length: 2000 },
    (_, n) => `create table ${nameOf(n)} (id integer primary key, ${n === 1234 ? 'warranty_days' : 'n'} int)`,
  );
  const { describe } = await openExplored({ sqlite: makeFile(tables.join(';')) });
  const overview = await describe();
  expect(overview).toContain('2000 tables and views');
  expect(countTokens(overview)).toBeLessThan(8000);
  expect((await describe({ search: 'warranties' })).split('\n')[1]).toContain(nameOf(1234));
  expect(countTokens(await describe({ search: 'sales', tables: ['*'] }))).toBeLessThan(8000);
});

test('an import names what it hides, and refuses a name or an option that would do nothing', async () => {
  const importing = (options) =>
    importDatabase({ source: path, id: 'shop', workspaceDir: folder, explore: true, ...options });
  const { notes, servers } = await importing({ hide: HIDE });
  expect(notes[0]).toMatch(/customer\.phone, customer\.password_hash.*payroll/);
  expect(Object.keys(parse(servers[0].source).tools)).toEqual(['describe_schema', 'run_query']);
  await expect(importing({ hide: ['customer.fone'] })).rejects.toThrow('Did you mean "customer.phone"?');
  await expect(importing({ hide: ['salary'] })).rejects.toThrow('"payroll.salary"');
  await expect(importing({ write: true })).rejects.toThrow('neither --write nor --table');
  await expect(importing({ explore: false, hide: HIDE })).rejects.toThrow('Add --explore');
});

test("a sensitive column of a caller's query is masked in the record, and not for the caller", async () => {
  const sqlite = makeFile(`create table staff (name, salary);
    insert into staff values ('Ana', 81234), ('Bo', 'about "ninety", net'), ('Cy', 9007199254740993)`);
  const tool = { sensitive: ['salary'], steps: [{ query: { connection: 'db', sql: 'select * from staff' } }] };
  const server = JSON.stringify({ connections: { db: { sqlite } }, tools: { staff: tool } });
  const { call, runtime } = await openWorkspace({ 'servers/hr.yaml': server });
  const { text, runId } = await call('hr/staff');
  expect(text).toBe('name,salary\nAna,81234\nBo,"about ""ninety"", net"\nCy,9007199254740993\n');
  const { result, steps } = await runtime.store.runs.get(runId);
  expect(result.content[0].text).toBe('name,salary\nAna,[sensitive]\nBo,"[sensitive]"\nCy,[sensitive]\n');
  expect(steps[0].output.rows).toEqual(['Ana', 'Bo', 'Cy'].map((name) => [name, '[sensitive]']));
});
