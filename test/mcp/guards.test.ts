import { request as httpRequest } from 'node:http';
import { describe, expect, test } from 'vitest';
import { bearer, connect, post, runCli, serveWorkspace, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { DEMO } from './demo-server.ts';

const PRIVATE = 'tools:\n  read_a:\n    result: a\n  write_b:\n    title: Secret\n    result: b\n';
const echo = toolCall('echo', { text: 'hi' });

describe('access', () => {
  test('a server is private by default, and /mcp shows each caller their own tools', async () => {
    const { url, runtime } = await serveWorkspace({
      'servers/demo.yaml': DEMO,
      'servers/inner.yaml': PRIVATE,
      'servers/pick.yaml': 'access: public\ninclude: [inner/*, demo/echo]\n',
    });
    const refused = await post(`${url}/s/inner/mcp`, toolCall('read_a'));
    expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, expect.stringMatching(/^Bearer/)]);
    expect((await post(`${url}/s/demo/mcp`, echo, bearer('pb_wrong'))).status).toBe(401);

    const key = await runtime.access.keys.create('reader', { allow: ['inner/read_*'] });
    const names = async (path, options) =>
      (await (await connect(url + path, options)).listTools()).tools.map((tool) => tool.name);
    expect((await names('/mcp')).filter((name) => !name.startsWith('demo__'))).toEqual(['pick__echo']);
    expect((await names('/mcp', { key })).filter((name) => !name.startsWith('demo__'))).toEqual([
      'inner__read_a',
      'pick__read_a',
      'pick__echo',
    ]);
    for (const name of ['write_b', 'Secret']) {
      expect((await post(`${url}/s/inner/mcp`, toolCall(name), bearer(key))).body.error.message).toContain(
        'Unknown tool',
      );
    }
    expect((await post(`${url}/mcp`, toolCall('inner__read_a'), bearer(key))).body.result.content[0].text).toBe('a');
    await runtime.access.keys.revoke('reader');
    expect((await post(`${url}/mcp`, toolCall('inner__read_a'), bearer(key))).status).toBe(401);
  });

  test('/mcp needs a key when no server is public', async () => {
    const { url } = await serveWorkspace({ 'servers/inner.yaml': PRIVATE, 'patchbay.yaml': 'query: inner/read_a' });
    expect((await post(`${url}/mcp`, { jsonrpc: '2.0', id: 1, method: 'tools/list' })).status).toBe(401);
    expect((await post(`${url}/mcp`, { query: 'anything' })).status).toBe(401);
  });

  test('a foreign Host or Origin is refused unless patchbay.yaml lists it', async () => {
    const settings = 'allowedHosts: [mcp.example]\nallowedOrigins: ["https://app.example"]\n';
    const { url } = await serveWorkspace({ 'servers/demo.yaml': DEMO, 'patchbay.yaml': settings });
    const withHost = (host, path = '/s/demo/mcp') =>
      new Promise((resolve) => {
        const headers = { host, 'content-type': 'application/json' };
        httpRequest(url + path, { method: 'POST', headers }, (response) => resolve(response.resume().statusCode)).end(
          JSON.stringify(echo),
        );
      });
    expect([
      await withHost('other.example'),
      await withHost('other.example', '/api/servers'),
      await withHost('mcp.example:443'),
    ]).toEqual([403, 403, 200]);
    for (const Origin of ['https://other.example', 'null'])
      expect((await post(`${url}/s/demo/mcp`, echo, { Origin })).status).toBe(403);
    const listed = await post(`${url}/s/demo/mcp`, echo, { Origin: 'https://app.example' });
    expect([listed.status, listed.headers.get('access-control-allow-origin')]).toEqual([200, 'https://app.example']);
  });
});

describe('bad requests', () => {
  const nested = (depth) =>
    JSON.stringify(toolCall('echo', { text: 'x', deep: 0 })).replace(
      '"deep":0',
      `"deep":${'['.repeat(depth - 3)}${']'.repeat(depth - 3)}`,
    );
  const ofSize = (bytes) => JSON.stringify(echo).padEnd(bytes);

  test('each gets a clear error, and the limits are exact', async () => {
    const { url } = await serveWorkspace({ 'servers/demo.yaml': DEMO });
    const send = (body, headers) => post(`${url}/s/demo/mcp`, body, headers);
    expect(await send('{"id":')).toMatchObject({ status: 400, body: { error: { code: -32700 } } });
    expect(await send({ id: 1, method: 'tools/list' })).toMatchObject({
      status: 400,
      body: { error: { code: -32600 } },
    });
    expect(await send(echo, { 'Content-Type': 'text/plain' })).toMatchObject({ status: 415 });
    expect(await send(echo, { 'Mcp-Session-Id': 'made.up' })).toMatchObject({ status: 404 });
    expect((await send(`\uFEFF${JSON.stringify(echo)}`)).status).toBe(200);
    expect((await send(nested(200))).status).toBe(200);
    expect((await send(nested(201))).body.error.message).toContain('limits.jsonDepth');
    expect((await send(nested(2_000_000))).body.error.message).toContain('200 levels');
    expect((await send(ofSize(16 * 2 ** 20))).status).toBe(200);
    expect(await send(ofSize(16 * 2 ** 20 + 1))).toMatchObject({
      status: 413,
      body: { error: { message: expect.stringContaining('16 MiB') } },
    });
    expect((await post(`${url}/s/nope/mcp`, echo)).status).toBe(404);
  });

  test('a batch is answered as one, and an ended session is gone', async () => {
    const { url } = await serveWorkspace({ 'servers/demo.yaml': DEMO });
    const address = `${url}/s/demo/mcp`;
    const params = { protocolVersion: '2025-03-26', capabilities: {}, clientInfo: { name: 'c', version: '1' } };
    const { headers } = await post(address, { jsonrpc: '2.0', id: 0, method: 'initialize', params });
    const session = { 'Mcp-Session-Id': headers.get('mcp-session-id') };
    const { body } = await post(address, [echo, { jsonrpc: '2.0', id: 2, method: 'ping' }], session);
    expect(body.map((answer) => answer.id).sort()).toEqual([1, 2]);
    expect((await fetch(address, { method: 'DELETE', headers: session })).status).toBe(200);
    expect((await post(address, echo, session)).status).toBe(404);
  });

  test('stdio answers a malformed line and goes on', async () => {
    const input = `{oops\n{"id":7}\n${JSON.stringify(echo)}\r\n`;
    const { stdout, code } = await runCli(['stdio', 'demo', '--dir', makeWorkspace({ 'servers/demo.yaml': DEMO })], {
      input,
    });
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([{ error: { code: -32700 } }, { id: 7, error: { code: -32600 } }, { id: 1, result: {} }]);
    expect(code).toBe(0);
  });
});
