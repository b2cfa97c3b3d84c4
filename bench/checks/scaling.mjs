import { stringify } from 'yaml';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding, median } from '../harness/measure.mjs';
import { createWorkspace, startPatchbay } from '../harness/patchbay.mjs';

const SIZES = [1, 1000, 10_000];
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

async function callMs(tool, size, rounds) {
  const args = JSON.stringify({ items: Array.from({ length: size }, (_, at) => at + 1) });
  const times = [];
  for (let round = 0; round <= rounds; round++) {
    const begun = performance.now();
    const answer = await callOnce(tool, args);
    times.push(performance.now() - begun);
    if (answer !== String(size)) throw new Error(`${size} items gave ${answer.slice(0, 200)}.`);
  }
  return median(times.slice(1));
}

export async function scaling(bench) {
  const server = await startPatchbay(createWorkspace({ bench: scalingFile() }), bench);
  const findings = [];
  for (const name of Object.keys(STEPS)) {
    const tool = await openTool(server, 'modern', name);
    const ms = [];
    for (const size of SIZES) ms.push(await callMs(tool, size, bench.rounds));
    const times = ms.map((each) => each.toFixed(1)).join(', ');
    findings.push(finding(`${name}, 10,000 items / 1,000 (${times} ms)`, ms[2] / ms[1], 'x', { atMost: 12 }));
  }
  await server.stop();
  return findings;
}
