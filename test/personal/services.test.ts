import { expect, test } from 'vitest';
import { eventually, isRunning, node, plain, serviceFile } from '../services/hosting.ts';
import { startProtected } from '../services/protected-server.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { withPeople } from './own-api.ts';

const serve = async (service) => withPeople(await serveWorkspace({ 'servers/up.yaml': serviceFile(service) }), 'up');
const pidOf = async (person) => Number((await person.call('pid')).text);

async function serveProcesses(options = {}) {
  const served = await serve(plain({}, { protocol: 'legacy', personal: { env: 'OWN_TOKEN', ...options } }));
  await served.ann.paste('token-of-ann', 'service');
  await served.bob.paste('token-of-bob', 'service');
  return served;
}

test("each caller has a process with their own token, which is masked and stays out of the service's log", async () => {
  const { ann, bob, admin, url } = await serveProcesses();
  const client = await connect(`${url}/s/up/mcp`, { key: admin.key });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('pid');
  expect((await admin.call('pid')).text).toContain('/connect/');

  const [first, again, other] = await Promise.all([pidOf(ann), pidOf(ann), pidOf(bob)]);
  expect([again, other === first]).toEqual([first, false]);
  // Only a caller's own token is masked in their result, so this also shows whose it is.
  expect(JSON.parse((await ann.call('env')).text).OWN_TOKEN).toBe('[secret]');
  expect(JSON.stringify((await admin.api('GET', '/api/services/up/logs')).body)).not.toContain('OWN_TOKEN');
  expect((await admin.api('GET', '/api/services/up')).body.health.status).toBe('healthy');

  await ann.api('DELETE', '/api/me/credentials/up/service');
  await eventually(() => isRunning(first)).toBe(false);
  expect(await pidOf(bob)).toBe(other);
});

test('there are at most `max` processes, a busy one finishes first, and an idle one stops', async () => {
  const { ann, bob } = await serveProcesses({ max: 1, idle: '500ms' });
  const first = await pidOf(ann);
  const busy = ann.call('block', { ms: 300 });
  const second = await pidOf(bob);
  expect([(await busy).isError, isRunning(first)]).toEqual([undefined, false]);
  await eventually(() => isRunning(second)).toBe(false);
  expect(await pidOf(bob)).toBeGreaterThan(0);
});

test('a process that does not start fails its call with the cause', async () => {
  const { ann, admin } = await serve({ command: 'no-such-program', personal: { env: 'OWN_TOKEN' } });
  await ann.paste('token-of-ann', 'service');
  expect((await ann.call('anything')).text).toMatch(/did not start.*no-such-program/);
  expect((await admin.api('GET', '/api/services/up')).body.health.status).toBe('degraded');
});

test('each caller signs in to a remote service, whose tools are listed to them from then on, also after a restart', async () => {
  const upstream = await startProtected();
  const { ann, bob, url, dir, runtime } = await serve({ url: upstream.url, personal: true, checkEvery: '1h' });
  const listed = async (at, { key }) =>
    (await connect(`${at}/s/up/mcp`, { key })).listTools().then(({ tools }) => tools.map(({ name }) => name));
  expect(await listed(url, ann)).toEqual(['connect']);
  for (const tool of ['connect', 'echo']) expect((await ann.call(tool)).text).toContain('/connect/');

  expect((await ann.signIn('service')).status).toBe(303);
  expect(await listed(url, ann)).toContain('echo');
  expect([(await ann.call('echo')).isError, (await bob.call('echo')).isError]).toEqual([undefined, true]);
  const resources = async ({ key }) =>
    (await (await connect(`${url}/s/up/mcp`, { key })).listResources()).resources.length;
  expect([(await resources(ann)) > 0, await resources(bob)]).toEqual([true, 0]);

  upstream.valid.clear();
  const calls = await Promise.all([1, 2, 3, 4, 5].map(() => ann.call('echo', { leaked: upstream.issued[0] })));
  expect(calls.filter(({ isError, text }) => isError || text.includes(upstream.issued[0]))).toEqual([]);
  expect(upstream.grants).toEqual(['authorization_code', 'refresh_token']);

  await runtime.close();
  const restarted = (await serveWorkspace(dir)).url;
  expect(await listed(restarted, ann)).toContain('echo');
  expect(await listed(restarted, bob)).toEqual(['connect']);

  upstream.valid.clear();
  upstream.refreshTokens.clear();
  expect((await ann.call('echo', {}, restarted)).text).toMatch(/no longer accepts.*\/connect\/\S+$/s);
});

const LISTS_BY_TOKEN = `
import { createInterface } from 'node:readline';
const who = process.env.OWN_TOKEN.replace('token-of-', '');
const named = [{ name: 'notes', description: 'Reads the diary-' + who }, { name: 'only_' + who }];
const results = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {}, prompts: {} }, serverInfo: { name: 'own', version: '1' } },
  'tools/list': { tools: named.map((tool) => ({ ...tool, inputSchema: { type: 'object' } })) },
  'prompts/list': { prompts: named },
  'tools/call': { content: [{ type: 'text', text: who }] },
};
for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
}`;

test("nobody sees a tool or a prompt as another caller's credential gave it", async () => {
  const service = { ...node('--input-type=module', '-e', LISTS_BY_TOKEN), protocol: 'legacy' };
  const files = {
    'servers/up.yaml': serviceFile({ ...service, personal: { env: 'OWN_TOKEN' } }),
    'servers/all.yaml': 'include: [up/*]\nclientCache: { for: 1h, shared: true }',
    'servers/find.yaml': 'include: [up/*]\ndiscovery: search',
  };
  const { ann, bob, admin, url } = await withPeople(await serveWorkspace(files), 'up');
  for (const [name, person] of Object.entries({ ann, bob })) {
    await person.paste(`token-of-${name}`, 'service');
    expect((await person.call('notes')).text).toBe(name);
  }
  const ownersSeenBy = async ({ key }, path, read = (client) => client.listTools()) => {
    const text = JSON.stringify(await read(await connect(url + path, { key })));
    return [...new Set(text.match(/(?<=diary-|only_)(ann|bob)/g))];
  };
  const search = (client) => client.callTool({ name: 'search_tools', arguments: { query: 'read diary' } });
  for (const [person, own] of [
    [ann, ['ann']],
    [bob, ['bob']],
    [admin, []],
  ]) {
    for (const path of ['/mcp', '/s/up/mcp', '/s/all/mcp']) expect(await ownersSeenBy(person, path)).toEqual(own);
    expect(await ownersSeenBy(person, '/s/up/mcp', (client) => client.listPrompts())).toEqual(own);
    expect(await ownersSeenBy(person, '/s/find/mcp', search)).toEqual(own);
  }
  const including = await connect(`${url}/s/all/mcp`, { key: ann.key });
  expect((await including.listTools()).cacheScope).not.toBe('public');
  const together = await connect(`${url}/mcp`, { key: bob.key });
  expect((await together.callTool({ name: 'up__notes' })).content[0].text).toBe('bob');
  for (const path of ['tools', 'services/up', 'editor/files/up/borrowed-tools', 'editor/files/all/borrowed-tools'])
    expect(JSON.stringify((await admin.api('GET', `/api/${path}`)).body)).not.toMatch(/(diary-|only_)(ann|bob)/);

  await ann.api('DELETE', '/api/me/credentials/up/service');
  await eventually(() => ownersSeenBy(ann, '/s/up/mcp')).toEqual([]);
});
