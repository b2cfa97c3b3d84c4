import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { benchFile, scratchFolder } from './processes.mjs';

const ROWS = 100_000;
const word = (id) => `w${id}x`;
const row = (id) => ((id * 7919) % ROWS) + 1;
const text = { args: (id) => `{"text":"${word(id)}"}`, expected: word };

/** What call number `id` sends, what its answer must hold, and the multiple of each peer's rate to reach. */
export const WORKLOADS = {
  echo: { tool: 'echo', ...text, targets: { 'mcp-lite': 2, 'SDK 2.6': 8, 'bare node:http': undefined } },
  http: { tool: 'http', args: (id) => `{"city":"${word(id)}"}`, expected: word, targets: { Toolbox: 2 } },
  sql: { tool: 'sql', args: (id) => `{"id":${row(id)}}`, expected: (id) => word(row(id)), targets: { Toolbox: 2 } },
  hosted: { tool: 'echo', ...text, targets: { 'mcp-proxy': 4 } },
};

export const serverFile = (name) => readFileSync(benchFile(`servers/${name}.yaml`), 'utf8');

export const hostedFile = () =>
  JSON.stringify({ service: { command: process.execPath, args: [benchFile('peers/stdio-echo.mjs')] } });

export function createDatabase() {
  const path = join(scratchFolder(), 'items.db');
  const database = new Database(path);
  database.exec(`
    create table items (id integer primary key, name text not null);
    with recursive ids (id) as (select 1 union all select id + 1 from ids where id < ${ROWS})
    insert into items select id, 'w' || id || 'x' from ids`);
  database.close();
  return path;
}
