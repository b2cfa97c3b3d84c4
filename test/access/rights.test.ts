import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { eventually, modern, TASKS } from '../durable/harness.ts';
import { latestResults, startModel } from '../support/model.ts';
import { bearer, connect, post, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { callWith, HandClient, signedIn, WHOAMI } from './visitor.ts';

const HR = `
tools:
  holidays: { description: Days off., result: open }
  Pay slip:
    title: Monthly salary
    description: Salary for a month.
    allow: &payroll
      keys: [payroll-job]
      users: ['*@finance.example.com']
      groups: [finance]
      scopes: ['pay:read']
    result: classified
resources:
  bands: { uri: 'hr://bands', allow: *payroll, result: classified }
prompts:
  raise:
    allow: *payroll
    arguments: { who: { complete: [classified] } }
    result: classified
`;

const FILES = {
  'patchbay.yaml': 'query: hr/pay_slip',
  'servers/hr.yaml': HR,
  'servers/desk.yaml': 'include: [hr/*]',
  'servers/finder.yaml': 'include: [hr/*]\ndiscovery: search',
};

const ALLOWED = {
  'payroll-job': {},
  'by-user': { email: 'Ana@Finance.example.com' },
  'by-group': { groups: ['finance'] },
  'by-scope': { scopes: ['pay'] },
  'by-admin': { admin: true },
};
const REFUSED = {
  plain: {},
  'other-user': { email: 'ana@finance.example.com.elsewhere.invalid', groups: ['sales'], scopes: ['pay:write'] },
  narrowed: { groups: ['finance'], allow: ['*/holidays'] },
};

/** For each way to the restricted items, whether it showed them to this key. */
async function waysOpenTo(url, key, era) {
  const at = (path) => connect(url + path, { key, era });
  const [hr, desk, finder, all] = await Promise.all(['/s/hr/mcp', '/s/desk/mcp', '/s/finder/mcp', '/mcp'].map(at));
  const raise = { type: 'ref/prompt', name: 'raise' };
  const ways = {
    list: hr.listTools(),
    call: hr.callTool({ name: 'pay_slip' }),
    key: hr.callTool({ name: 'Pay slip' }),
    title: hr.callTool({ name: 'Monthly salary' }),
    togetherList: all.listTools(),
    togetherCall: all.callTool({ name: 'hr__pay_slip' }),
    includeList: desk.listTools(),
    includeCall: desk.callTool({ name: 'pay_slip' }),
    search: finder.callTool({ name: 'search_tools', arguments: { query: 'salary' } }),
    searchCall: finder.callTool({ name: 'call_tool', arguments: { name: 'pay_slip' } }),
    resources: hr.listResources(),
    resource: hr.readResource({ uri: 'hr://bands' }),
    prompts: hr.listPrompts(),
    prompt: hr.getPrompt({ name: 'raise' }),
    completion: hr.complete({ ref: raise, argument: { name: 'who', value: '' } }),
    query: post(`${url}/mcp`, { query: 'x' }, bearer(key)).then(({ body }) => body),
  };
  const shown = Object.values(ways).map((way) => way.then(JSON.stringify, () => ''));
  const results = await Promise.all(shown);
  expect((await hr.callTool({ name: 'holidays' })).content[0].text).toBe('open');
  return Object.keys(ways).map((way, index) => [way, /classified|Salary for|"bands"|"raise"/.test(results[index])]);
}

test.each(['modern', 'old'])('a rule by key, user, group or scope holds by every route (%s client)', async (era) => {
  const { url, runtime } = await serveWorkspace(FILES);
  for (const [name, grants] of Object.entries({ ...ALLOWED, ...REFUSED })) {
    const ways = await waysOpenTo(url, await runtime.access.keys.create(name, grants), era);
    expect(ways, name).toEqual(ways.map(([way]) => [way, name in ALLOWED]));
  }
});

test('a forbidden tool is answered as one that does not exist, and is not suggested', async () => {
  const { url, runtime } = await serveWorkspace(FILES);
  const key = await runtime.access.keys.create('plain');
  const refusal = async (name) => (await callWith(`${url}/s/hr/mcp`, key, name)).body.error.message.replace(name, '…');
  expect(await refusal('pay_slip')).toBe(await refusal('pay_slap'));
});

test('the chat offers and runs only the tools that its caller may use', async () => {
  const model = await startModel((request) =>
    request.messages.at(-1).role === 'tool'
      ? { text: latestResults(request).join() }
      : { calls: [['hr__pay_slip', {}]] },
  );
  const { url, runtime } = await serveWorkspace({ 'servers/hr.yaml': HR }, { env: model.env });
  const ask = async (name, grants) => {
    const { body } = await post(
      `${url}/api/chat`,
      { message: 'Pay?' },
      bearer(await runtime.access.keys.create(name, grants)),
    );
    return [body.text, model.requests.at(-1).tools.map((tool) => tool.name)];
  };
  expect(await ask('in', { groups: ['finance'] })).toEqual(['classified', ['hr__holidays', 'hr__pay_slip']]);
  expect(await ask('out', {})).toEqual([expect.not.stringContaining('classified'), ['hr__holidays']]);
});

test('a task is under the rule, is hidden from other callers, and gives what its record masks', async () => {
  const { url, runtime } = await serveWorkspace({
    'servers/hr.yaml': `
tools:
  export:
    task: true
    allow: { groups: [finance] }
    sensitive: [salary]
    result: { salary: classified }
`,
  });
  const keyIn = (name, group) => runtime.access.keys.create(name, { groups: [group] });
  const [ana, bo, outsider] = [await keyIn('ana', 'finance'), await keyIn('bo', 'finance'), await keyIn('cy', 'sales')];
  const send = (key, method, params) => modern(`${url}/s/hr/mcp`, method, params, { key, capabilities: TASKS });
  expect((await send(outsider, 'tools/call', { name: 'export' })).rpcError.message).toContain('Unknown tool');
  const { taskId } = await send(ana, 'tools/call', { name: 'export' });
  await eventually(async () => (await send(ana, 'tasks/get', { taskId })).result?.structuredContent).toEqual({
    salary: 'classified',
  });
  expect(await send(bo, 'tasks/get', { taskId })).toMatchObject({ rpcError: { code: -32602 } });
  expect(JSON.stringify(await runtime.store.db.selectFrom('runs').selectAll().execute())).not.toContain('classified');
});

test("a server's rule and its toolRules hold on a public server too, and an include cannot loosen them", async () => {
  const { url, runtime } = await serveWorkspace({
    'servers/team.yaml': `access: public\nallow: { groups: [team] }${WHOAMI}`,
    'servers/mixed.yaml': `access: public\ntoolRules:\n  who*: { allow: { groups: [team] } }${WHOAMI}  free: { result: 1 }`,
    'servers/lobby.yaml': 'access: public\ninclude: [team/*]',
  });
  const keys = [
    undefined,
    await runtime.access.keys.create('out'),
    await runtime.access.keys.create('in', { groups: ['team'] }),
  ];
  const outcomes = (id, tool) =>
    Promise.all(
      keys.map(async (key) => {
        const { status, body } = await callWith(`${url}/s/${id}/mcp`, key, tool);
        return status === 200 ? (body.error ? 'unknown' : 'ok') : status;
      }),
    );
  expect(await outcomes('team')).toEqual([401, 403, 'ok']);
  expect(await outcomes('mixed')).toEqual(['unknown', 'unknown', 'ok']);
  expect(await outcomes('mixed', 'free')).toEqual(['ok', 'ok', 'ok']);
  expect(await outcomes('lobby')).toEqual(['unknown', 'unknown', 'ok']);
});

test.each(['', 'cache: 5m'])('two users of one SQL tool each see only their own rows (%s)', async (cache) => {
  const dir = makeWorkspace({
    'servers/notes.yaml': `
connections:
  db: { sqlite: ./notes.db }
tools:
  mine:
    steps:
      - ${cache}
        sql:
          connection: db
          query: select text from notes where owner = :owner
          params:
            owner: \${{ caller.email }}
  through_a_call:
    steps:
      - ${cache}
        call: { tool: notes/mine }
`,
  });
  new Database(join(dir, 'notes.db'))
    .exec(
      "create table notes (owner, text); insert into notes values ('ana@example.com', 'a'), ('bo@example.com', 'b')",
    )
    .close();
  const served = await serveWorkspace(dir);
  const ana = (await (await HandClient.register(await signedIn(served, 'Ana@example.com'))).tokens('/s/notes/mcp'))
    .access_token;
  const bo = await served.runtime.access.keys.create('bo', { email: 'bo@example.com' });
  const pretence = { caller: { email: 'ana@example.com' }, owner: 'ana@example.com' };
  const read = async (credential, tool) =>
    (await callWith(`${served.url}/s/notes/mcp`, credential, tool, pretence)).body.result;
  for (const tool of ['mine', 'mine', 'through_a_call', 'through_a_call']) {
    expect((await read(ana, tool)).content[0].text).toBe('[{"text":"a"}]');
    expect((await read(bo, tool)).content[0].text).toBe('[{"text":"b"}]');
    expect(await read(served.key, tool)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('caller.email') }],
    });
  }
  const records = [];
  for await (const record of served.runtime.store.runs.all()) records.push(record);
  expect(records.some(({ steps }) => steps.some((step) => step.cached))).toBe(cache !== '');
});
