import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { serverStatuses } from '../../src/runtime/server-status.ts';
import { freePort } from '../support/database-server.ts';
import { openWorkspace } from '../support/workspace.ts';

const TOOLS = {
  db: `
  read: { steps: [{ retry: false, sql: { connection: db, query: select 1 } }] }
  wrong: { steps: [{ sql: { connection: db, query: select nothing } }] }
  together: { steps: [{ retry: false, transaction: { connection: db, steps: [{ set: 1 }] } }] }`,
  api: `
  fetch: { steps: [{ retry: false, http: { connection: api, path: / } }] }`,
};

async function open(connections) {
  const tools = Object.keys(connections).map((name) => TOOLS[name]);
  const source = `connections: ${JSON.stringify(connections)}\ntools:${tools.join('')}`;
  const { dir, runtime, call } = await openWorkspace({ 'servers/shop.yaml': source });
  const after = async (tool) => {
    await call(`shop/${tool}`);
    return serverStatuses(runtime, '').find(({ id }) => id === 'shop').health;
  };
  return { dir, after };
}

test.each([
  ['postgres', 'read'],
  ['mysql', 'together'],
])('a %s database that refuses connections makes its server down', async (kind, tool) => {
  const { after } = await open({ db: { [kind]: `${kind}://me:pa55-w0rd-9@127.0.0.1:${await freePort()}/shop` } });
  expect(await after(tool)).toEqual({ status: 'down', lastError: expect.stringMatching(/"db".*ECONNREFUSED/) });
});

test("health follows each connection's latest use, and not the faults of requests", async () => {
  let status = 503;
  const api = createServer((_, response) => response.writeHead(status).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void api.close().closeAllConnections());
  await once(api, 'listening');
  const { dir, after } = await open({
    db: { sqlite: 'shop.db' },
    api: { http: `http://127.0.0.1:${api.address().port}` },
  });
  expect((await after('read')).status).toBe('degraded');
  expect(await after('fetch')).toEqual({ status: 'down', lastError: expect.stringMatching(/does not exist.*503/) });
  new Sqlite(join(dir, 'shop.db')).close();
  expect((await after('wrong')).status).toBe('degraded');
  status = 404;
  expect(await after('fetch')).toEqual({ status: 'healthy' });
  status = 401;
  expect((await after('fetch')).status).toBe('degraded');
});
