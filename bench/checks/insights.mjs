import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { runLoad } from '../harness/load.mjs';
import { openTool } from '../harness/mcp-request.mjs';
import { finding } from '../harness/measure.mjs';
import { createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { HEADLINE, serverFile, WORKLOADS } from '../harness/workloads.mjs';

const { echo } = WORKLOADS;
const BURST_SECONDS = 0.05;
const COST = { warmSeconds: 4, turns: 120, seconds: 0.125 };
const newWorkspace = () => createWorkspace({ bench: serverFile('workloads') });

function inStore({ dir }, statement) {
  const store = new Database(join(dir, '.patchbay/patchbay.db'));
  const prepared = store.prepare(statement);
  const result = prepared.reader ? prepared.pluck().get() : prepared.run();
  store.close();
  return result;
}

/** How soon a report on a million records comes, and how much of them it covers, in each state that a store can be in. */
export async function insights(bench) {
  const total = bench.quick ? 100_000 : 1_000_000;
  const workspace = newWorkspace();
  const key = patchbay('keys', 'create', 'admin', '--admin', '--dir', workspace.dir);
  let server = await startPatchbay(workspace, bench);
  const ask = async () =>
    (await fetch(`${server.origin}/api/insights`, { headers: { authorization: `Bearer ${key}` } })).json();
  const command = () => JSON.parse(patchbay('insights', '--json', '--dir', workspace.dir));
  const findings = [];
  async function measure(name, report, covers) {
    const begun = performance.now();
    const { partial, totals } = await report();
    findings.push(finding(`report: ${name}`, performance.now() - begun, 'ms', { atMost: 1000 }));
    if (totals.calls < (partial?.read ?? total)) throw new Error(`The report (${name}) has ${totals.calls} calls.`);
    findings.push(finding(`covered: ${name}`, partial ? (100 * partial.read) / partial.records : 100, '%', covers));
  }

  let tool = await openTool(server, 'modern', 'echo');
  await runLoad(tool, echo, { calls: total });
  await Promise.all([runLoad(tool, echo, { seconds: 1.5 }), measure('all along at full load', ask)]);
  await server.stop();

  // An earlier release leaves no sums.
  const forget = () => inStore(workspace, 'delete from run_digests');
  forget();
  await measure('the command, with nothing summed up', command);
  forget();
  server = await startPatchbay(workspace, bench);
  await measure('a server, with nothing summed up', ask);
  while ((await ask()).partial);
  findings.push(
    finding('from its start until the report is whole', (performance.now() - server.startedAt) / 1000, 's'),
  );

  tool = await openTool(server, 'modern', 'echo');
  async function halfLoad(calls) {
    for (let made = 0; made < calls; await sleep(BURST_SECONDS * 1000))
      made += (await runLoad(tool, echo, { seconds: BURST_SECONDS })).calls;
  }
  await halfLoad(total / 5);
  await Promise.all([halfLoad(total / 100), measure('serving calls half of the time', ask, { atLeast: 100 })]);
  await server.stop();
  await measure('the command, after that server has stopped', command, { atLeast: 100 });
  return findings;
}

/** Calls on a server that sums up its records, against one that cannot, since it lacks the table. */
export const insightsCost = async (bench) => [
  ...(await costOf('echo at full load', echo, bench)),
  ...(await costOf('one call at a time', HEADLINE.single, bench)),
];

async function costOf(name, workload, bench) {
  const { connections } = workload;
  const workspaces = [newWorkspace(), newWorkspace()];
  inStore(workspaces[1], 'drop table run_digests');
  const sides = [];
  for (const workspace of workspaces) {
    const server = await startPatchbay(workspace, bench);
    const tool = await openTool(server, 'modern', workload.tool);
    await runLoad(tool, workload, { seconds: COST.warmSeconds, connections });
    // Each is frozen outside its turns. It would otherwise do its sums then, on the core of the other.
    process.kill(server.pid, 'SIGSTOP');
    sides.push({ server, tool, rates: 0 });
  }
  for (let turn = 0; turn < (bench.quick ? 3 : COST.turns); turn++) {
    for (const side of turn % 2 ? sides.toReversed() : sides) {
      process.kill(side.server.pid, 'SIGCONT');
      // Every turn counts. Sums are made now and then, so a median would miss them.
      side.rates += (await runLoad(side.tool, workload, { seconds: COST.seconds, connections })).perSecond;
      process.kill(side.server.pid, 'SIGSTOP');
    }
  }
  for (const { server } of sides) process.kill(server.pid, 'SIGCONT');
  for (const { server } of sides) await server.stop();
  const [summing, plain] = sides;
  const summed = inStore(workspaces[0], 'select coalesce(sum(runs), 0) from run_digests');
  return [
    finding(`calls with Insights / without: ${name}`, summing.rates / plain.rates, 'x', { atLeast: 0.97 }),
    finding('records summed up meanwhile', summed, '', bench.quick || connections ? {} : { atLeast: 1 }),
  ];
}
