import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createConnection } from 'mysql2/promise';
import { account, type DatabaseServer, dataFolder, findProgram, freePort, runServer } from './database-server.ts';

const PASSWORD = 'throwaway-maria-password';
const ON_START = `create database if not exists first;
create user if not exists admin@'127.0.0.1' identified by '${PASSWORD}';
grant all on *.* to admin@'127.0.0.1' with grant option;
`;

/** A real MariaDB server on a free loopback port. Call `close` when done. */
export async function startMariadb(): Promise<DatabaseServer> {
  const find = (name: string) => findProgram(name, ['/usr/sbin', '/usr/bin'], 'mariadb-server');
  const folder = dataFolder('patchbay-mariadb-');
  const common = [
    '--no-defaults',
    `--datadir=${join(folder, 'data')}`,
    '--innodb-log-file-size=8M',
    '--skip-name-resolve',
  ];
  await promisify(execFile)(find('mariadb-install-db'), [...common, '--skip-test-db'], { ...account, cwd: folder });
  writeFileSync(join(folder, 'start.sql'), ON_START, { mode: 0o644 });
  const port = await freePort();
  return runServer({
    folder,
    url: `mysql://admin:${PASSWORD}@127.0.0.1:${port}/first`,
    command: find('mariadbd'),
    args: [
      ...common,
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      `--socket=${join(folder, 'socket')}`,
      `--init-file=${join(folder, 'start.sql')}`,
      '--character-set-server=utf8mb4',
      '--innodb-flush-log-at-trx-commit=2',
    ],
    stopSignal: 'SIGTERM',
    query,
  });
}

async function query(sql: string, url: string) {
  const connection = await createConnection(url);
  try {
    return (await connection.query(sql))[0] as Record<string, unknown>[];
  } finally {
    connection.destroy();
  }
}
