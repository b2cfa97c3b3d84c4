import { join } from 'node:path';
import Database from 'better-sqlite3';
import { startMariadb, startPostgres } from './database-servers.mjs';
import { scratchFolder } from './processes.mjs';

export const ROWS = 100_000;
export const WIDE = { rows: 5000, columns: 60 };

const wideColumns = Array.from({ length: WIDE.columns - 2 }, (_, at) =>
  at % 2
    ? { name: `amount_${at}`, type: 'integer', value: `id * ${at}` }
    : { name: `text_${at}`, type: 'text', value: `'Text of column ${at}'` },
);

/** The same in all three databases, made from a table `ids`. Each row holds the word `w<id>x`. */
const TABLES = `
  create table items (id integer primary key, name text not null);
  insert into items select id, 'w' || id || 'x' from ids;
  create table orders (
    id integer primary key, reference text, customer text, status text, total decimal(10, 2), placed date, note text);
  insert into orders select id, 'w' || id || 'x', 'customer' || (id % 977) || '@example.com',
    case id % 3 when 0 then 'paid' when 1 then 'shipped' else 'open' end, (id % 50000) / 100.0,
    date('2026-03-14'), case when id % 5 > 0 then 'Leave it at door ' || (id % 40) || ', please.' end from ids;
  create table reviews (id integer primary key, reference text, author text, body text);
  insert into reviews select id, 'w' || id || 'x', '顾客' || (id % 977),
    '包装完好，第二天就送到了。用了' || (id % 30) || '天，"做工"比预想的好，会再来买。' from ids;
  create table wide (id integer primary key, reference text, ${wideColumns.map(({ name, type }) => `${name} ${type}`)});
  insert into wide select id, 'w' || id || 'x', ${wideColumns.map(({ value }) => value)} from ids where id <= ${WIDE.rows};
  drop table ids`;

/** Gives the path of a SQLite file with the tables. */
export function createDatabase() {
  const path = join(scratchFolder(), 'items.db');
  const database = new Database(path);
  database.exec(`create table ids as
    with recursive n (id) as (select 1 union all select id + 1 from n where id < ${ROWS}) select id from n; ${TABLES}`);
  database.close();
  return path;
}

const SERVERS = {
  postgres: [startPostgres, `create table ids as select generate_series(1, ${ROWS}) as id; ${TABLES}; analyze`],
  mysql: [
    startMariadb,
    `set sql_mode = 'pipes_as_concat'; create table ids as select seq as id from seq_1_to_${ROWS}; ${TABLES}`,
  ],
};

/** Starts a database server with the tables. */
export async function startDatabase(kind) {
  const [start, fill] = SERVERS[kind];
  const server = await start();
  await server.query(fill);
  return server;
}
