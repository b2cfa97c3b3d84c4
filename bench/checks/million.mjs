import { runLoad } from '../harness/load.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding, median, medianMs } from '../harness/measure.mjs';
import { checkRecords, createTeamWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { residentMb } from '../harness/processes.mjs';
import { fullPage, PAGE } from '../harness/run-pages.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const { echo } = WORKLOADS;
const RARE_WORD = 'Marmalade';
const newWorkspace = () => createTeamWorkspace({ bench: serverFile('workloads'), other: serverFile('workloads') });

/** Makes a million calls, watching memory, and then measures the store that they leave. */
export async function million(bench) {
  const total = bench.quick ? 100_000 : 1_000_000;
  const count = total.toLocaleString('en');
  const workspace = newWorkspace();
  const adminKey = patchbay('keys', 'create', 'admin', '--admin', '--dir', workspace.dir);
  const full = await startPatchbay(workspace, bench);
  const open = (caller, server, tool) =>
    openTool({ url: `${full.origin}/s/${server}/mcp`, key: workspace.keys[caller] }, 'modern', tool);

  // The oldest records are a page of each thing that is sought, so that finding them means passing all the others.
  const [rareTool, rarePair] = [await open(0, 'bench', 'sql'), await open(0, 'other', 'echo')];
  for (let call = 0; call < PAGE; call++) {
    await callOnce(rareTool, '{"id":1}');
    await callOnce(rareTool, '{"id":"wrong"}').catch(() => {});
    await callOnce(rarePair, `{"text":"${RARE_WORD}"}`);
  }
  const common = [await open(0, 'bench', 'echo'), await open(1, 'other', 'echo')];
  const mb = [];
  for (let tenth = 0; tenth < 10; tenth++) {
    await runLoad(common, echo, { calls: total / 10 });
    mb.push(residentMb(full.pid));
  }
  // The first two tenths are left out: the heap is still growing to its working size.
  const [early, late] = [median(mb.slice(2, 5)), median(mb.slice(-3))];
  const findings = [
    finding(`memory under load, after ${count} calls`, late, 'MB'),
    finding('memory late / early in those calls', late / early, 'x', { atMost: 1.1 }),
    ...(await listFindings({ ...full, adminKey })),
  ];

  await full.stop();
  checkRecords(workspace, total);
  const [stored, fresh] = await ratesOf([workspace, newWorkspace()], bench);
  const ratio = stored / fresh;
  return [...findings, finding(`calls with ${count} records / a new store`, ratio, 'x', { atLeast: 0.85 })];
}

/** Each has a new process. */
async function ratesOf(workspaces, bench) {
  const tools = [];
  for (const workspace of workspaces)
    tools.push(await openTool(await startPatchbay(workspace, bench), 'modern', 'echo'));
  return (await alternate(tools, echo, bench)).map(({ perSecond }) => perSecond);
}

async function listFindings(server) {
  const [{ caller }] = await fullPage(server, { tool: 'sql' });
  const cases = [
    ['a common server and tool', { server: 'bench', tool: 'echo' }, 50],
    ['errors, all of them old', { status: 'error' }, 50],
    ['a rare tool', { server: 'bench', tool: 'sql' }, 50],
    ['a common caller and server that seldom coincide', { server: 'other', caller: caller.id }, 50],
    ['a search for a rare word', { search: RARE_WORD.toLowerCase() }, 1000],
  ];
  const findings = [];
  for (const [name, filter, atMost] of cases)
    findings.push(
      finding(`first full page: ${name}`, await medianMs(() => fullPage(server, filter)), 'ms', { atMost }),
    );
  return findings;
}
