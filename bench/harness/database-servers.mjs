// Database servers share the load generator's core, which leaves the server under test one to itself.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { eventually, scratchFolder, startPinned } from './processes.mjs';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65534;
/** Neither runs as root. */
const AS_USER = process.getuid() === 0 ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];

function newHome() {
  const folder = scratchFolder();
  if (AS_USER.length > 0) chownSync(folder, NOBODY, NOBODY);
  const run = (...words) => {
    const [command, ...args] = [...AS_USER, ...words];
    execFileSync(command, args, { cwd: folder, stdio: 'pipe' });
  };
  return { folder, data: join(folder, 'data'), password: randomBytes(12).toString('hex'), run };
}

/** PostgreSQL with its default settings. */
export async function startPostgres() {
  const newest = existsSync(DEBIAN) && readdirSync(DEBIAN).sort((a, b) => b - a)[0];
  const program = (name) => (newest ? join(DEBIAN, newest, 'bin', name) : name);
  const { folder, data, password, run } = newHome();
  writeFileSync(join(folder, 'password'), password, { mode: 0o644 });
  const options = '--pwfile password -U postgres -A password -E UTF8 --no-locale --no-sync';
  run(program('initdb'), '-D', data, ...options.split(' '));
  const server = await startPinned(
    (port) => [...AS_USER, program('postgres'), '-D', data, '-h', '127.0.0.1', '-p', port, '-k', ''],
    { core: 'load', signal: 'SIGINT' },
  );
  const url = `postgres://postgres:${password}@${new URL(server.origin).host}/postgres`;
  async function query(text) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  await eventually(() => query('select 1'));
  return { ...server, url, query };
}

/** MariaDB with its default settings. */
export async function startMariadb() {
  const { folder, data, password, run } = newHome();
  const common = ['--no-defaults', `--datadir=${data}`, '--skip-name-resolve'];
  run('mariadb-install-db', ...common, '--skip-test-db');
  const onStart = `create database bench character set utf8mb4;
create user bench@'127.0.0.1' identified by '${password}';
grant all on bench.* to bench@'127.0.0.1';
`;
  writeFileSync(join(folder, 'start.sql'), onStart, { mode: 0o644 });
  const places = ['--bind-address=127.0.0.1', `--socket=${folder}/socket`, `--init-file=${folder}/start.sql`];
  const program = existsSync('/usr/sbin/mariadbd') ? '/usr/sbin/mariadbd' : 'mariadbd';
  const server = await startPinned((port) => [...AS_USER, program, ...common, ...places, `--port=${port}`], {
    core: 'load',
  });
  const url = `mysql://bench:${password}@${new URL(server.origin).host}/bench`;
  async function query(text) {
    const connection = await mysql.createConnection({ uri: url, multipleStatements: true });
    return (await connection.query(text).finally(() => connection.end()))[0];
  }
  await eventually(() => query('select 1'));
  return { ...server, url, query };
}
