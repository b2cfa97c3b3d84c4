import { runLoad } from '../harness/load.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding, median } from '../harness/measure.mjs';
import { checkRecords, createTeamWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { residentMb } from '../harness/processes.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const { echo } = WORKLOADS;
const PAGE = 50;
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
    ...(await listFindings(full.origin, adminKey)),
  ];

  const empty = await startPatchbay(newWorkspace(), bench);
  const [stored, fresh] = await alternate([common[0], await openTool(empty, 'modern', 'echo')], echo, bench);
  await Promise.all([full.stop(), empty.stop()]);
  checkRecords(workspace, total + stored.calls);
  const ratio = stored.perSecond / fresh.perSecond;
  return [...findings, finding(`calls with ${count} records / a new store`, ratio, 'x', { atLeast: 0.85 })];
}

async function listFindings(origin, key) {
  /** The list answers early with a short page, so this follows `next` until it has a full one. */
  async function fullPage(filter) {
    const runs = [];
    for (let before; runs.length < PAGE; ) {
      const query = new URLSearchParams({ ...filter, limit: PAGE - runs.length, ...(before && { before }) });
      const response = await fetch(`${origin}/api/runs?${query}`, { headers: { authorization: `Bearer ${key}` } });
      if (!response.ok) throw new Error(`${query} answered ${response.status}: ${await response.text()}`);
      const page = await response.json();
      runs.push(...page.runs);
      before = page.next;
      if (!before && runs.length < PAGE) throw new Error(`${query} ended after ${runs.length} runs of ${PAGE}.`);
    }
    return runs;
  }
  const [{ caller }] = await fullPage({ tool: 'sql' });
  const cases = [
    ['a common server and tool', { server: 'bench', tool: 'echo' }, 50],
    ['errors, all of them old', { status: 'error' }, 50],
    ['a rare tool', { server: 'bench', tool: 'sql' }, 50],
    ['a common caller and server that seldom coincide', { server: 'other', caller: caller.id }, 50],
    ['a search for a rare word', { search: RARE_WORD.toLowerCase() }, 1000],
  ];
  const findings = [];
  for (const [name, filter, atMost] of cases) {
    const times = [];
    for (let round = 0; round < 3; round++) {
      const begun = performance.now();
      await fullPage(filter);
      times.push(performance.now() - begun);
    }
    findings.push(finding(`first full page: ${name}`, median(times), 'ms', { atMost }));
  }
  return findings;
}
