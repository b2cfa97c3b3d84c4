import { expect, test } from 'vitest';
import { connect, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { SERVICE_FILES, SHOP, startGatedApi, textOf } from './upstream.ts';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const PARENT = '00f067aa0ba902b7';
const traceparent = `00-${TRACE}-${PARENT}-01`;

const NESTED = `
  nested:
    steps:
      - id: all
        each:
          in: [a]
          steps:
            - id: inner
              call: { tool: shop/write, args: { id: private-words } }
  discreet:
    sensitive: [id]
    steps:
      - fail: No card \${{ args.id }}.
  broken:
    steps:
      - id: lost
        http: { connection: up, path: /missing }
`;

async function serveTraced(settings = { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' }, files = {}) {
  const [upstream, collector] = [await startGatedApi(), await startGatedApi()];
  const env = { UPSTREAM: upstream.url, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...settings };
  const { url, runtime } = await serveWorkspace(
    { 'servers/shop.yaml': `access: public${SHOP}${NESTED}`, ...files },
    { env },
  );
  const exported = () => runtime.close().then(() => collector.at('/v1/traces'));
  const spans = async () =>
    (await exported()).flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  return { address: `${url}/s/shop/mcp`, upstream, runtime, exported, spans };
}

test("a client's trace goes on through blocks and nested calls, into the upstream", async () => {
  const { address, upstream, runtime, spans } = await serveTraced();
  await post(address, toolCall('nested'), { traceparent, tracestate: 'vendor=1' });
  expect((await runtime.store.runs.list({})).runs).toMatchObject([{ traceId: TRACE }, { traceId: TRACE }]);
  const all = await spans();
  const [{ headers }] = upstream.requests;
  const chain = [];
  let id = headers.traceparent.split('-')[2];
  while (id !== PARENT) {
    const span = all.find(({ spanId, traceId }) => spanId === id && traceId === TRACE);
    chain.unshift(span.name);
    id = span.parentSpanId;
  }
  expect(chain).toEqual(['tools/call shop/nested', 'each all', 'call inner', 'tools/call shop/write', 'http order']);
  expect(headers.tracestate).toBe('vendor=1');
  expect(JSON.stringify(all)).not.toContain('private-words');
});

test.each(['modern', 'old'])('a %s client may send its trace in _meta, and failures are marked', async (era) => {
  const { address, spans } = await serveTraced();
  const client = await connect(address, { era });
  for (const name of ['broken', 'echo']) await client.callTool({ name, arguments: {}, _meta: { traceparent } });
  expect(await spans()).toMatchObject([
    { name: 'http lost', traceId: TRACE, status: { code: 2, message: expect.stringContaining('404') } },
    { name: 'tools/call shop/broken', parentSpanId: PARENT, status: { code: 2 } },
    { name: 'tools/call shop/echo', parentSpanId: PARENT, status: { code: 2 } },
  ]);
});

test('a trace that the client does not sample is passed on but not sent, and a malformed one starts anew', async () => {
  const { address, upstream, spans } = await serveTraced();
  await post(address, toolCall('write', { id: 'a' }), { traceparent: `00-${TRACE}-${PARENT}-00` });
  await post(address, toolCall('write', { id: 'b' }), { traceparent: 'nonsense' });
  const [unsampled, fresh] = upstream.requests.map(({ headers }) => headers.traceparent);
  expect(unsampled).toMatch(new RegExp(`^00-${TRACE}-\\w{16}-00$`));
  expect((await spans()).map(({ traceId }) => traceId)).toEqual([fresh.slice(3, 35), fresh.slice(3, 35)]);
});

test('an error that may quote a sensitive value is sent as its code', async () => {
  const { address, spans } = await serveTraced();
  await post(address, toolCall('discreet', { id: '4111-1111' }));
  expect((await spans()).map(({ status }) => status.message)).toEqual(['failed', 'failed']);
});

test('a hosted service gets the trace in _meta', async () => {
  const { address, spans } = await serveTraced(undefined, SERVICE_FILES);
  const reply = await post(address.replace('shop', 'hosted'), toolCall('about'), { traceparent });
  const [, traceId, spanId] = JSON.parse(textOf(reply))._meta.traceparent.split('-');
  expect(traceId).toBe(TRACE);
  expect(await spans()).toContainEqual(expect.objectContaining({ traceId, spanId }));
});

test('by default spans go as protobuf, with the headers that were set', async () => {
  const { address, exported } = await serveTraced({ OTEL_EXPORTER_OTLP_HEADERS: 'x-team=blue' });
  await post(address, toolCall('echo', { id: 'a' }), { traceparent });
  const [{ headers, body }] = await exported();
  expect(headers).toMatchObject({ 'content-type': 'application/x-protobuf', 'x-team': 'blue' });
  expect(body.includes(Buffer.from(TRACE, 'hex'))).toBe(true);
});

test('without a collector, nothing is traced', async () => {
  const { address, upstream, exported } = await serveTraced({ OTEL_EXPORTER_OTLP_ENDPOINT: '' });
  await post(address, toolCall('write', { id: 'a' }), { traceparent });
  expect(upstream.requests[0].headers.traceparent).toBeUndefined();
  expect(await exported()).toEqual([]);
});
