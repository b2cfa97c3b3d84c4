import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding, median } from '../harness/measure.mjs';
import { createWorkspace, startPatchbay } from '../harness/patchbay.mjs';
import { peakMb, residentMb } from '../harness/processes.mjs';
import { serverFile } from '../harness/workloads.mjs';

const items = '${{ args.items }}';
const forEach = (step) => ({ each: { in: items, concurrency: 8, steps: [step] } });
const lookUp = {
  sql: { connection: 'db', query: 'select name from items where id = :id', params: { id: '${{ item }}' } },
};

/** Steps that give one value for each item. `llm`, `ask` and `wait` are left out: their time is spent elsewhere. */
const STEPS = {
  set: { set: items },
  expression: { set: '${{ args.items.map((item) => item * 2) }}' },
  code: { code: 'return args.items.map((item) => ({ item }))' },
  sql: {
    sql: { connection: 'db', query: 'select * from items limit :count', params: { count: '${{ args.items.length }}' } },
  },
  each: forEach({ set: '${{ item }}' }),
  switch: forEach({ switch: [{ when: '${{ item > 5 }}', steps: [{ set: 'many' }] }, { else: [{ set: 'few' }] }] }),
  parallel: forEach({ parallel: { left: [{ set: '${{ item }}' }], right: [{ set: '${{ item }}' }] } }),
  http: forEach({ http: { connection: 'mock', path: '/current', query: { city: '${{ item }}' } } }),
  call: forEach({ call: { tool: 'bench/echo', args: { item: '${{ item }}' } } }),
  transaction: { transaction: { connection: 'db', steps: [{ each: { in: items, steps: [lookUp] } }] } },
};

function scalingFile() {
  const input = { type: 'object', properties: { items: { type: 'array', items: { type: 'integer' } } } };
  const tools = Object.entries(STEPS).map(([name, step]) => [
    name,
    { input, steps: [{ id: 'all', ...step }], result: `\${{ steps.all${name === 'sql' ? '.rows' : ''}.length }}` },
  ]);
  const echo = { input: { type: 'object', properties: { item: { type: 'integer' } } }, result: '${{ args.item }}' };
  const connections = { mock: { http: '${{ env.MOCK_URL }}' }, db: { sqlite: '${{ env.DATABASE }}' } };
  return stringify({ connections, tools: { ...Object.fromEntries(tools), echo } }, { aliasDuplicateObjects: false });
}

const ofItems = (tool) => ({
  name: `${tool}, 10,000 items / 1,000`,
  server: 'bench',
  tool,
  sizes: [1000, 10_000],
  args: (size) => ({ items: Array.from({ length: size }, (_, at) => at + 1) }),
  isRight: (answer, size) => answer === String(size),
});
const ofBytes = (name, tool, args, least) => ({
  name: `${name}, 5 MB / 500 KB`,
  server: 'workloads',
  tool,
  sizes: [500, 5000],
  args,
  isRight: (answer, kb) => answer.length >= kb * least,
});
const CASES = [
  ...Object.keys(STEPS).map(ofItems),
  ofBytes('an argument', 'echo', (kb) => ({ text: 'x'.repeat(kb * 1000) }), 1000),
  ofBytes('a reply passed on', 'report', (kb) => ({ topic: 'all', kb }), 900),
  ofBytes('a reply read by code', 'in_stock', (kb) => ({ topic: 'all', kb }), 5),
];

/** Each case has a new process, since the peak of its memory only ever rises. */
async function measure({ name, server: id, tool: toolName, sizes, args, isRight }, workspace, bench) {
  const server = await startPatchbay(workspace, bench, id);
  const tool = await openTool(server, 'modern', toolName);
  const meanMs = async (size, calls) => {
    const json = JSON.stringify(args(size));
    const began = performance.now();
    for (let call = 0; call < calls; call++) {
      const answer = await callOnce(tool, json);
      if (!isRight(answer, size)) throw new Error(`${name}: ${size} gave ${answer.slice(0, 200)}.`);
    }
    return (performance.now() - began) / calls;
  };
  const idleMb = residentMb(server.pid);
  const mb = [];
  // These calls also warm it: measured cold, the smaller size would flatter the ratio.
  for (const size of sizes) {
    await meanMs(size, 2);
    mb.push(peakMb(server.pid) - idleMb);
  }
  // Each turn has the same input in all. The median of single small calls would leave out their collections and
  // checkpoints, which every large call has.
  const turns = [[], []];
  for (let round = 0; round < bench.rounds + 2; round++)
    for (const [at, size] of sizes.entries()) turns[at].push(await meanMs(size, sizes.at(-1) / size));
  const ms = turns.map(median);
  await server.stop();
  const ratio = (what, [small, large], unit) =>
    finding(`${what}: ${name} (${large.toFixed(0)}, ${small.toFixed(1)} ${unit})`, large / small, 'x', { atMost: 12 });
  return [ratio('time', ms, 'ms'), ratio('memory', mb, 'MB')];
}

export async function scaling(bench) {
  const workspace = createWorkspace({ bench: scalingFile(), workloads: serverFile('workloads') });
  writeFileSync(join(workspace.dir, 'patchbay.yaml'), 'limits: { result: 20MB }');
  const findings = [];
  for (const each of CASES) findings.push(...(await measure(each, workspace, bench)));
  return findings;
}
