import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { post, serveWorkspace } from '../support/serve.ts';
import { DEMO } from './demo-server.ts';

const KEY = 'io.modelcontextprotocol/';
const mostly = (usual, ...odd) =>
  fc.oneof({ weight: 12, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
const usually = (value, ...odd) => mostly(fc.constant(value), ...odd);

const args = mostly(
  fc.oneof(
    fc.record({ text: fc.string({ unit: 'grapheme' }) }),
    fc.dictionary(fc.constantFrom('text', 'times', 'other'), fc.jsonValue({ maxDepth: 2 })),
  ),
  undefined,
  null,
  [],
  'text',
);

const requests = fc
  .record({
    modern: fc.boolean(),
    jsonrpc: usually('2.0', '1.0', undefined),
    id: mostly(fc.oneof(fc.integer(), fc.string()), null, 1.5, undefined, 2 ** 53, {}),
    method: mostly(fc.constantFrom('tools/call', 'tools/call', 'tools/call', 'tools/list'), 'ping', 'tools/cal'),
    name: mostly(
      fc.constantFrom('echo', 'echo', 'Temperature query', 'list', 'refuse', 'counted', 'typed'),
      'nope',
      '',
      7,
      undefined,
      '=?base64?ZWNobw==?=',
    ),
    args,
    extraTop: usually({}, { extra: 1 }, { result: {} }),
    extraParams: usually({}, { cursor: 'x' }, { task: {} }, { requestState: 's' }),
    extraMeta: usually(
      {},
      { progressToken: 1 },
      { progressToken: {} },
      { traceparent: 'x' },
      { [`${KEY}logLevel`]: 'loud' },
      { [`${KEY}clientCapabilities`]: {} },
    ),
    bodyVersion: usually('2026-07-28', '2030-01-01', undefined),
    capabilities: mostly(
      fc.constantFrom(
        {},
        { elicitation: { form: {} } },
        { sampling: { other: {} }, roots: { listChanged: true } },
        { extensions: { a: {} }, experimental: { b: {} } },
      ),
      undefined,
      [],
      { roots: 3 },
      { roots: { listChanged: {} } },
      { elicitation: { url: true } },
      { extensions: { a: 1 } },
    ),
    client: mostly(
      fc.constantFrom(undefined, { name: 'c', version: '1' }, { name: 'c', version: '1', title: 'C' }),
      { name: 'c' },
      { name: 'c', version: 1 },
      'c',
    ),
    legacyHeader: mostly(fc.constantFrom(undefined, '2025-11-25', '2025-03-26'), '1999-01-01', '2026-07-28'),
    headerChange: usually(
      {},
      { 'Mcp-Name': 'echo' },
      { 'Mcp-Method': 'tools/list' },
      { 'MCP-Protocol-Version': '2025-11-25' },
      { 'Mcp-Name': undefined },
      { 'Mcp-Session-Id': 'x.y' },
    ),
  })
  .map((part) => {
    const envelope = {
      [`${KEY}protocolVersion`]: part.bodyVersion,
      [`${KEY}clientCapabilities`]: part.capabilities,
      [`${KEY}clientInfo`]: part.client,
    };
    const meta = { ...(part.modern && envelope), ...part.extraMeta };
    const calling = part.method === 'tools/call';
    const params = {
      ...(calling && { name: part.name, arguments: part.args }),
      ...part.extraParams,
      ...(Object.keys(meta).length > 0 && { _meta: meta }),
    };
    const headers = part.modern
      ? {
          'MCP-Protocol-Version': '2026-07-28',
          'Mcp-Method': part.method,
          'Mcp-Name': calling ? String(part.name) : undefined,
        }
      : { 'MCP-Protocol-Version': part.legacyHeader };
    return {
      body: { jsonrpc: part.jsonrpc, id: part.id, method: part.method, params, ...part.extraTop },
      headers: Object.fromEntries(
        Object.entries({ ...headers, ...part.headerChange }).filter(([, value]) => value !== undefined),
      ),
    };
  });

test('the direct route and the SDK give the same answers', async () => {
  const files = {
    'servers/demo.yaml': `${DEMO}  typed:\n    output: { type: array }\n    result: [1]\n`,
    'servers/plain.yaml': DEMO,
  };
  const [direct, sdk] = [await serveWorkspace(files), await serveWorkspace(files, { directRoute: false })];
  const spies = [direct, sdk].map(({ runtime }) => vi.spyOn(runtime.tools, 'callTarget'));
  const answer = async ({ url }, id, { body, headers }) => {
    const reply = await post(`${url}/s/${id}/mcp`, body, { Accept: 'application/json, text/event-stream', ...headers });
    const text =
      typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body).replace(/"run":"\w+"/, '"run":""');
    return { status: reply.status, body: typeof reply.body === 'string' ? text : JSON.parse(text) };
  };
  const agree = async (id, request) => {
    expect(await answer(direct, id, request)).toEqual(await answer(sdk, id, request));
  };
  await fc.assert(fc.asyncProperty(fc.constantFrom('demo', 'plain'), requests, agree), {
    seed: 20_260_728,
    numRuns: 700,
  });
  // Only the direct route takes a result as text, so this shows that the two were really compared.
  const [viaDirect, viaSdk] = spies.map(({ mock }) => mock.calls.filter(([, { keepsText }]) => keepsText));
  expect(viaDirect.length).toBeGreaterThan(150);
  expect(viaSdk).toHaveLength(0);
}, 90_000);
