import { execFile } from 'node:child_process';
import { existsSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { account, type DatabaseServer, dataFolder, findProgram, freePort, runServer } from './database-server.ts';

const DEBIAN = '/usr/lib/postgresql';
const PASSWORD = 'throwaway-pg-password';

/** A real PostgreSQL server on a free loopback port. Call `close` when done. */
export async function startPostgres(): Promise<DatabaseServer> {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = versions.map((version) => join(DEBIAN, version, 'bin'));
  const initdb = realpathSync(findProgram('initdb', folders, 'postgresql'));
  const folder = dataFolder('patchbay-postgres-');
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const setup = '-D data -U postgres -A password --pwfile password -E UTF8 --no-locale --no-sync'.split(' ');
  await promisify(execFile)(initdb, setup, { ...account, cwd: folder });
  const port = await freePort();
  return runServer({
    folder,
    url: `postgres://postgres:${PASSWORD}@127.0.0.1:${port}/postgres`,
    command: join(dirname(initdb), 'postgres'),
    args: ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'],
    stopSignal: 'SIGINT',
    query,
  });
}

async function query(sql: string, url: string) {
  const client = new pg.Client(url).on('error', () => {});
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}
