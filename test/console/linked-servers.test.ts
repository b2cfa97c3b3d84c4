import { expect, test } from 'vitest';
import { signedIn } from '../access/visitor.ts';
import { connect, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { apiClient } from './api-client.ts';
import { LINKED, PAYMENTS } from './people.ts';

async function serve(files) {
  const served = await serveWorkspace(files, { allowProblems: true });
  const send = apiClient(served);
  const each = async (read) => Object.fromEntries((await send('GET /api/servers')).body.map((s) => [s.id, read(s)]));
  const toolsOf = async (id, key) =>
    (await (await connect(`${served.url}/s/${id}/mcp`, { key })).listTools()).tools.map(({ name }) => name);
  return { ...served, send, each, toolsOf };
}

test.each([
  ['disabled', 'PATCH /api/servers/stock', { disabled: true }],
  ['deleted', 'DELETE /api/servers/stock', undefined],
])('servers that need a %s one, even through others, are degraded, and no other is', async (word, route, body) => {
  const { send, each } = await serve(LINKED);
  expect(await each(({ usedBy }) => usedBy)).toEqual({
    stock: ['audit', 'desk', 'front'],
    desk: ['audit', 'front', 'report'],
    front: ['audit'],
    report: [],
    audit: [],
  });
  await send(route, body);
  const degraded = { status: 'degraded', lastError: expect.stringMatching(new RegExp(`"stock", which \\w+ ${word}`)) };
  expect(await each(({ health }) => health)).toMatchObject({
    desk: degraded,
    front: degraded,
    audit: degraded,
    report: { status: 'healthy' },
  });
});

test("a resource's call counts, and so does a service that is down", async () => {
  const { each } = await serve({
    'servers/crm.yaml': 'service:\n  command: no-such-program-here\n',
    'servers/notes.yaml':
      'resources:\n  today:\n    uri: notes://today\n    steps:\n      - call: { tool: crm/list }\n',
  });
  await expect
    .poll(async () => (await each(({ health }) => health)).notes, { timeout: 20_000 })
    .toEqual({ status: 'degraded', lastError: 'It uses the server "crm", which is down.' });
});

test("a server's key reaches what it includes, and nothing else of those servers", async () => {
  const { send, toolsOf } = await serve({ ...LINKED, 'servers/open.yaml': 'access: public\ninclude: [stock/wipe]\n' });
  const { allow } = (await send('GET /api/servers/front/address')).body;
  const { key, warnings } = (await send('POST /api/keys', { name: 'front', allow })).body;
  expect(warnings).toBeUndefined();
  expect(await toolsOf('front', key)).toEqual(['get_level']);
  expect(await toolsOf('stock', key)).toEqual(['get_level']);
  expect((await send('GET /api/servers/open/address')).body).toMatchObject({ isPrivate: true, restrictedTools: 0 });
});

test.each([
  ['stok/*', '"stok/*" matches no server. Did you mean "stock"?'],
  ['stock/get_levle', '"stock/get_levle" matches no tool. Did you mean "get_level"?'],
  ['*/delete_*', '"*/delete_*" matches no tool.'],
  ['desk/wipe', 'the key also needs stock/wipe.'],
])('the key pattern %s gets a warning, or with "strict" a refusal', async (pattern, said) => {
  const { send } = await serve(LINKED);
  const request = { name: 'typo', allow: ['report/greet', pattern] };
  expect((await send('POST /api/keys', { ...request, strict: true })).body.error.message).toContain(said);
  expect((await send('POST /api/keys', request)).body.warnings).toEqual([expect.stringContaining(said)]);
});

test.each([
  ['a public server', { 'servers/open.yaml': 'access: public\n' }, 'open'],
  ['only private servers', {}, 'sign-in'],
  ['"signIn"', { 'servers/open.yaml': 'access: public\n', 'patchbay.yaml': 'signIn: {}\n' }, 'sign-in'],
  ['no way to sign in', { 'patchbay.yaml': 'signIn: { builtIn: false }\n' }, 'key'],
])('with %s, /mcp does what the list of addresses says', async (_, files, welcome) => {
  const { send, url } = await serve({ 'servers/pay.yaml': PAYMENTS, ...files });
  const { status, headers } = await post(`${url}/mcp`, { jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const asks = headers.get('www-authenticate')?.includes('resource_metadata') ? 'sign-in' : 'key';
  expect(status === 200 ? 'open' : asks).toBe(welcome);
  expect((await send('GET /api/addresses')).body.all.welcome).toBe(welcome);
});

test('a caller is told only of its own questions, and of the servers that it may use', async () => {
  const { send, url, runtime } = await serve({
    'servers/pay.yaml': PAYMENTS,
    'servers/hr.yaml': 'allow: { groups: [hr] }\n',
    'servers/old.yaml': 'disabled: true\n',
  });
  for (const name of ['ana', 'bo']) {
    const key = await runtime.access.keys.create(name);
    await post(`${url}/s/pay/mcp`, toolCall('pay', { invoice: name }), { authorization: `Bearer ${key}` });
    const own = apiClient({ url, key });
    expect((await own('GET /api/approvals')).body.map(({ run }) => run.caller.name)).toEqual([name]);
    expect((await own('GET /api/addresses')).body.servers.map(({ id }) => id)).toEqual(['pay']);
  }
  expect((await send('GET /api/approvals')).body).toHaveLength(2);
});

test('a page that was opened for someone else is refused', async () => {
  const visitor = await signedIn(await serve({}), 'ana@example.com', { role: 'admin' });
  const { status } = await visitor.send('POST', '/api/keys', { name: 'k' }, { 'x-patchbay-user': 'admin key%3Aother' });
  expect(status).toBe(401);
});
