import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { RowCollector, RowsTooLarge } from '../sql/row-collector.ts';
import { RowStatement } from './row-statement.ts';

const database = new Sqlite(':memory:').exec(`
  create table t (id integer primary key, name text collate nocase, score real, anything);
  insert into t values (1, 'b', 2.5, x'00ff'), (2, 'A', 1e300, 9007199254740993), (3, '名"', null, '7'),
    (4, 'a', 3, 9e999), (5, null, -0.1, null);
  create view mixed as select score as n from t union all select 9007199254740993 union all select '5';
  create view sorted as select * from t order by score desc`);

function open(sql: string) {
  const statement = new RowStatement(database.prepare(sql));
  return (maxBytes = 10_000): string => {
    const collector = new RowCollector(maxBytes);
    statement.collect(sql.includes('?') ? [2n] : [], collector);
    return collector.finish().toString();
  };
}

test.each([
  'select * from t order by score desc',
  "select *, ';' from t where id > ? order by name, id desc limit 3 offset 1; -- the end",
  'select * from sorted',
  'select * from mixed',
  'select distinct name from t order by 1 desc',
  'select name, count(*), group_concat(id) from t group by name order by 2 desc, 1',
  'select a.id, b.id from t a left join t b on a.name = b.name order by b.score, a.id desc',
  'select id, rank() over (order by score desc), json_array(name) from t order by anything',
  'with recursive n(i) as (select 1 union all select i + 1 from n where i < 5) select * from n order by i desc',
  "values (cast(1 as real)), (9007199254740993), ('5')",
  'explain query plan select * from t',
  'pragma table_info(t)',
  `select ${Array.from({ length: 1100 }, (_, at) => at % 10).map((cell, at) => `${cell} c${at}`)}`,
])('a statement gives the same rows each time: %#', (sql) => {
  const run = open(sql);
  const first = run(100_000);
  expect(JSON.parse(first).length).toBeGreaterThan(0);
  expect([run(100_000), run(100_000)]).toEqual([first, first]);
});

test('rows stop at the limit each time, and the statement runs again afterwards', () => {
  const run = open('select a.* from t a, t b, t c');
  for (let round = 0; round < 3; round++) expect(() => run(2000)).toThrow(RowsTooLarge);
  expect(JSON.parse(run())).toHaveLength(125);
});
