import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type DatabaseServer, dataFolder, findProgram, freePort, runServer } from './database-server.ts';

/** A real PgBouncer before this database, until the test ends. `settings` are lines of its file. Gives its URL. */
export async function startPgBouncer(postgres: DatabaseServer, database: string, settings: string): Promise<string> {
  const folder = dataFolder('patchbay-pgbouncer-');
  const url = new URL(database);
  const port = await freePort();
  writeFileSync(join(folder, 'users'), `"${url.username}" "${url.password}"\n`);
  const lines = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = plain',
    'auth_file = users',
    settings,
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), `${lines.join('\n')}\n`);
  url.port = String(port);
  const command = findProgram('pgbouncer', ['/usr/sbin'], 'pgbouncer');
  const { query } = postgres;
  const server = await runServer({
    folder,
    url: url.href,
    command,
    args: ['pgbouncer.ini'],
    stopSignal: 'SIGTERM',
    query,
  });
  onTestFinished(() => server.close());
  return url.href;
}
