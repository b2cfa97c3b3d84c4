import { readFileSync } from 'node:fs';
import { benchFile } from './processes.mjs';
import { ROWS, WIDE } from './tables.mjs';

// A workload says what call number `id` sends, what its answer must hold, and the multiple of each peer's rate to
// reach. With `database`, it runs on that server in place of SQLite.

const word = (id) => `w${id}x`;
const spread = (id, among) => ((id * 7919) % among) + 1;

const echo = { tool: 'echo', args: (id) => `{"text":"${word(id)}"}`, expected: word };
const hosted = { ...echo, hosted: true };

/** The upstream puts the word at both ends of its reply. */
const report = (kb) => ({
  tool: 'report',
  args: (id) => `{"topic":"${word(id)}","kb":${kb}}`,
  expected: (id) => [`first ${word(id)}`, `last ${word(id)}`],
});

function rows(tool, count, among = ROWS) {
  const first = (id) => spread(id, among - count);
  return {
    tool,
    args: (id) => `{"first":${first(id)},"last":${first(id) + count - 1}}`,
    expected: (id) => [word(first(id)), word(first(id) + count - 1)],
  };
}

const oneRow = (tool) => ({
  tool,
  args: (id) => `{"id":${spread(id, ROWS)}}`,
  expected: (id) => word(spread(id, ROWS)),
});

const mixed = { turns: [report(2), report(4), oneRow('order'), rows('orders', 20)] };

/** Desktop clients on 16 keys. */
export const HEADLINE = {
  mixed: {
    title: 'Four tools in turn: 2 KB and 4 KB from an API, 1 and 20 rows from SQLite',
    ...mixed,
    targets: { Toolbox: 2 },
  },
  single: {
    title: 'The same on one connection, one call at a time',
    ...mixed,
    connections: 1,
    targets: { Toolbox: 1 },
  },
  large: { title: 'A 100 KB JSON reply, passed on', ...report(100), targets: { Toolbox: 1.2 } },
  'sqlite-rows': { title: '500 rows of 7 columns from SQLite', ...rows('orders', 500), targets: { Toolbox: 3 } },
  'postgres-row': {
    title: 'One row from PostgreSQL',
    ...oneRow('order'),
    database: 'postgres',
    targets: { Toolbox: 1 },
  },
  'postgres-rows': {
    title: '500 rows from PostgreSQL',
    ...rows('orders', 500),
    database: 'postgres',
    targets: { Toolbox: 2.5 },
  },
  hosted: { title: 'Echo on a hosted stdio server', ...hosted, targets: { 'mcp-proxy': 4 } },
  code: {
    title: 'A 20 KB reply, filtered by a `code` step',
    ...report(20),
    tool: 'in_stock',
    targets: { 'SDK 2.6': 1 },
  },
};

const INFORMS = { Toolbox: undefined };

/** As the headline, on sizes and shapes that have no target. */
export const SHAPES = {
  'sqlite-row': { title: 'One row from SQLite', ...oneRow('order'), targets: INFORMS },
  'sqlite-20': { title: '20 rows from SQLite', ...rows('orders', 20), targets: INFORMS },
  'sqlite-chinese': { title: '200 rows of Chinese text from SQLite', ...rows('reviews', 200), targets: INFORMS },
  'sqlite-wide': { title: '50 rows of 60 columns from SQLite', ...rows('wide', 50, WIDE.rows), targets: INFORMS },
  'postgres-chinese': {
    title: '200 rows of Chinese text from PostgreSQL',
    ...rows('reviews', 200),
    database: 'postgres',
    targets: INFORMS,
  },
  'postgres-wide': {
    title: '50 rows of 60 columns from PostgreSQL',
    ...rows('wide', 50, WIDE.rows),
    database: 'postgres',
    targets: INFORMS,
  },
  'mysql-row': { title: 'One row from MariaDB', ...oneRow('order'), database: 'mysql', targets: INFORMS },
  'mysql-rows': { title: '500 rows from MariaDB', ...rows('orders', 500), database: 'mysql', targets: INFORMS },
};

/** The smallest calls, on one key, from a client that declares nothing. */
export const WORKLOADS = {
  echo: { title: 'echo: returns its argument', ...echo, targets: { 'mcp-lite': 1.4, 'SDK 2.6': 10 } },
  http: {
    title: 'http: one GET, put into a sentence',
    tool: 'http',
    args: (id) => `{"city":"${word(id)}"}`,
    expected: word,
    targets: { Toolbox: 2 },
  },
  sql: { title: 'sql: one lookup in a SQLite file', ...oneRow('sql'), targets: { Toolbox: 2 } },
};

export const serverFile = (name) => readFileSync(benchFile(`servers/${name}.yaml`), 'utf8');

const hostedFile = () =>
  JSON.stringify({ service: { command: process.execPath, args: [benchFile('peers/stdio-echo.mjs')] } });

export function serverFileFor({ hosted, database = 'sqlite' }) {
  return hosted ? hostedFile() : serverFile('workloads').replace('sqlite:', `${database}:`);
}
