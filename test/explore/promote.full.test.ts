import { afterAll, beforeAll, describe } from 'vitest';
import { startMariadb } from '../support/mariadb.ts';
import { startMysql } from '../support/mysql.ts';
import { startPostgres } from '../support/postgres.ts';
import { promotesEverywhere, SALES } from './every-promotion.ts';
import { readerOf } from './every-server.ts';

const TYPED = [
  "select id from sales where day >= DATE '2026-02-01' and day < timestamp '2026-02-02 10:00:00'",
  { day_from: '2026-02-01', day_to: '2026-02-02 10:00:00' },
];
const POSTGRES = [
  TYPED,
  [
    String.raw`select id from sales where city = E'O\'H\x61r\u0065' or city = $q$it's$q$`,
    { city: "O'Hare", city_2: "it's" },
  ],
  [
    "select id from sales where day + interval '40 days' < '2026-03-01'::date fetch first 3 rows only",
    { period: '40 days', day_to: '2026-03-01', limit: 3 },
  ],
  ['select ((array[7, 8])[:id])[1] from sales where id > 1.5 and id < 3', { min_id: 1.5, max_id: 3 }],
  [`select '{"a": 1}'::jsonb ->> 'a' as a`, { doc: '{"a": 1}' }, [{ literal: 1, name: 'doc' }]],
];
const MYSQL = [
  TYPED,
  [
    String.raw`select id from sales where city = 'O\'Hare' or city like "a\_""b\n"`,
    { city: "O'Hare", city_2: 'a\\_"b\n' },
  ],
  [
    "select amount from sales where day > date_sub('2026-04-01', interval 70 day) order by 1 limit 1, 2",
    { period: 70, offset: 1, limit: 2 },
  ],
];

describe.each([
  ['PostgreSQL', 'postgres', startPostgres, POSTGRES],
  ['MySQL', 'mysql', startMysql, MYSQL],
  ['MariaDB', 'mysql', startMariadb, MYSQL],
])('%s', (_product, key, start, statements) => {
  let server: Awaited<ReturnType<typeof start>>;
  let reader: string;
  beforeAll(async () => {
    server = await start();
    const url = await server.createDatabase();
    for (const sql of SALES) await server.query(sql, url);
    reader = await readerOf(url);
  }, 120_000);
  afterAll(() => server?.close());
  promotesEverywhere(() => ({ [key]: reader }), statements);
});
