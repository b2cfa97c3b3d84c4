import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { eventually } from '../harness/processes.mjs';
import { WORKLOADS } from '../harness/workloads.mjs';

const { echo } = WORKLOADS;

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
