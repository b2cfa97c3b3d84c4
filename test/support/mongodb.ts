import { existsSync, mkdtempSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { type DatabaseServer, freePort, runServer } from './database-server.ts';

/** A real MongoDB server on a free loopback port. Its `query` only pings. Call `close` when done. */
export async function startMongodb(): Promise<DatabaseServer> {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const command = process.env.MONGOD ?? join(cache, 'patchbay/mongodb/bin/mongod');
  if (!existsSync(command))
    throw new Error('These tests need MongoDB. Run .ci/run, or give the path of mongod in MONGOD.');
  const folder = mkdtempSync(join(tmpdir(), 'patchbay-mongodb-'));
  const port = await freePort();
  return runServer({
    folder,
    url: `mongodb://127.0.0.1:${port}/first`,
    command,
    args: [`--dbpath=${folder}`, '--bind_ip=127.0.0.1', `--port=${port}`, '--nounixsocket'],
    ownAccount: true,
    stopSignal: 'SIGKILL',
    async query(_statement, url) {
      const client = new MongoClient(url, { serverSelectionTimeoutMS: 1000 });
      return [
        await client
          .db()
          .command({ ping: 1 })
          .finally(() => client.close()),
      ];
    },
  });
}
