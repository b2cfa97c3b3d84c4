import { text as bodyOf } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/base/exact-json.ts';
import { exactBody } from '../../src/services/remote/exact-body.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { host, plain } from './hosting.ts';
import { startRemote } from './remote-servers.ts';

const ID = '9007199254740993';
const RESULT = { content: [], structuredContent: { id: `digits:${ID}`, count: 2 } };
const withInteger = { type: 'object', properties: { id: { type: 'integer' } } };
const listing = (schemas) => ({ pages: { first: { tools: [{ name: 'raw', ...schemas }] } } });

test('a stdio service loses no digit', async () => {
  const { result } = await (await host(plain())).use('raw', { result: RESULT });
  expect(result).toEqual({ content: [], structuredContent: { id: ID, count: 2 } });
});

test.each([
  ['application/json', (json) => json],
  ['text/event-stream', (json) => `event: message\r\ndata: ${json.replace(',', ',\r\ndata: ')}\r\n\r\n`],
])('nor does a reply in %s', async (type, frame) => {
  const intercept = (_request, response, body) => {
    if (body?.method !== 'tools/call') return false;
    const json = `{"jsonrpc":"2.0","id":${body.id},"result":{"content":[],"structuredContent":{"id":${ID}}}}`;
    return response.writeHead(200, { 'content-type': type }).end(frame(json));
  };
  const { use } = await host({ url: (await startRemote('legacy', { intercept })).url });
  expect((await use('echo')).data).toEqual({ id: ID });
});

test('an event stream reads the same wherever it is split', async () => {
  const bytes = Buffer.from(': hi\r\n\r\nid: 1\r\ndata: 北\r\ndata:京\r\n\r\ndata: b\r\r');
  for (let at = 1; at < bytes.length; at++) {
    const body = ReadableStream.from([bytes.subarray(0, at), bytes.subarray(at)]).pipeThrough(exactBody(true));
    expect(await new Response(body).text()).toBe(': hi\n\nid: 1\ndata: 北\ndata: 京\n\ndata: b\n\n');
  }
});

test('where the output schema wants a number, a client is told the digits and a step gets them', async () => {
  const files = {
    'servers/own.yaml': 'tools:\n  via:\n    steps:\n      - call: { tool: up/raw, args: "${{ args }}" }\n',
  };
  const { url, key, call } = await host(plain(listing({ outputSchema: withInteger })), { files, open: serveWorkspace });
  const client = await connect(`${url}/s/up/mcp`, { key });
  await client.listTools();
  const { content } = await client.callTool({ name: 'raw', arguments: { result: RESULT } });
  expect(content[0].text).toContain(`With every digit, it is: {"id":"${ID}"`);
  expect((await call('own/via', { result: RESULT })).data.id).toBe(ID);
});

test('an integer argument that was rounded does not reach the service', async () => {
  const { use } = await host(plain(listing({ inputSchema: withInteger })));
  expect((await use('raw', { id: Number(ID) })).text).toContain('"id" is too large');
});

test('a long argument reaches a remote service as the same number', async () => {
  const bodies = [];
  const api = await startUpstream(async (request, response) => {
    const text = await bodyOf(request);
    const { id, method } = JSON.parse(text || '{}');
    if (method === 'tools/call') bodies.push(text);
    const result = {
      initialize: {
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'a', version: '1' },
      },
      'tools/list': { tools: [{ name: 'take', inputSchema: withInteger }] },
    }[method] ?? { content: [] };
    if (id === undefined) return void response.writeHead(request.method === 'POST' ? 202 : 405).end();
    return { jsonrpc: '2.0', id, result };
  });
  const { use } = await host({ url: api.url, protocol: 'legacy' });
  await use('take', parseJson(`{"id":${ID},"more":{"deep":[0.12345678901234567891]}}`));
  await use('take', { id: ID });
  expect(bodies).toEqual([
    expect.stringContaining(`{"id":${ID},"more":{"deep":[0.12345678901234567891]}}`),
    expect.stringContaining(`"arguments":{"id":${ID}}`),
  ]);
});
