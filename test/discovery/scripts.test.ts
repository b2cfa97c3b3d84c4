import { text as bodyOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { callsThenEchoes, openShop, SHOP } from '../chat/shop.ts';
import { connect, serveWorkspace, startServe } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace } from '../support/workspace.ts';

const ASKS = { elicitation: { form: {} } };
const ENV = 'API_TOKEN=sk-very-secret-123\n';
const of = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

async function tracker(top = {}) {
  const written = [];
  const load = { now: 0, most: 0 };
  const { url } = await startUpstream(async (request, response) => {
    if (request.method !== 'GET') return { number: written.push(await bodyOf(request)) };
    if (request.url === '/token') return { token: request.headers['x-key'] };
    if (request.url === '/missing') return void response.writeHead(404).end();
    if (request.url === '/big')
      return void response.writeHead(200, { 'content-type': 'application/json' }).end('{"id":9007199254740993}');
    load.most = Math.max(load.most, ++load.now);
    await sleep(20);
    load.now--;
    return { state: 'open' };
  });
  const get = (path) => ({ steps: [{ http: { connection: 'api', path } }] });
  const post = (body) => ({ steps: [{ http: { connection: 'api', method: 'POST', path: '/issues', json: body } }] });
  const source = stringify({
    discovery: 'code',
    connections: { api: { http: url, headers: { 'x-key': '${{ env.API_TOKEN }}' } } },
    ...top,
    tools: {
      echo: { input: of({ n: { type: 'integer' } }), output: of({ n: { type: 'integer' } }), result: '${{ args }}' },
      'get-state': get('/state'),
      missing: get('/missing'),
      big: get('/big'),
      token: get('/token'),
      create_issue: { description: 'Files an issue.', input: of({ title: {} }), ...post('${{ args }}') },
      delete_issue: post({ deleted: true }),
    },
  });
  return { source, written, load };
}

async function open(top, { files, allow, id = 'tracker', era } = {}) {
  const { source, ...upstream } = await tracker(top);
  const served = await serveWorkspace({
    'servers/tracker.yaml': source,
    '.env': ENV,
    ...files,
  });
  const key = await served.runtime.access.keys.create('client', { allow });
  const client = await connect(`${served.url}/s/${id}/mcp`, { key, era, capabilities: ASKS });
  const script = async (code) => {
    const { content, isError } = await client.callTool({ name: 'run_script', arguments: { code } });
    return `${isError ? 'ERROR ' : ''}${content[0].text}`;
  };
  return { ...served, ...upstream, client, script };
}

test.each(['modern', 'old'])(
  'a %s client reads signatures and runs a script, whose calls are child runs',
  async (era) => {
    const { client, script, runtime, load } = await open({}, { era });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['search_tools', 'run_script']);
    const found = await client.callTool({ name: 'search_tools', arguments: { query: 'echo' } });
    expect(found.content[0].text).toContain('tools.echo({n:number}): {n:number}');
    const code = `const { n }: { n: number } = await tools.echo({ n: 20 });
    const all = await Promise.all(Array.from({ length: n }, () => tools['get-state']()));
    console.log('counted');
    return { open: all.filter(({ state }) => state === 'open').length };`;
    expect(await script(code)).toBe('{"open":20}');
    expect(load.most).toBeGreaterThan(1);
    expect(load.most).toBeLessThanOrEqual(8);
    const [{ id }] = (await runtime.store.runs.list({ tool: 'run_script' })).runs;
    const { steps } = await runtime.store.runs.get(id);
    expect(steps).toHaveLength(22);
    expect(steps[0].logs).toEqual(['counted']);
    expect(await runtime.store.runs.get(steps[1].childRun)).toMatchObject({ tool: 'echo', caller: { name: 'client' } });
  },
);

test('a failed script says where, and which writes it had made', async () => {
  const { script, written } = await open();
  const told = await script(
    `await tools.create_issue({ title: 'a' });\nawait tools.create_issue({ title: 'b' });\nawait tools.missing();`,
  );
  expect(told).toMatch(/^ERROR Line 3 of the code \(await tools.missing\(\);\) failed: missing: .*404/);
  expect(told).toMatch(/already made.*tracker\/create_issue \(POST \/issues\) 2 times/);
  expect(written).toHaveLength(2);
  expect(await script('try { await tools.missing() } catch (error) { return error.status }')).toBe('404');
});

test('calls that nothing awaits are made, and their failure is not lost', async () => {
  const { script, written } = await open();
  const code = '[1, 2].forEach(async (n) => { await tools.echo({ n }); await tools.create_issue({ title: n }) })';
  expect(await script(code)).toContain('returned nothing');
  expect(written).toHaveLength(2);
  expect(await script('tools.missing(); return "done"')).toMatch(/^ERROR .*404/);
});

