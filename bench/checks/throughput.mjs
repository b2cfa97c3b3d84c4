import { runLoad } from '../harness/load.mjs';
import { ERAS, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { checkRecords, createTeamWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { PEERS, startPeer } from '../harness/peers.mjs';
import { cpuMicroseconds, eventually } from '../harness/processes.mjs';
import { startDatabase } from '../harness/tables.mjs';
import { HEADLINE, SHAPES, serverFileFor, WORKLOADS } from '../harness/workloads.mjs';

const GROUPS = {
  headline: { workloads: HEADLINE, desktop: true, eras: ERAS },
  smallest: { workloads: WORKLOADS, desktop: false, eras: ERAS },
  shapes: { workloads: SHAPES, desktop: true, eras: ['legacy'], brief: true },
};

/** A check for each workload, by its name. */
export const throughput = Object.fromEntries(
  Object.entries(GROUPS).flatMap(([group, { workloads, ...method }]) =>
    Object.entries(workloads).map(([name, workload]) => [
      name,
      (bench) => measure({ ...workload, name, group }, method, bench),
    ]),
  ),
);

async function measure(workload, { desktop, eras, brief }, bench) {
  const { name, group, title, connections } = workload;
  const database = workload.database && (await startDatabase(workload.database));
  const setting = { ...bench, ...(database && { database: database.url }) };
  const workspace = createTeamWorkspace({ bench: serverFileFor(workload) });
  const targets = bench.noPeers ? {} : workload.targets;
  const servers = { Patchbay: await startPatchbay(workspace, setting) };
  for (const peer of Object.keys(targets)) servers[peer] = await startPeer(peer, setting, workload.tool);
  const sides = Object.keys(servers).flatMap((side) =>
    eras.filter((era) => PEERS[side]?.eras.includes(era) ?? true).map((era) => ({ side, era })),
  );

  const clients = [];
  for (const { side, era } of sides) {
    const open = (key) =>
      openTool({ url: servers[side].url, key: !PEERS[side] && key }, era, workload.tool, { desktop });
    clients.push(await Promise.all((desktop ? workspace.keys : [workspace.key]).map(open)));
    await eventually(() => runLoad(clients.at(-1), workload, { calls: 4, connections: 1 }));
  }
  const processes = { ...servers, ...(database && { database }) };
  const cpuOf = () => Object.values(processes).map(({ pid }) => cpuMicroseconds(pid));
  const timing = { ...bench, connections, seconds: brief ? bench.seconds / 2 : bench.seconds };
  const measured = await alternate(clients, workload, timing, cpuOf);
  for (const server of Object.values(processes)) await server.stop();

  const rates = sides.map((side, at) => {
    const { cpu, ...rest } = measured[at];
    const microseconds = (process) => cpu[Object.keys(processes).indexOf(process)];
    const perCall = { microseconds: microseconds(side.side), databaseMicroseconds: microseconds('database') };
    return { workload: name, group, title, ...side, target: targets[side.side], ...perCall, ...rest };
  });
  const own = rates.filter(({ side }) => side === 'Patchbay');
  checkRecords(
    workspace,
    own.reduce((sum, { calls }) => sum + calls, 0),
  );
  bench.rates.push(...rates);
  return findingsOf(rates, own, targets);
}

/** A peer that speaks both eras is measured in both, and the faster counts. */
function findingsOf(rates, own, targets) {
  const ratios = Object.entries(targets).flatMap(([peer, atLeast]) => {
    const best = Math.max(...rates.filter(({ side }) => side === peer).map(({ perSecond }) => perSecond));
    return own.map(({ era, perSecond }) => finding(`Patchbay (${era}) / ${peer}`, perSecond / best, 'x', { atLeast }));
  });
  const busiest = Math.max(...rates.flatMap(({ runs }) => runs.map((run) => run.generatorBusy)));
  return [
    ...rates.map(({ side, era, perSecond, microseconds, databaseMicroseconds }) => {
      const inDatabase = databaseMicroseconds ? `, ${Math.round(databaseMicroseconds)} in the database` : '';
      return finding(`${side} (${era}), ${Math.round(microseconds)} µs of CPU${inDatabase}`, perSecond, 'calls/s');
    }),
    ...ratios,
    finding("load generator's share of its core", busiest * 100, '%', { atMost: 90 }),
  ];
}
