import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { connect, runCli, serveWorkspace, startServe } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

const ASKS = { elicitation: { form: {} } };
const ISSUES = [{ number: 1, title: 'Leak', user: { login: 'ana', id: 7 } }];
const tracker = (toolRules) =>
  stringify({
    access: 'public',
    toolRules,
    tools: {
      list_issues: { description: 'Lists.', result: ISSUES },
      delete_issue: { result: { deleted: true, log: 'long' } },
      delete_draft: { result: 'Gone.' },
      purge: { result: 'Purged.' },
      tidy: { steps: [{ call: { tool: 'tracker/purge' } }] },
    },
  });

async function asked(address, answer = () => 'accept') {
  const client = await connect(address, { capabilities: ASKS });
  const questions = [];
  client.setRequestHandler('elicitation/create', async ({ params }) => {
    questions.push(params.message);
    return { action: await answer(), content: {} };
  });
  return { client, questions, call: (name, args) => client.callTool({ name, arguments: args }) };
}

test('one line guards every delete, and a later one makes an exception', async () => {
  const rules = { 'delete_*': { confirm: true }, '*_issue': { confirm: true }, delete_draft: { confirm: false } };
  const { url } = await serveWorkspace({ 'servers/tracker.yaml': tracker(rules) });
  const { call, questions } = await asked(`${url}/s/tracker/mcp`, () => 'decline');
  expect((await call('delete_issue')).content[0].text).toContain('The answer was no');
  expect((await call('delete_draft')).content[0].text).toBe('Gone.');
  expect(questions).toEqual(['Run "delete_issue"?']);
});

test('a hidden tool is not listed, called or included, but a step can call it', async () => {
  const { url } = await serveWorkspace({
    'servers/tracker.yaml': tracker({ purge: { hidden: true } }),
    'servers/desk.yaml': 'access: public\ninclude: [tracker/*]\ntoolRules: { "*": { hidden: false } }',
  });
  for (const id of ['tracker', 'desk']) {
    const { client, call } = await asked(`${url}/s/${id}/mcp`);
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('purge');
    await expect(call('purge')).rejects.toThrow('Unknown tool "purge"');
    expect((await call('tidy')).content[0].text).toBe('Purged.');
  }
});

test('rules on included tools hold only at the server that has them', async () => {
  const toolRules = { list_issues: { description: 'Open issues.', pick: ['number', 'user.login'] } };
  const { url } = await serveWorkspace({
    'servers/tracker.yaml': tracker(),
    'servers/desk.yaml': stringify({ access: 'public', include: ['tracker/*'], toolRules }),
  });
  const [desk, source] = [await asked(`${url}/s/desk/mcp`), await asked(`${url}/s/tracker/mcp`)];
  expect((await desk.client.listTools()).tools[0].description).toBe('Open issues.');
  expect((await desk.call('list_issues')).content[0].text).toBe('[{"number":1,"user":{"login":"ana"}}]');
  expect(JSON.parse((await source.call('list_issues')).content[0].text)).toEqual(ISSUES);
});

test('rules reach hosted tools', async () => {
  const source = await serveWorkspace({ 'servers/tracker.yaml': tracker() });
  const toolRules = { delete_issue: { confirm: true, pick: ['deleted'] }, purge: { hidden: true } };
  const service = { url: `${source.url}/s/tracker/mcp` };
  const { url } = await serveWorkspace({ 'servers/far.yaml': stringify({ access: 'public', service, toolRules }) });
  const { client, call, questions } = await asked(`${url}/s/far/mcp`);
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain('purge');
  expect((await call('delete_issue')).structuredContent).toEqual({ deleted: true });
  expect(questions).toHaveLength(1);
});

test.each([
  ['decline', expect.stringContaining('The answer was no')],
  ['accept', '{"deleted":true}'],
])("an including server's rules still hold after a crash: %s", async (action, text) => {
  const toolRules = { 'delete_*': { confirm: true, pick: ['deleted'] } };
  const dir = makeWorkspace({
    'servers/tracker.yaml': tracker(),
    'servers/desk.yaml': stringify({ access: 'public', include: ['tracker/*'], toolRules }),
  });
  const first = await startServe(dir);
  const { call } = await asked(`${first.url}/s/desk/mcp`, async () => {
    await first.stop('SIGKILL');
    await startServe(dir, { port: first.port });
    return action;
  });
  expect((await call('delete_issue')).content[0].text).toEqual(text);
});

test('a rule can name a method, and one that matches nothing is warned of', async () => {
  const step = (method) => ({
    description: 'A request.',
    steps: [{ http: { connection: 'api', method, path: '/pins' } }],
  });
  const source = stringify({
    connections: { api: { http: 'http://127.0.0.1:9' } },
    toolRules: { 'DELETE *': { hidden: true }, 'Unpin*': { confirm: true } },
    tools: { unpin: step('DELETE'), pin: step('POST') },
  });
  const dir = makeWorkspace({ 'servers/pins.yaml': source });
  const [listed, checked] = await Promise.all([
    runCli(['tools', 'pins', '--json', '--dir', dir]),
    runCli(['check', '--dir', dir]),
  ]);
  expect(JSON.parse(listed.stdout).tools.map(({ name }) => name)).toEqual(['pin']);
  expect((checked.stdout + checked.stderr).match(/The rule ".*" matches no tool/g)).toEqual([
    'The rule "Unpin*" matches no tool',
  ]);
});

test("a file's pick refuses lines of text that it cannot trim, and lets a short message pass", async () => {
  const tools = { rows: { result: 'name,pay\nAda,7' }, done: { result: 'Done.' } };
  const { call } = await openWorkspace({
    'servers/a.yaml': JSON.stringify({ tools, toolRules: { '*': { pick: ['name'] } } }),
  });
  expect((await call('a/rows')).text).toMatch(/^(?!.*Ada).*"pick" cannot keep fields/s);
  expect((await call('a/done')).text).toBe('Done.');
});
