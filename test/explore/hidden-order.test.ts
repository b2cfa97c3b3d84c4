import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { makeWorkspace } from '../support/workspace.ts';
import { openExplored } from './open-explored.ts';

const ROWS = "(1, 'Ana', 'x', 30, ''), (2, 'Bo', 'x', 10, ''), (3, 'Cy', 'x', 20, '')";
const COLUMNS = 'id integer primary key, name text, team text, salary int, notes text';

async function open() {
  const sqlite = join(makeWorkspace(), 'hr.db');
  const database = new Database(sqlite).exec(`
    create table staff (${COLUMNS}); insert into staff values ${ROWS};
    create index by_pay on staff (salary, name); create index by_team on staff (team, salary * 2);
    create table "Old staff" (${COLUMNS}, unique (salary, name)) without rowid; insert into "Old staff" values ${ROWS};
    create view names (who) as select name from staff; create view people as select who from names`);
  return { database, ...(await openExplored({ sqlite, hide: ['*.salary'] })) };
}

test('rows do not come in the order of an index on a hidden column', async () => {
  const { database, query } = await open();
  for (const sql of [
    'select name from staff',
    'select s.name from main."STAFF" as s',
    'select name from (staff) limit 3;',
    "select name from staff s where team = 'x'",
    'select name from "Old staff"',
    'select s.name from (select 1) one, staff s',
    'select name from (select 1) cross join[staff]',
    'with all_of as (select name from staff) select * from all_of',
    'select names.who from names',
    'select p.who from people p',
  ]) {
    expect(database.prepare(sql).pluck().all(), sql).toEqual(['Bo', 'Cy', 'Ana']);
    expect(await query(sql), sql).toMatch(/^(name|who)\nAna\nBo\nCy\n$/);
  }
  const gathered = '(select group_concat(name) from staff)';
  expect(await query(`select ${gathered}`)).toBe(`${gathered}\n"Ana,Bo,Cy"\n`);
  expect(await query('select count(*) as n from staff')).toBe('n\n3\n');
  expect(await query('with x as (select who from names) select * from x')).toContain('Select from that table itself');
  database.close();
});
