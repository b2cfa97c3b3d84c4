import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { setDiscovery, startGitea } from '../harness/gitea.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding } from '../harness/measure.mjs';
import { createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { benchFile } from '../harness/processes.mjs';

/** The public documents are not in the repository: docs/large-apis.md says where each comes from. */
const DOCUMENTS = {
  slack: 'openapi/slack-web.json',
  petstore: 'openapi/petstore-3.0.yaml',
  spotify: 'rest-bench/spotify_oas.json',
  openai: 'openapi/openai.yaml',
  twilio: 'openapi/twilio-verify.json',
  kubernetes: 'openapi/kubernetes.json',
  docker: 'openapi/docker-engine.json',
};
/** Queries are sent this many at a time. */
const AT_ONCE = 50;

const percent = (hits) => (100 * hits.filter(Boolean).length) / hits.length;

/** How often `search_tools` gives the right tool, and what its answer costs. */
export async function toolSearch(bench) {
  const data = process.env.BENCH_DATA;
  if (!data || !existsSync(data)) throw new Error('Set BENCH_DATA to the folder of documents: see docs/large-apis.md.');
  const read = (name) => readFileSync(join(data, name), 'utf8');
  const plugins = Object.entries(JSON.parse(read('tool-retrieval/plugin_des.json')));
  const tools = Object.fromEntries(plugins.map(([name, description]) => [name, { description, result: '' }]));
  const workspace = createWorkspace({ toole: JSON.stringify({ discovery: 'search', tools }) });
  const gitea = await startGitea();
  const sources = Object.entries(DOCUMENTS).map(([id, name]) => [id, join(data, name)]);
  try {
    for (const [id, source] of [...sources, ['gitea', `${gitea.url}/swagger.v1.json`]]) {
      patchbay('import', 'openapi', source, '--id', id, '--base-url', bench.mockUrl, '--dir', workspace.dir);
      setDiscovery(workspace, id, 'search');
    }
  } finally {
    await gitea.close();
  }
  const server = await startPatchbay(workspace, bench);
  const answers = async (id, queries) => {
    const tool = await openTool({ ...server, url: `${server.origin}/s/${id}/mcp` }, 'modern', 'search_tools');
    const texts = [];
    for (let at = 0; at < queries.length; at += AT_ONCE) {
      const some = queries.slice(at, at + AT_ONCE);
      texts.push(...(await Promise.all(some.map((query) => callOnce(tool, JSON.stringify({ query }))))));
    }
    return texts.map((text) => ({ text, names: JSON.parse(text).tools.map(({ name }) => name) }));
  };

  const findings = [];
  const heldOut = { first: [], five: [] };
  for (const file of readdirSync(benchFile('queries'))) {
    const text = readFileSync(benchFile(`queries/${file}`), 'utf8');
    const labelled = [...text.matchAll(/^([^#].*) = (.*)$/gm)].map(([, query, right]) => [query, right.split(' ')]);
    const id = file.replace('.txt', '');
    const found = await answers(
      id,
      labelled.map(([query]) => query),
    );
    const first = found.map(({ names }, at) => labelled[at][1].includes(names[0]));
    const five = found.map(({ names }, at) => names.some((name) => labelled[at][1].includes(name)));
    const isHeldOut = text.includes('Held out');
    if (isHeldOut) heldOut.first.push(...first);
    if (isHeldOut) heldOut.five.push(...five);
    const name = `${id}, ${isHeldOut ? 'held out' : 'tuned on'}, ${labelled.length} queries`;
    findings.push(finding(`${name}: first`, percent(first), '%'), finding(`${name}: among five`, percent(five), '%'));
  }

  const requests = JSON.parse(read('rest-bench/spotify.json'));
  const { paths } = JSON.parse(read('rest-bench/spotify_oas.json'));
  const nameOf = (operation) => {
    const [method, path] = operation.trim().split(' ');
    return paths[path]?.[method.toLowerCase()]?.operationId;
  };
  const spotify = await answers(
    'spotify',
    requests.map(({ query }) => query),
  );
  const needed = requests.flatMap(({ solution }, at) =>
    [...new Set(solution)].map((one) => spotify[at].names.includes(nameOf(one))),
  );
  const tokens = spotify.map(({ text }) => encode(text).length);

  const rows = [...read('tool-retrieval/queries.csv').matchAll(/("(?:[^"]|"")*"|[^,\n]*),(.*?)\r?\n/g)].slice(1);
  const sample = rows.filter((_, at) => at % (bench.quick ? 20 : 4) === 0);
  const toole = await answers(
    'toole',
    sample.map(([, query]) => query.slice(0, 2000)),
  );
  await server.stop();
  const plain = (name) => name.toLowerCase().replace(/[^a-z\d]/g, '');
  const isFound = toole.map(({ names }, at) => names.some((name) => plain(name) === plain(sample[at][2])));
  return [
    ...findings,
    finding('held out together: first', percent(heldOut.first), '%', { atLeast: 80 }),
    finding('held out together: among five', percent(heldOut.five), '%', { atLeast: 93 }),
    finding('RestBench: needed operations among five', percent(needed), '%', { atLeast: 62 }),
    finding('RestBench: five tools, mean', tokens.reduce((a, b) => a + b) / tokens.length, 'tokens', { atMost: 600 }),
    finding('RestBench: five tools, most', Math.max(...tokens), 'tokens'),
    finding(`ToolE, ${sample.length} queries: among five`, percent(isFound), '%'),
  ];
}
