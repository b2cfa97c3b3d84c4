import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { openTool } from '../harness/mcp-request.mjs';
import { compareClosely, finding } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const SECRET = 'bench-secret-5d1e';
const SENDERS = 16;
const LAST_RUNS_MS = 1000;
const HOOKS = `
tools:
  note: { result: "\${{ args.n }}" }
triggers:
  paged: { on: tool.failing, servers: ["*"], tool: note }
  pushed: { webhook: { hmac: { secret: ${SECRET}, header: X-Mac } }, tool: note, args: { n: "\${{ event.body.n }}" } }
`;

/** What listening for failures costs a call, and how many signed deliveries become runs in a second. */
export async function triggers(bench) {
  const files = [{ bench: serverFile('workloads'), hooks: HOOKS }, { bench: serverFile('workloads') }];
  const servers = [];
  for (const each of files) servers.push(await startPatchbay(createWorkspace(each), bench));
  const tools = await Promise.all(servers.map((server) => openTool(server, 'modern', 'echo')));
  const { ratio } = await compareClosely(tools, WORKLOADS.echo, bench);
  for (const server of servers) await server.stop();
  return [
    finding('calls with an alert on / without', ratio, 'x', { atLeast: 0.95 }),
    finding('signed deliveries of 1 KB', await deliveriesPerSecond(bench, 1000), '/s'),
    finding('signed deliveries of 1 MB', await deliveriesPerSecond(bench, 1_000_000), '/s'),
  ];
}

async function deliveriesPerSecond(bench, bytes) {
  const workspace = createWorkspace({ hooks: HOOKS });
  const server = await startPatchbay(workspace, bench, 'hooks');
  const pool = new Pool(server.origin, { connections: SENDERS });
  const text = 'x'.repeat(bytes);
  const began = performance.now();
  let sent = 0;
  async function send() {
    while (performance.now() - began < bench.seconds * 1000) {
      const body = JSON.stringify({ n: sent++, text });
      const headers = {
        'content-type': 'application/json',
        'x-mac': createHmac('sha256', SECRET).update(body).digest('hex'),
      };
      const reply = await pool.request({ method: 'POST', path: '/s/hooks/hooks/pushed', headers, body });
      const answer = await reply.body.text();
      if (reply.statusCode !== 202) throw new Error(`A delivery got ${reply.statusCode}: ${answer}`);
    }
  }
  await Promise.all(Array.from({ length: SENDERS }, send));
  const seconds = (performance.now() - began) / 1000;
  await sleep(LAST_RUNS_MS);
  await pool.close();
  await server.stop();
  checkRecords(workspace, sent);
  return sent / seconds;
}