test('thousands of calls at once are refused for their number', async () => {
  const { script, written } = await open({}, { files: { 'patchbay.yaml': 'limits: { code: 20s, scriptCalls: 50 }' } });
  const code = 'await Promise.all(Array.from({ length: 5000 }, () => tools.create_issue({ title: 1 })))';
  expect([await script(code), written]).toEqual([expect.stringMatching(/^ERROR .*more than 50 calls/s), []]);
});

test('a script that never ends is stopped, and the next one runs', async () => {
  const { script } = await open({}, { files: { 'patchbay.yaml': 'limits: { code: 300ms }' } });
  expect(await script('while (true) {}')).toMatch(/^ERROR .*ran for more than 300 ?ms/s);
  expect(await script('for (;;) await null')).toMatch(/^ERROR .*ran for more than/s);
  expect(await script('return 1 + 1')).toBe('2');
});

test('a script that turns busy goes on with the values that it had, and repeats no call or log line', async () => {
  const { script, written, runtime } = await open();
  const text = await script(`
    const drawn = [Math.random(), crypto.randomUUID(), Date.now(), new Date(), globalThis.performance?.now()];
    console.log('once');
    const first = await tools.create_issue({ title: drawn });
    const [slow, second] = [tools['get-state'](), await tools.create_issue({ title: Math.random() })];
    for (const until = Date.now() + 60; Date.now() < until; );
    return [drawn, first, second, await slow, await tools.create_issue({ title: 'last' })];`);
  const [drawn, ...replies] = JSON.parse(text);
  expect(replies).toEqual([{ number: 1 }, { number: 2 }, { state: 'open' }, { number: 3 }]);
  expect(written.map((body) => JSON.parse(body).title)).toEqual([drawn, expect.any(Number), 'last']);
  const [{ id }] = (await runtime.store.runs.list({ tool: 'run_script' })).runs;
  expect((await runtime.store.runs.get(id)).steps[0].logs).toEqual(['once']);
});

test('scripts that wait at the same time share nothing, and a long reply reaches one whole', async () => {
  const { script } = await open();
  const waits = (n) => script(`globalThis.own ??= ${n}; await tools['get-state'](); return own`);
  expect(await Promise.all([1, 2, 3].map(waits))).toEqual(['1', '2', '3']);
  const long = `let sum = 0;
    for (let n = 0; n < 12; n++) sum += (await tools.echo({ n, text: '中'.repeat(200_000) })).text.length;
    return sum`;
  expect(await script(long)).toBe('2400000');
});

test('bad scripts get clear errors, and the next one runs', async () => {
  const files = { 'patchbay.yaml': 'limits: { code: 20s, scriptCalls: 50, sandboxMemory: 32MiB }' };
  const { script, written } = await open({ toolRules: { token: { hidden: true } } }, { files });
  for (const [code, told] of [
    ['await new Promise(() => {})', /never settles/],
    ['const all = []; for (;;) all.push(new ArrayBuffer(1e6))', /memory/],
    ['for (;;) try { await tools.echo({ n: 1 }) } catch {}', /more than 50 calls/],
    [`//${'x'.repeat(100_000)}`, /"code".*100000/],
    ['\nreturn (', /Syntax error at line 2/],
    ['} evil(); {', /closes nothing/],
    ['return tools.token()', /token: There is no such tool/],
    ['return tools.run_script({ code: "" })', /no such tool/],
    ['return tools.create_isue()', /Did you mean "create_issue"/],
    ['return tools.echo({ n: "x" })', /"n".*integer/],
    ['return tools.echo(1)', /one object/],
    ['return tools.echo({ n: NaN })', /"n" is NaN/],
    ['return fetch("http://127.0.0.1")', /fetch.* is not defined/],
  ])
    expect([code.slice(0, 60), await script(code)]).toEqual([
      code.slice(0, 60),
      expect.stringMatching(new RegExp(`^ERROR .*${told.source}`, 's')),
    ]);
  expect(written).toEqual([]);
  expect(await script('return (await tools.echo({ n: 1 })).n')).toBe('1');
});

test("inner calls are under the caller's rights and rate limits", async () => {
  const rateLimit = { calls: 8, concurrent: 1 };
  const { script, written, load } = await open({ rateLimit }, { allow: ['tracker/get-*'] });
  expect(await script('return tools.create_issue({ title: 1 })')).toMatch(/no such tool.*Find one/);
  expect(written).toEqual([]);
  const states = 'return (await Promise.all([1, 2, 3].map(() => tools["get-state"]()))).length';
  expect(await script(states)).toBe('3');
  expect(load.most).toBe(1);
  expect(await script(states)).toMatch(/^ERROR .*limited to 8 in 1m/);
});

