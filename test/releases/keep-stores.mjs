// Writes the folder for the version in package.json, with what the built command stores. Run it just before a release:
//   node test/releases/keep-stores.mjs <the URL of an empty PostgreSQL database>
// The folder must hold servers/shop.yaml; copy the last release's. It needs pg_dump.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';

const SECRET = 'a-secret-for-the-stored-release-only';
const root = join(import.meta.dirname, '../..');
const CLI = join(root, 'dist/cli/main.js');
const folder = join(import.meta.dirname, JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version);
const [postgresUrl] = process.argv.slice(2);
if (!postgresUrl) throw new Error('Give the URL of an empty PostgreSQL database.');

async function makeCalls(url, key) {
  async function post(path, body) {
    const headers = { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' };
    const response = await fetch(`${url}/s/shop/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
  }
  const call = (name, args = {}) =>
    post('mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });
  await Promise.all(['Ada', '张伟', 'Émile'].map((who) => call('greet', { who })));
  await post('hooks/pushed', { who: 'hook' });
  // A webhook is answered before its run.
  await sleep(2000);
  for (const name of ['relay', 'stock', 'complain', 'refund']) await call(name);
}

/** Fills one store, writes its records and its dump, and gives the key that made the calls. */
async function keep(kind, variables, dump) {
  const dir = mkdtempSync(join(tmpdir(), 'patchbay-release-'));
  cpSync(join(folder, 'servers'), join(dir, 'servers'), { recursive: true });
  const options = { cwd: dir, env: { PATCHBAY_SECRET: SECRET, ...variables } };
  const patchbay = (...args) => execFileSync(process.execPath, [CLI, ...args], { ...options, encoding: 'utf8' });
  if (kind === 'postgres') patchbay('push');
  const key = patchbay('keys', 'create', 'clerk').trim();
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0'], { ...options, stdio: ['ignore', 'pipe', 2] });
  const closed = once(server, 'close');
  try {
    const [firstLine] = await once(createInterface(server.stdout), 'line');
    await makeCalls(/http:\S+/.exec(firstLine)[0], key);
  } finally {
    server.kill();
    await closed;
  }
  writeFileSync(join(folder, `${kind}.jsonl`), patchbay('runs', 'export'));
  writeFileSync(join(folder, `${kind}.sql`), dump(dir));
  rmSync(dir, { recursive: true });
  return key;
}

function dumpSqlite(dir) {
  const database = new Database(join(dir, '.patchbay/patchbay.db'));
  const column = (text, ...values) => database.prepare(text).pluck().all(values);
  const definitions = (condition) =>
    column(`select sql || ';' from sqlite_schema where ${condition} and name not like 'sqlite_%'`);
  const rowsOf = (table) => {
    const values = column(`select 'quote("' || name || '")' from pragma_table_info(?)`, table).join(" || ',' || ");
    return column(`select 'INSERT INTO "${table}" VALUES(' || ${values} || ');' from "${table}"`);
  };
  const tables = column("select name from sqlite_schema where type = 'table' and name not like 'sqlite_%'");
  // Triggers come last, or the rows would fire them again.
  const lines = [
    ...definitions("type = 'table'"),
    ...tables.flatMap(rowsOf),
    'DELETE FROM sqlite_sequence;',
    ...rowsOf('sqlite_sequence'),
    ...definitions("type <> 'table'"),
  ];
  database.close();
  return `${lines.join('\n')}\n`;
}

function dumpPostgres() {
  const options = ['--schema=patchbay', '--inserts', '--no-owner', '--no-privileges'];
  const dump = execFileSync('pg_dump', [...options, postgresUrl], { encoding: 'utf8' });
  // The tests load it through a driver, which knows none of psql's commands.
  return dump.replace(/^(--.*|SET .*|SELECT pg_catalog\.set_config.*|\\(un)?restrict .*)?\n/gm, '');
}

const keys = {
  embedded: await keep('embedded', {}, dumpSqlite),
  postgres: await keep('postgres', { PATCHBAY_DATABASE_URL: postgresUrl }, dumpPostgres),
};
writeFileSync(join(folder, 'credentials.json'), `${JSON.stringify({ keys, secret: SECRET }, null, 2)}\n`);
