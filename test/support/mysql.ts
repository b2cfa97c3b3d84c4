import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createConnection } from 'mysql2/promise';
import { type DatabaseServer, freePort, runServer } from './database-server.ts';

const PASSWORD = 'throwaway-mysql-password';
const ON_START = `create database if not exists first;
create user if not exists admin@'127.0.0.1' identified by '${PASSWORD}';
grant all on *.* to admin@'127.0.0.1' with grant option;
`;

/**
 * A real MySQL server on a free loopback port, with stock logins and the certificates that it makes for itself in
 * `data`. Call `close` when done.
 */
export async function startMysql(): Promise<DatabaseServer & { data: string }> {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const command = process.env.MYSQLD ?? join(cache, 'patchbay/mysql/bin/mysqld');
  if (!existsSync(command))
    throw new Error('These tests need MySQL. Run .ci/run, or give the path of mysqld in MYSQLD.');
  const folder = mkdtempSync(join(tmpdir(), 'patchbay-mysql-'));
  const data = join(folder, 'data');
  const common = [
    '--no-defaults',
    // It may be installed in a home folder that no other account can enter.
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    `--datadir=${data}`,
    '--innodb-redo-log-capacity=8M',
    '--innodb-flush-log-at-trx-commit=2',
    '--innodb-flush-method=nosync',
    '--innodb-doublewrite=off',
    '--performance-schema=off',
    '--skip-log-bin',
    '--skip-name-resolve',
  ];
  await promisify(execFile)(command, [...common, '--initialize-insecure'], { cwd: folder });
  writeFileSync(join(folder, 'start.sql'), ON_START);
  const port = await freePort();
  const server = await runServer({
    folder,
    url: `mysql://admin:${PASSWORD}@127.0.0.1:${port}/first`,
    command,
    args: [
      ...common,
      '--mysqlx=off',
      // Oracle's default, which not every build keeps.
      '--character-set-server=utf8mb4',
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      `--socket=${join(folder, 'socket')}`,
      `--init-file=${join(folder, 'start.sql')}`,
    ],
    ownAccount: true,
    stopSignal: 'SIGTERM',
    query,
  });
  return { ...server, data };
}

async function query(sql: string, uri: string) {
  const connection = await createConnection({ uri, ssl: { rejectUnauthorized: false } });
  try {
    return (await connection.query(sql))[0] as Record<string, unknown>[];
  } finally {
    connection.destroy();
  }
}
