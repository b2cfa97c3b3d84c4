import { runLoad } from '../harness/load.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding } from '../harness/measure.mjs';
import { createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

/** What other callers feel while one caller repeats something heavy. */
export async function neighbours(bench) {
  const server = await startPatchbay(createWorkspace({ bench: serverFile('workloads') }), bench);
  const cases = [
    { others: 'echo', beside: 'a slow query', tool: 'slow_query', args: '{}' },
    { others: 'sql', beside: 'a slow query', tool: 'slow_query', args: '{}' },
    { others: 'echo', beside: 'a busy code step', tool: 'busy_code', args: '{}' },
    { others: 'echo', beside: 'a 10 MB call', tool: 'echo', args: JSON.stringify({ text: 'x'.repeat(10_000_000) }) },
  ];
  const findings = [];
  for (const { others, beside, tool, args } of cases) {
    const light = await openTool(server, 'modern', others);
    const heavy = await openTool(server, 'modern', tool);
    await runLoad(light, WORKLOADS[others], { seconds: 1 });
    let measuring = true;
    const disturb = async () => {
      while (measuring) await callOnce(heavy, args);
    };
    const measure = runLoad(light, WORKLOADS[others], { seconds: bench.seconds }).finally(() => {
      measuring = false;
    });
    const [{ p99Ms }] = await Promise.all([measure, disturb()]);
    findings.push(finding(`p99 of ${others} beside ${beside}`, p99Ms, 'ms', { atMost: 100 }));
  }
  await server.stop();
  return findings;
}
