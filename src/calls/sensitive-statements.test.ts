import { expect, test } from 'vitest';
import { useInStatement } from './sensitive-statements.ts';

const renames = (sql) => useInStatement(sql, new Set(['salary'])).renames;

test.each([
  'select s from staff s',
  'select staff::text as row from hr.staff',
  "select concat('', s) from teams t join staff as s using (id)",
  'select b from staff s(a, b)',
  'select 1, 2 union table staff',
])('a field that is never named may still be renamed by: %s', (sql) => expect(renames(sql)).toBe(true));

test.each([
  'select * from staff',
  'select s.name, count(*) from staff s join teams on (teams.id = s.team) where (s.id > 1) group by 1',
  'select name from staff union select name from teams',
  'with t as (select * from staff) select * from t',
])('but not by: %s', (sql) => expect(renames(sql)).toBe(false));
