import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { runLoad } from '../harness/load.mjs';
import { openTool } from '../harness/mcp-request.mjs';
import { finding } from '../harness/measure.mjs';
import { createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { cpuMicroseconds } from '../harness/processes.mjs';
import { HEADLINE, serverFile, WORKLOADS } from '../harness/workloads.mjs';

const { echo } = WORKLOADS;
const BURST_SECONDS = 0.05;
const LOAD_SECONDS = 14;
const newWorkspace = () => createWorkspace({ bench: serverFile('workloads') });

function inStore({ dir }, statement) {
  const store = new Database(join(dir, '.patchbay/patchbay.db'));
  const prepared = store.prepare(statement);
  const result = prepared.reader ? prepared.pluck().get() : prepared.run();
  store.close();
  return result;
}

const forgetSums = (workspace) => inStore(workspace, 'delete from run_digests');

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
  forgetSums(workspace);
  await measure('the command, with nothing summed up', command);
  forgetSums(workspace);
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

/**
 * The share of a server's time that sums take from calls. The rates of two servers differ by as much as the target even if
 * neither sums, so this counts the records that are summed up under load, and times the same work on an idle server.
 */
export const insightsCost = async (bench) => [
  ...(await costOf('echo at full load', echo, bench)),
  ...(await costOf('one call at a time', HEADLINE.single, bench)),
];

async function costOf(name, workload, bench) {
  const workspace = newWorkspace();
  const summed = () => inStore(workspace, 'select coalesce(sum(runs), 0) from run_digests');
  const seconds = bench.quick ? LOAD_SECONDS / 2 : LOAD_SECONDS;
  let server = await startPatchbay(workspace, bench);
  const tool = await openTool(server, 'modern', workload.tool);
  const { calls } = await runLoad(tool, workload, { seconds, connections: workload.connections });
  const underLoad = summed();
  await server.stop();

  forgetSums(workspace);
  server = await startPatchbay(workspace, bench);
  async function onceSummed(least) {
    for (const deadline = Date.now() + 60_000; summed() < least; await sleep(10))
      if (Date.now() > deadline) throw new Error(`An idle server summed up only ${summed()} of ${calls} records.`);
    return { records: summed(), cpu: cpuMicroseconds(server.pid) };
  }
  const first = await onceSummed(1);
  const span = inStore(workspace, 'select max(runs) from run_digests');
  const last = await onceSummed(calls - span);
  await server.stop();
  const each = (last.cpu - first.cpu) / (last.records - first.records);
  // A span that was being read when the load ended counts in full.
  const share = ((underLoad + span) * each) / (seconds * 1e6);
  return [
    finding(`time that sums take from calls: ${name}`, share * 100, '%', { atMost: 3 }),
    finding('records summed up meanwhile', (100 * underLoad) / calls, '%'),
    finding('CPU time to sum up a record', each, 'µs'),
  ];
}
