import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { encode } from 'gpt-tokenizer';
import { setDiscovery, startGitea } from '../harness/gitea.mjs';
import { runLoad } from '../harness/load.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding, median } from '../harness/measure.mjs';
import { createTeamWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';

const AUTHORS = ['ana', 'bo', 'cy'];
const ISSUES = 65;
const CLOSED = 5;
const COUNTS = { ana: 20, bo: 20, cy: 20 };
const QUERY = 'list issues';
const WHERE = { owner: 'owner', repo: 'tracker', state: 'open', limit: 50 };
const SCRIPT = `const counts = {};
for (let page = 1; ; page++) {
  const reply = await tools.issueListIssues({ owner: 'owner', repo: 'tracker', state: 'open', limit: 50, page });
  for (const { user } of reply.items ?? reply) counts[user.login] = (counts[user.login] ?? 0) + 1;
  if (!reply.more) return counts;
}`;

/** What a model reads and writes to count a real Gitea's open issues by author, and the cost of a script's call. */
export async function scripts(bench) {
  const gitea = await startGitea();
  try {
    await gitea.admin.api('POST', '/user/repos', { name: 'tracker' });
    const users = [];
    for (const name of AUTHORS) users.push(await gitea.createUser(name));
    for (let n = 0; n < ISSUES; n++) {
      await users[n % users.length].api('POST', '/repos/owner/tracker/issues', {
        title: `Issue ${n}`,
        closed: n < CLOSED,
      });
    }
    const workspace = createTeamWorkspace({ bench: INNER_CALLS });
    for (const [id, discovery] of [
      ['coded', 'code'],
      ['plain', 'search'],
    ]) {
      patchbay('import', 'openapi', `${gitea.url}/swagger.v1.json`, '--id', id, '--dir', workspace.dir);
      setDiscovery(workspace, id, discovery);
    }
    const variables = [...readFileSync(join(workspace.dir, '.env'), 'utf8').matchAll(/^(\w+)=(?:""|'')?$/gm)];
    const env = Object.fromEntries(variables.map(([, name]) => [name, gitea.admin.token]));
    const server = await startPatchbay(workspace, { ...bench, env });
    const findings = [
      finding('count issues by author: one script', await tokensOf(server, 'coded', byScript), 'tokens', {
        atMost: 3000,
      }),
      finding('the same: calls with pick', await tokensOf(server, 'plain', byCalls(['user.login'])), 'tokens'),
      finding('the same: plain calls', await tokensOf(server, 'plain', byCalls()), 'tokens'),
      ...(await innerCalls(server, bench)),
      ...(await besideScripts(server, workspace.keys, bench)),
    ];
    await server.stop();
    return findings;
  } finally {
    await gitea.close();
  }
}

/** The tool list, each call's arguments and each result. The answer is checked. */
async function tokensOf({ origin, key }, id, count) {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${origin}/s/${id}/mcp`), { requestInit }));
  const read = [client.getInstructions() ?? '', JSON.stringify((await client.listTools()).tools)];
  const call = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(content[0].text);
    read.push(JSON.stringify({ name, arguments: args }), ...content.map(({ text = '' }) => text));
    return content[0].text;
  };
  if (!(await call('search_tools', { query: QUERY })).includes('issueListIssues'))
    throw new Error('The search missed.');
  const counts = await count(call);
  await client.close();
  if (AUTHORS.some((name) => counts[name] !== COUNTS[name])) throw new Error(`Wrong counts: ${JSON.stringify(counts)}`);
  return encode(read.join('\n')).length;
}

const byScript = async (call) => JSON.parse(await call('run_script', { code: SCRIPT }));

const byCalls = (pick) => async (call) => {
  const counts = {};
  for (let page = 1; ; page++) {
    const args = { name: 'issueListIssues', arguments: { ...WHERE, page }, pick };
    const reply = JSON.parse(await call('call_read_tool', args));
    for (const { user } of reply.items ?? reply) counts[user.login] = (counts[user.login] ?? 0) + 1;
    if (!reply.more) return counts;
  }
};

const CALLS = 200;
const call = (n) => ({ call: { tool: 'bench/echo', args: { n } } });
const numbers = Array.from({ length: CALLS }, (_, n) => n);
const INNER_CALLS = JSON.stringify({
  discovery: 'code',
  tools: {
    echo: { input: { type: 'object', properties: { n: { type: 'integer' } } }, result: '${{ args }}' },
    in_turn: { steps: numbers.map(call), result: 'done' },
    side_by_side: { steps: [{ each: { in: numbers, concurrency: 8, steps: [call('${{ item }}')] } }], result: 'done' },
  },
});
const SAME_AS = {
  in_turn: `for (let n = 0; n < ${CALLS}; n++) await tools.echo({ n })`,
  side_by_side: `await Promise.all(Array.from({ length: ${CALLS} }, (_, n) => tools.echo({ n })))`,
};

async function innerCalls(server, { quick }) {
  const findings = [];
  for (const [name, code] of Object.entries(SAME_AS)) {
    const steps = await openTool(server, 'modern', name);
    const sides = [
      [steps.withTool('run_script'), JSON.stringify({ code })],
      [steps, '{}'],
    ];
    const times = [[], []];
    for (let round = 0; round < (quick ? 6 : 30); round++) {
      for (const [side, [tool, args]] of sides.entries()) {
        const began = performance.now();
        await callOnce(tool, args);
        times[side].push((1000 * (performance.now() - began)) / CALLS);
      }
    }
    const [script, step] = times.map((all) => median(all.slice(all.length / 2)));
    const how = name.replaceAll('_', ' ');
    findings.push(
      finding(`${how}: a script's call`, script, 'µs'),
      finding(`${how}: a call step`, step, 'µs'),
      finding(`${how}: a script's call / a call step`, script / step, 'x', { atMost: 1 }),
    );
  }
  return findings;
}

const BUSY = {
  'that only compute': 'for (const until = Date.now() + 300; Date.now() < until; );',
  'that compute between calls': `for (let n = 0; n < 25; n++) { await tools.echo({ n }); for (let i = 0; i < 1e5; i++); }`,
  'that only call': SAME_AS.side_by_side,
};
/** As many as may run at once. */
const SCRIPT_CALLERS = 16;

/** What other callers feel while several callers repeat a script. */
async function besideScripts(server, keys, { seconds }) {
  const echo = await openTool(server, 'modern', 'echo');
  const workload = { args: (n) => JSON.stringify({ n }), expected: String };
  const callers = await Promise.all(
    keys.slice(-SCRIPT_CALLERS).map((key) => openTool({ ...server, key }, 'modern', 'run_script')),
  );
  await runLoad(echo, workload, { seconds: 1 });
  const findings = [];
  for (const [kind, code] of Object.entries(BUSY)) {
    let measuring = true;
    const disturb = async (tool) => {
      while (measuring) await callOnce(tool, JSON.stringify({ code }));
    };
    const measure = runLoad(echo, workload, { seconds: 2 * seconds }).finally(() => {
      measuring = false;
    });
    const [{ p99Ms }] = await Promise.all([measure, ...callers.map(disturb)]);
    findings.push(finding(`p99 of echo beside ${SCRIPT_CALLERS} scripts ${kind}`, p99Ms, 'ms', { atMost: 100 }));
  }
  return findings;
}
