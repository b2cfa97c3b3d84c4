import { describe, expect, test } from 'vitest';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { DEMO } from './demo-server.ts';
import { WAYS_IN } from './ways-in.ts';

const SHOP = `access: public
resources:
  order:
    uri: shop://orders/{id}
    steps:
      - fail: No such order.
  broken:
    uri: shop://broken
    result: \${{ JSON.parse('{') }}
tools:
  once:
    rateLimit: { calls: 1, per: 1h }
    result: done
`;

describe.each(WAYS_IN)('over $name', ({ open, directRoute }) => {
  test('errors have the codes of the revision', async () => {
    const { url, dir } = await serveWorkspace({ 'servers/shop.yaml': SHOP }, { directRoute });
    const { ask, modern } = await open(`${url}/s/shop/mcp`, dir);
    const errorOf = async (method, params) => JSON.parse(await ask({ method, params })).error;

    for (const method of ['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list']) {
      expect(await errorOf(method, '"cursor":"page-2"')).toMatchObject({ code: -32602 });
      expect(await errorOf(method, '"cursor":""')).toBeUndefined();
    }
    for (const uri of ['shop://nothing', 'patchbay://results/forged']) {
      const { code, data } = await errorOf('resources/read', `"uri":"${uri}"`);
      expect([code, data]).toEqual([modern ? -32602 : -32002, { uri }]);
    }
    if (!modern) expect(await errorOf('resources/subscribe', '"uri":"shop://nothing"')).toMatchObject({ code: -32002 });
    expect(await errorOf('prompts/get', '"name":"nothing"')).toMatchObject({ code: -32602 });
    expect(await errorOf('resources/read', '"uri":"shop://orders/1"')).toMatchObject({
      code: 422,
      data: { code: 'failed' },
    });
    expect(await errorOf('resources/read', '"uri":"shop://broken"')).toMatchObject({
      code: -32603,
      data: { code: 'expression_error' },
    });
    expect(await errorOf('tools/call', '"name":"once"')).toBeUndefined();
    expect(await errorOf('tools/call', '"name":"once"')).toMatchObject({ code: 429, data: { code: 'rate_limited' } });
  });
});

test('a refusal over HTTP has its status as its code', async () => {
  const { url } = await serveWorkspace({ 'servers/inner.yaml': 'tools:\n  a:\n    result: a\n' });
  expect(await post(`${url}/s/inner/mcp`, toolCall('a'))).toMatchObject({
    status: 401,
    body: { error: { code: 401 } },
  });
});

test('stdio answers a batch in one line, and refuses an id that is in use', async () => {
  const { url, dir } = await serveWorkspace({ 'servers/demo.yaml': DEMO });
  const { send, write } = await WAYS_IN.at(-1).open(`${url}/s/demo/mcp`, dir);
  const batch = [toolCall('echo', { text: 'a' }, 1), { jsonrpc: '2.0', id: 2, method: 'ping' }];
  expect(
    JSON.parse(await send(JSON.stringify(batch)))
      .map(({ id }) => id)
      .sort(),
  ).toEqual([1, 2]);
  expect(JSON.parse(await send('[]')).error.code).toBe(-32600);
  write(JSON.stringify(toolCall('slow', {}, 3)));
  expect(JSON.parse(await send(JSON.stringify(toolCall('echo', { text: 'a' }, 3)))).error.code).toBe(-32600);
});

test('sign-in is offered only where it would open something', async () => {
  const tool = 'tools:\n  a:\n    result: a\n';
  const open = { 'servers/open.yaml': `access: public\n${tool}` };
  const { url } = await serveWorkspace({
    ...open,
    'servers/inner.yaml': tool,
    'servers/partly.yaml': `access: public\n${tool}    allow: { groups: [staff] }\n`,
  });
  const statusOf = async (path, base = url) =>
    (await fetch(`${base}/.well-known/oauth-protected-resource${path}`)).status;
  // Clients fall back to the bare path when an address has no metadata of its own.
  for (const path of ['/s/open/mcp', '', '/s/nope/mcp']) expect([path, await statusOf(path)]).toEqual([path, 404]);
  for (const path of ['/s/inner/mcp', '/s/partly/mcp', '/mcp'])
    expect([path, await statusOf(path)]).toEqual([path, 200]);
  expect(await statusOf('/mcp', (await serveWorkspace(open)).url)).toBe(404);
  const { headers } = await post(`${url}/s/open/mcp`, toolCall('a'), bearer('pb_wrong'));
  expect(headers.get('www-authenticate')).toBe('Bearer error="invalid_token"');
});
