import { setTimeout as sleep } from 'node:timers/promises';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding, median } from '../harness/measure.mjs';
import { patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { startPeer } from '../harness/peers.mjs';
import { residentMb, scratchFolder } from '../harness/processes.mjs';

function starterWorkspace() {
  const dir = scratchFolder();
  patchbay('init', dir);
  return { dir };
}

async function startStarter(workspace, bench) {
  const server = await startPatchbay(workspace, bench, 'employees');
  await callOnce(await openTool(server, 'modern', 'ask'), '{"query":"Tell me about employee Alice."}');
  return server;
}

async function startSdk(bench) {
  const server = await startPeer('SDK 2.6', bench);
  await callOnce(await openTool(server, 'modern', 'echo'), '{"text":"hello"}');
  return server;
}

async function msToFirstAnswer(starting) {
  const server = await starting;
  const ms = performance.now() - server.startedAt;
  await server.stop();
  return ms;
}

export async function start(bench) {
  const workspace = starterWorkspace();
  const own = [];
  const sdk = [];
  for (let round = 0; round < bench.rounds + 2; round++) {
    own.push(await msToFirstAnswer(startStarter(workspace, bench)));
    sdk.push(await msToFirstAnswer(startSdk(bench)));
  }
  return [
    finding('Patchbay, to the first answer', median(own), 'ms'),
    finding('SDK 2.6, to the first answer', median(sdk), 'ms'),
    finding('Patchbay / SDK 2.6', median(own) / median(sdk), 'x', { atMost: 2 }),
  ];
}

export async function idle(bench) {
  const server = await startStarter(starterWorkspace(), bench);
  await sleep(bench.seconds * 1000);
  const mb = residentMb(server.pid);
  await server.stop();
  return [finding('main process, starter workspace, after one call', mb, 'MB', { atMost: 120 })];
}
