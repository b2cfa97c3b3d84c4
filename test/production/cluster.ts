import { expect, onTestFinished } from 'vitest';
import { freePort } from '../support/database-server.ts';
import { startPostgres } from '../support/postgres.ts';
import { runCli, startServe } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { startNginx } from './nginx.ts';
import { PATIENT, SHOP, startGatedApi } from './upstream.ts';

const MORE_TOOLS = `
  job:
    task: true
    input: *id
    steps:
      - http: { connection: up, method: POST, path: /write, query: { id: "\${{ args.id }}-begun" } }
      - wait: 1500ms
      - http: { connection: up, method: POST, path: /write, query: { id: "\${{ args.id }}-ended" } }
    result: \${{ args.id }}
  held_job:
    task: true
    steps:
      - http: { connection: up, method: POST, path: /write, query: { id: held-job } }
      - http: { connection: up, path: /held }
    result: released
  slow:
    steps:
      - progress: Started
      - http: { connection: up, path: /held }
    result: released
  asking:
    steps:
      - ask: Go on?
    result: agreed
`;

/** Two real replicas, started together, behind real nginx, on real PostgreSQL. */
export async function startCluster() {
  const [postgres, upstream] = await Promise.all([startPostgres(), startGatedApi()]);
  onTestFinished(() => postgres.close());
  const env = {
    PATCHBAY_DATABASE_URL: postgres.url,
    PATCHBAY_SECRET: 'shared-by-the-replicas',
    UPSTREAM: upstream.url,
  };
  const ports = [await freePort(), await freePort()];
  const start = (at) => startServe(makeWorkspace(), { env, port: ports[at], args: ['--shutdown-delay', '0.2'] });
  const dir = makeWorkspace({ 'servers/shop.yaml': SHOP + MORE_TOOLS });
  const [pushed, created, ...replicas] = await Promise.all([
    runCli(['push', '--dir', dir], { env }),
    runCli(['keys', 'create', 'load', '--admin', '--dir', dir], { env }),
    start(0),
    start(1),
  ]);
  expect([pushed.stderr, created.stderr]).toEqual(['', '']);
  for (const { url } of replicas)
    await expect.poll(async () => (await fetch(`${url}/s/shop/mcp`)).status, PATIENT).toBe(401);
  const url = await startNginx(ports);
  return {
    records: async () =>
      (await runCli(['runs', 'export', '--dir', dir], { env })).stdout.trim().split('\n').map(JSON.parse),
    url,
    address: `${url}/s/shop/mcp`,
    key: created.stdout.trim(),
    postgres,
    upstream,
    replicas,
    readiness: () => Promise.all(replicas.map(async (replica) => (await fetch(`${replica.url}/readyz`)).status)),
    async startAgain(at) {
      replicas[at] = await start(at);
    },
  };
}
