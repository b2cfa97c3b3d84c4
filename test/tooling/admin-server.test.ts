import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { addAdminServer } from '../../src/serve/admin-server/admin-server.ts';
import { Toolbox } from '../../src/serve/chat/toolbox.ts';
import { bearer, connect, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';

const GREETER = `tools:
  greet:
    description: Greets a person.
    input: { type: object, properties: { name: { type: string } } }
    steps:
      - id: words
        set: Hello, \${{ args.name }}
`;

async function serveWithAdmin(files) {
  const served = await serveWorkspace(files);
  addAdminServer(served.runtime);
  return served;
}

async function openAssistant(files = {}) {
  const served = await serveWithAdmin(files);
  const client = await connect(`${served.url}/s/patchbay/mcp`, { key: served.key });
  const use = async (name, args = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(content[0].text);
    return structuredContent ?? content[0].text;
  };
  return { ...served, use };
}

test('an assistant checks, debugs, publishes and tests a server', async () => {
  const { use, dir, call } = await openAssistant();
  const draft = { id: 'greeter', source: GREETER };
  expect(await use('check_server', { ...draft, source: GREETER.replace('set:', 'sett:') })).toMatchObject({
    valid: false,
    problems: [expect.stringMatching(/^servers\/greeter.yaml:\d+:\d+: error: /)],
  });
  const debugged = await use('debug_tool', { ...draft, tool: 'greet', args: { name: 'Ada' } });
  expect(debugged).toMatchObject({ status: 'ok', steps: [{ id: 'words', output: 'Hello, Ada' }] });
  expect(existsSync(join(dir, 'servers/greeter.yaml'))).toBe(false);

  expect(await use('publish_server', draft)).toMatchObject({ version: 1, warnings: [] });
  expect((await use('list_servers')).servers).toMatchObject([{ id: 'greeter', toolNames: ['greet'] }]);
  const { runId } = await call('greeter/greet', { name: 'Bo' });
  expect((await use('list_runs')).runs.map(({ id }) => id)).toEqual([runId, debugged.run]);
  expect((await use('read_run', { run: runId })).steps[0].output).toBe('Hello, Bo');
  await use('save_test', { run: runId });
  expect(await use('run_tests')).toEqual({ passed: 1, failed: [] });
});

test('a change needs the revision that was read', async () => {
  const { use, dir } = await openAssistant({ 'servers/greeter.yaml': GREETER });
  const change = { id: 'greeter', edits: [{ old: 'greet:', new: 'hail:' }] };
  const stale = await use('read_server', { id: 'greeter' });
  expect(stale.source).toBe(GREETER);
  writeFiles(dir, { 'servers/greeter.yaml': `# Mine\n${GREETER}` });
  await expect(use('publish_server', change)).rejects.toThrow('give the revision');
  for (const [tool, args] of Object.entries({ publish_server: change, remove_server: { id: 'greeter' } }))
    await expect(use(tool, { ...args, revision: stale.revision })).rejects.toThrow('has changed since it was read');

  const { revision, ...page } = await use('read_server', { id: 'greeter', lines: 1 });
  expect(page).toEqual({ source: '# Mine\n', nextLine: 2, totalLines: 8 });
  const publish = (edit) => use('publish_server', { id: 'greeter', revision, edits: [edit] });
  await expect(publish({ old: 'e', new: 'x' })).rejects.toThrow('more than once');
  await expect(publish({ old: 'steps', new: 'stps' })).rejects.toThrow('Unknown key "stps"');
  const published = await publish(change.edits[0]);
  expect(published.warnings).toEqual([expect.stringContaining('Breaks callers')]);
  expect(readFileSync(join(dir, 'servers/greeter.yaml'), 'utf8')).toMatch(/^# Mine\ntools:\n {2}hail:/);
  await use('remove_server', { id: 'greeter', revision: published.revision });
  expect((await use('list_servers')).servers).toEqual([]);
});

test('the reference covers the steps, and its example is a valid file', async () => {
  const { use } = await openAssistant();
  expect(await use('read_reference', { topic: 'steps' })).toContain('## transaction');
  expect(JSON.parse(await use('read_reference', { topic: 'schema' })).properties).toHaveProperty('tools');
  const [, source] = /```yaml\n(.*?)```/s.exec(await use('read_reference'));
  expect((await use('check_server', { id: 'shop', source })).problems).toEqual([
    expect.stringContaining('CARRIER_KEY'),
  ]);
});

test('nobody but an admin sees it', async () => {
  const { url, key, runtime } = await serveWithAdmin({ 'servers/greeter.yaml': `access: public\n${GREETER}` });
  const callerKey = await runtime.access.keys.create('client', { allow: ['patchbay/*', 'greeter/*'] });
  for (const other of [callerKey, undefined]) {
    const { tools } = await (await connect(`${url}/mcp`, { key: other })).listTools();
    expect(tools.map(({ name }) => name)).toEqual(['greeter__greet']);
    const headers = { ...bearer(other), Accept: 'application/json, text/event-stream' };
    expect((await post(`${url}/s/patchbay/mcp`, toolCall('list_servers'), headers)).status).toBeGreaterThan(400);
    const { body } = await post(`${url}/mcp`, toolCall('patchbay__list_servers'), headers);
    expect(JSON.stringify(body)).toContain('Unknown tool');
  }
  for (const path of ['servers', 'tools'])
    expect(await (await fetch(`${url}/api/${path}`, { headers: bearer(key) })).text()).not.toContain('"patchbay"');
});

test('an admin has it on /mcp, but not in the chat', async () => {
  const { url, key, runtime } = await serveWithAdmin({ 'servers/greeter.yaml': GREETER });
  const { tools } = await (await connect(`${url}/mcp`, { key })).listTools();
  expect(tools.map(({ name }) => name)).toContain('patchbay__publish_server');
  const offered = new Toolbox(runtime, localIdentity(), true).definitions(false);
  expect(offered.map(({ name }) => name)).toEqual(['greeter__greet']);
});

test('the command serves it, and no file can reach it or take its id', async () => {
  const dir = makeWorkspace({
    'servers/a.yaml': 'include: [patchbay/*]',
    'servers/b.yaml': 'tools:\n  a:\n    steps:\n      - call: { tool: patchbay/list_runs }',
    'servers/patchbay.yaml': GREETER,
  });
  const key = (await runCli(['keys', 'create', 'assistant', '--admin', '--dir', dir])).stdout.trim();
  const { url } = await startServe(dir);
  const client = await connect(`${url}/s/patchbay/mcp`, { key });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('publish_server');
  const { stdout } = await runCli(['check', '--json', '--dir', dir]);
  expect(JSON.parse(stdout).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('There is no server "patchbay"'),
    expect.stringContaining('There is no server "patchbay"'),
    expect.stringContaining('The id "patchbay" belongs to'),
  ]);
});