test('a script sees no secret, and keeps every digit', async () => {
  const { script, written } = await open();
  expect(await script('return [...(await tools.token()).token].join(" ")')).not.toContain('v e r y');
  expect(await script('await tools.create_issue({ title: (await tools.token()).token })')).toContain('hidden value');
  await script('await tools.create_issue({ title: [(await tools.big()).id, 9007199254740995] })');
  expect(written).toEqual(['{"title":[9007199254740993,9007199254740995]}']);
});

test.each(['modern', 'legacy'])(
  'a tool that needs approval asks a %s client, and a no cannot be caught',
  async (era) => {
    const { script, written, client } = await open(
      { toolRules: { 'delete_*': { confirm: true } } },
      { era, allow: ['tracker/*_issue'] },
    );
    const answers = ['accept', 'decline'];
    client.setRequestHandler('elicitation/create', () => ({ action: answers.shift(), content: {} }));
    const code = 'try { await tools.delete_issue() } catch {}\nreturn tools.create_issue({ title: "after" })';
    expect(await script(code)).toBe('{"number":2}');
    expect(await script(code)).toMatch(/^ERROR The script was stopped at delete_issue: The answer was no/);
    expect(written).toHaveLength(2);
  },
);

test('it works over included and hosted tools', async () => {
  const far = await open({ access: 'public', discovery: 'list' });
  const desk = stringify({ discovery: 'code', include: ['near/*'], service: { url: `${far.url}/s/tracker/mcp` } });
  const files = { 'servers/desk.yaml': desk, 'servers/near.yaml': 'tools: { two: { result: 2 } }' };
  const { script } = await open({}, { files, id: 'desk' });
  expect(await script('return tools.echo({ n: Number(await tools.two()) })')).toBe('{"n":2}');
});

test('a script that was waiting when Patchbay was killed is not run again', async () => {
  const { source, written } = await tracker({ access: 'public', toolRules: { 'delete_*': { confirm: true } } });
  const dir = makeWorkspace({ 'servers/tracker.yaml': source, '.env': ENV });
  const first = await startServe(dir);
  const client = await connect(`${first.url}/s/tracker/mcp`, { capabilities: ASKS });
  client.setRequestHandler('elicitation/create', async () => {
    await first.stop('SIGKILL');
    await startServe(dir, { port: first.port });
    return { action: 'accept', content: {} };
  });
  const code = 'await tools.create_issue({ title: 1 }); await tools.delete_issue()';
  const { content } = await client.callTool({ name: 'run_script', arguments: { code } });
  expect(content[0].text).toContain('Patchbay stopped during this run');
  expect(content[0].text).toMatch(/already made.*: step "create_issue"\./);
  expect(written).toHaveLength(1);
});

test("after a crash, a script's record lists the writes that it had made, and the one that it had begun", async () => {
  const { url } = await startUpstream(async (request, response) => {
    if (request.url === '/fatal') await first.stop('SIGKILL');
    return request.url === '/refused' ? void response.writeHead(400).end() : {};
  });
  const step = (path, method = 'POST') => ({ steps: [{ http: { url: url + path, method } }] });
  const tools = { read: step('/a', 'GET'), add: step('/a'), refused: step('/refused'), fatal: step('/fatal') };
  const dir = makeWorkspace({ 'servers/api.yaml': stringify({ access: 'public', discovery: 'code', tools }) });
  const first = await startServe(dir);
  const client = await connect(`${first.url}/s/api/mcp`);
  const code = `for (const name of ['read', 'add', 'refused', 'add', 'fatal']) await tools[name]().catch(() => {})`;
  client.callTool({ name: 'run_script', arguments: { code } }).catch(() => {});
  await expect.poll(() => fetch(first.url).catch(() => 'gone'), { timeout: 20_000 }).toBe('gone');
  const { runtime } = await serveWorkspace(dir);
  const error = async () => {
    const [{ id }] = (await runtime.store.runs.list({ tool: 'run_script' }, { limit: 1 })).runs;
    return (await runtime.store.runs.get(id)).error?.message;
  };
  await expect.poll(error, { timeout: 20_000 }).toMatch(/made.*: step "add" 2 times\. .*may have.*: step "fatal"\.$/);
});

test('the chat asks before each write of a script, but not before its reads', async () => {
  const code = 'const price = await tools.price({ item: "tea" }); await tools.order({ item: "tea" }); return price';
  const files = { 'servers/shop.yaml': `discovery: code${SHOP}` };
  const { send, orders } = await openShop(callsThenEchoes(['shop__run_script', { code }]), files);
  const { conversation, pending } = await send('Order tea');
  expect(JSON.stringify(pending)).toContain('Run \\"order\\" with');
  expect(orders).toEqual([]);
  expect((await send({ conversation, approve: [pending[0].id] })).text).toBe('tea costs 3');
  const again = await send('Once more');
  expect((await send({ conversation: again.conversation, deny: [again.pending[0].id] })).text).toContain('was no');
  expect(orders).toEqual(['tea']);
});
