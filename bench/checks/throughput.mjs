import { callOnce, ERAS, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { startPeer } from '../harness/peers.mjs';
import { eventually } from '../harness/processes.mjs';
import { hostedFile, serverFile, WORKLOADS } from '../harness/workloads.mjs';

/** A peer that speaks both eras is measured in both, and the faster counts. */
const PEER_ERAS = {
  'mcp-lite': ['legacy'],
  'SDK 2.6': ERAS,
  Toolbox: ERAS,
  'mcp-proxy': ERAS,
  'bare node:http': ['modern'],
};

export async function throughput(name, bench) {
  const workload = WORKLOADS[name];
  const workspace = createWorkspace({ bench: name === 'hosted' ? hostedFile() : serverFile('workloads') });
  const patchbay = await startPatchbay(workspace, bench);
  const sides = ERAS.map((era) => ({ side: 'Patchbay', era, server: patchbay }));
  for (const side of Object.keys(workload.targets)) {
    const server = await startPeer(side, bench);
    sides.push(...PEER_ERAS[side].map((era) => ({ side, era, server })));
  }
  const tools = [];
  for (const { server, era } of sides) {
    const tool = await openTool(server, era, workload.tool);
    await eventually(() => callOnce(tool, workload.args(0)));
    tools.push(tool);
  }

  const measured = await alternate(tools, workload, bench);
  for (const server of new Set(sides.map((side) => side.server))) await server.stop();
  const rates = sides.map(({ side, era }, at) => ({ workload: name, side, era, ...measured[at] }));
  const own = rates.filter(({ side }) => side === 'Patchbay');
  checkRecords(
    workspace,
    own.reduce((sum, { calls }) => sum + calls, 0),
  );

  bench.rates.push(...rates);
  const ratios = Object.entries(workload.targets).flatMap(([peer, atLeast]) => {
    const best = Math.max(...rates.filter(({ side }) => side === peer).map(({ perSecond }) => perSecond));
    return own.map(({ era, perSecond }) => finding(`Patchbay (${era}) / ${peer}`, perSecond / best, 'x', { atLeast }));
  });
  const busiest = Math.max(...rates.flatMap(({ runs }) => runs.map((run) => run.generatorBusy)));
  return [
    ...rates.map(({ side, era, perSecond }) => finding(`${side} (${era})`, perSecond, 'calls/s')),
    ...ratios,
    finding("load generator's share of its core", busiest * 100, '%', { atMost: 90 }),
  ];
}
