import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { runLoad } from '../harness/load.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding, median } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { eventually, residentMb } from '../harness/processes.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const { echo } = WORKLOADS;
const RUN_FILTERS = ['server=bench&tool=echo', 'status=error', 'server=bench&tool=sql'];

function echoTools(count, prefix = '') {
  const tool = (at) => ({
    description: `Returns its argument, as tool ${at}.`,
    input: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    result: `${prefix}\${{ args.text }}`,
  });
  return stringify({ tools: Object.fromEntries(Array.from({ length: count }, (_, at) => [`echo_${at}`, tool(at)])) });
}

export async function tools(bench) {
  const workspace = createWorkspace({ bench: echoTools(2) });
  const many = await startPatchbay(workspace, bench);
  const few = await startPatchbay(createWorkspace({ bench: echoTools(2) }), bench);
  const last = await openTool(many, 'modern', 'echo_999');
  async function msToGoLive(prefix) {
    const source = echoTools(1000, prefix);
    const savedAt = performance.now();
    writeFileSync(join(workspace.dir, 'servers/bench.yaml'), source);
    await eventually(async () => {
      if ((await callOnce(last, '{"text":"x"}')) !== `${prefix}x`) throw new Error('The saved file never went live.');
    });
    return performance.now() - savedAt;
  }
  const loadMs = await msToGoLive('first ');
  const reloadMs = await msToGoLive('');
  const [large, small] = await alternate([last, await openTool(few, 'modern', 'echo_1')], echo, bench);
  await Promise.all([many.stop(), few.stop()]);
  return [
    finding('1,000 tools, from saved to live', loadMs, 'ms', { atMost: 1000 }),
    finding('1,000 tools, reloaded', reloadMs, 'ms', { atMost: 1000 }),
    finding('calls with 1,000 tools / with 2', large.perSecond / small.perSecond, 'x', { atLeast: 0.9 }),
  ];
}

async function pageMs(url, key, rounds = 5) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const begun = performance.now();
    const response = await fetch(url, { headers: { authorization: `Bearer ${key}` } });
    const body = await response.text();
    if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
    times.push(performance.now() - begun);
  }
  return median(times);
}

/** Makes a million calls, watching memory, and then measures the store that they leave. */
export async function million(bench) {
  const total = bench.quick ? 50_000 : 1_000_000;
  const count = total.toLocaleString('en');
  const workspace = createWorkspace({ bench: serverFile('workloads') });
  const adminKey = patchbay('keys', 'create', 'admin', '--admin', '--dir', workspace.dir);
  const full = await startPatchbay(workspace, bench);
  const tool = await openTool(full, 'modern', 'echo');
  const mb = [];
  for (let tenth = 0; tenth < 10; tenth++) {
    await runLoad(tool, echo, { calls: total / 10 });
    mb.push(residentMb(full.pid));
  }
  // The first two tenths are left out: the heap is still growing to its working size.
  const [early, late] = [median(mb.slice(2, 5)), median(mb.slice(-3))];
  const findings = [
    finding(`memory under load, after ${count} calls`, late, 'MB'),
    finding('memory late / early in those calls', late / early, 'x', { atMost: 1.1 }),
  ];
  for (const filter of RUN_FILTERS) {
    const ms = await pageMs(`${full.origin}/api/runs?${filter}`, adminKey);
    findings.push(finding(`run list, ${filter}`, ms, 'ms', { atMost: 50 }));
  }
  const insights = `${full.origin}/api/insights`;
  const firstMs = await pageMs(insights, adminKey, 1);
  findings.push(finding('insights, straight after those calls', firstMs, 'ms'));
  findings.push(
    finding('insights, once the records are summed up', await pageMs(insights, adminKey), 'ms', { atMost: 1000 }),
  );
  const empty = await startPatchbay(createWorkspace({ bench: serverFile('workloads') }), bench);
  const [stored, fresh] = await alternate([tool, await openTool(empty, 'modern', 'echo')], echo, bench);
  await Promise.all([full.stop(), empty.stop()]);
  checkRecords(workspace, total + stored.calls);
  const ratio = stored.perSecond / fresh.perSecond;
  return [...findings, finding(`calls with ${count} records / a new store`, ratio, 'x', { atLeast: 0.85 })];
}
