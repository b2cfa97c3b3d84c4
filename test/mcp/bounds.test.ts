import { once } from 'node:events';
import { connect as connectSocket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { bytesInFlight } from '../../src/base/byte-budget.ts';
import { modern, startHoldingApi } from '../durable/harness.ts';
import { bearer, connect, post, serveWorkspace, toolCall } from '../support/serve.ts';

const MB = 1_000_000;
const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 25 });

async function shop(limits = '') {
  const { top, seen, hold } = await startHoldingApi();
  const source = `access: public
${top}
resources:
  note:
    uri: notes://{id}
    result: A note.
tools:
  take:
    input: { type: object, properties: { data: {} } }
    result: Taken.
  picture:
    input: { type: object, properties: { data: { type: string } } }
    content: [{ type: image, mimeType: image/png, data: "\${{ args.data }}" }]
  slow:
    steps:
      - wait: 1m
  late_write:
    steps:
      - wait: 1m
      - http: { connection: api, method: POST, path: /written }
`;
  const served = await serveWorkspace({ 'servers/shop.yaml': source, 'patchbay.yaml': `limits: { ${limits} }` });
  const statuses = async () => (await served.runtime.store.runs.list({})).runs.map(({ status }) => status);
  return { ...served, address: `${served.url}/s/shop/mcp`, seen, hold, statuses };
}

function httpText(body, { path = '/s/shop/mcp', length = Buffer.byteLength(body), headers = {} } = {}) {
  const lines = Object.entries({
    Host: 'localhost',
    'Content-Type': 'application/json',
    'Content-Length': length,
    ...headers,
  });
  return `POST ${path} HTTP/1.1\r\n${lines.map((line) => line.join(': ')).join('\r\n')}\r\n\r\n${body}`;
}

/** A connection on which the test writes HTTP itself. It reads nothing until `read` is called. */
async function rawClient(url, text) {
  const socket = connectSocket(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  socket.write(text);
  const chunks = [];
  function read() {
    if (socket.listenerCount('data') === 0) socket.on('data', (chunk) => chunks.push(chunk));
    return chunks.join('');
  }
  return { socket, read };
}

test('every pipelined call is cancelled when its client leaves', async () => {
  const { url, seen, statuses } = await shop();
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { roots: {} },
  };
  const headers = { 'MCP-Protocol-Version': '2026-07-28', 'Mcp-Method': 'tools/call', 'Mcp-Name': 'late_write' };
  const calls = [
    httpText(JSON.stringify(toolCall('slow'))),
    httpText(JSON.stringify(toolCall('late_write'))),
    httpText(JSON.stringify([toolCall('late_write')])),
    httpText(JSON.stringify({ ...toolCall(), params: { name: 'late_write', _meta } }), { headers }),
  ];
  const { socket } = await rawClient(url, calls.join(''));
  await eventually(statuses).toEqual(Array(4).fill('running'));
  socket.destroy();
  await eventually(statuses).toEqual(Array(4).fill('cancelled'));
  expect(seen).toEqual([]);
  await eventually(bytesInFlight).toBe(0);
});

test.each(['/s/shop/mcp', '/mcp', '/api/session', '/nowhere'])(
  'stalled uploads to %s hold only the share of strangers',
  async (path) => {
    const { url, address, key } = await shop('bytesInFlight: 64MB');
    const start = httpText(' '.repeat(2 * MB), { path, length: 3 * MB, headers: { 'X-Patchbay-Console': '1' } });
    const uploads = await Promise.all(Array.from({ length: 10 }, () => rawClient(url, start)));
    await eventually(
      () => uploads.filter(({ read }) => /^HTTP\/1.1 503.*retry-after: 1.*overloaded/is.test(read())).length,
    ).toBeGreaterThanOrEqual(7);
    expect(bytesInFlight()).toBeLessThanOrEqual(48 * MB);
    expect((await post(address, toolCall('take', { data: 'x'.repeat(MB) }), bearer(key))).status).toBe(200);
    for (const { socket } of uploads) socket.destroy();
    await eventually(bytesInFlight).toBe(0);
  },
);

test('a client that stops sending or reading is cut off, and one that waits for its call is not', async () => {
  const { url, statuses } = await shop('stall: 300ms');
  const waiting = await rawClient(url, httpText(JSON.stringify(toolCall('slow'))));
  const silent = await rawClient(url, '');
  silent.read();
  for (const path of ['/s/shop/mcp', '/nowhere']) {
    const { read } = await rawClient(url, httpText('{"id":', { path, length: 1000 }));
    await eventually(read).toMatch(/^HTTP\/1.1 408.*limits\.stall/s);
  }
  await rawClient(url, httpText(JSON.stringify(toolCall('picture', { data: 'AAAA'.repeat(3.5 * MB) }))));
  await eventually(statuses).toEqual(['ok', 'running']);
  await eventually(bytesInFlight).toBeLessThan(MB);
  expect([silent.socket.closed, await statuses()]).toEqual([true, ['ok', 'running']]);
  waiting.socket.destroy();
  await eventually(bytesInFlight).toBe(0);
});

test('JSON counts as it is when parsed, and what could never fit is told so', async () => {
  const { address } = await shop('bytesInFlight: 20MB');
  const send = (item, count) =>
    post(
      address,
      JSON.stringify(toolCall('take', { data: 0 })).replace('"data":0', `"data":[${Array(count).fill(item)}]`),
    );
  expect((await send('"a plain line of text"', 45_000)).status).toBe(200);
  for (const [item, count] of [
    ['{}', 330_000],
    ['[[]]', 200_000],
    ['{"30":0}', 110_000],
    ['1e999', 160_000],
  ]) {
    const { status, body } = await send(item, count);
    expect([item, status, body.error.message]).toEqual([item, 413, expect.stringContaining('limits.bytesInFlight')]);
  }
  await eventually(bytesInFlight).toBe(0);
});

test('a message with very many faults is refused before they are listed', async () => {
  const { address } = await shop();
  const clientInfo = { name: 'c', version: '1', icons: Array(50_000).fill({}) };
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo };
  expect((await post(address, { jsonrpc: '2.0', id: 1, method: 'initialize', params })).status).toBe(413);
  expect((await post(address, Array(50_000).fill({}))).body.error.message).toContain('100 messages');
  expect(
    (await post(address, [toolCall('take', { data: Array(50_000).fill({}) })])).body[0].result.isError,
  ).toBeUndefined();
});

test('strangers have only a share of the calls in flight, and so has a key', async () => {
  const { url, address, key, runtime, statuses } = await shop('callsInFlight: 16');
  const greedy = await runtime.access.keys.create('greedy', {});
  const count = async (wanted) => (await statuses()).filter((status) => status === wanted).length;
  const flood = (headers) => rawClient(url, httpText(JSON.stringify(toolCall('slow')), { headers }).repeat(16));
  const strangers = await flood({});
  await eventually(async () => [await count('running'), await count('error')]).toEqual([12, 4]);
  const keyed = await flood(bearer(greedy));
  await eventually(async () => [await count('running'), await count('error')]).toEqual([15, 17]);
  expect((await post(address, toolCall('take'), bearer(key))).body.result.content[0].text).toBe('Taken.');
  for (const { socket } of [strangers, keyed]) socket.destroy();
  await eventually(() => count('running')).toBe(0);
  expect((await post(address, toolCall('take'))).body.result.content[0].text).toBe('Taken.');
});

test('subscriptions are bounded for a caller, however many streams it opens', async () => {
  const { address, key } = await shop('bytesInFlight: 8MB');
  const closing = new AbortController();
  const listen = (resourceSubscriptions, headers) =>
    fetch(address, {
      method: 'POST',
      signal: closing.signal,
      headers: {
        'Content-Type': 'application/json',
        'MCP-Protocol-Version': '2026-07-28',
        'Mcp-Method': 'subscriptions/listen',
        ...headers,
      },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'subscriptions/listen',
        params: {
          notifications: { resourceSubscriptions },
          _meta: {
            'io.modelcontextprotocol/protocolVersion': '2026-07-28',
            'io.modelcontextprotocol/clientCapabilities': {},
          },
        },
      }),
    });
  const uris = Array.from({ length: 1000 }, (_, id) => `notes://${id}`);
  const streams = [];
  while (streams.length < 12) streams.push(await listen(uris));
  expect([streams[0].status, streams.at(-1).status, (await listen(uris, bearer(key))).status]).toEqual([200, 503, 200]);
  closing.abort();
  await eventually(bytesInFlight).toBe(0);
  const notifications = { resourceSubscriptions: [`notes://${'x'.repeat(3000)}`] };
  expect((await modern(address, 'subscriptions/listen', { notifications })).rpcError.code).toBe(-32602);
});

test("what is stored for one caller's sessions is bounded, and never at another's cost", async () => {
  const { address, key, runtime } = await shop();
  const { db } = runtime.store;
  const sessions = async () =>
    (await db.selectFrom('session_preferences').select('session').distinct().execute()).length;
  async function subscriber(options) {
    const client = await connect(address, { era: 'legacy', ...options });
    await client.subscribeResource({ uri: 'notes://1' });
    return client;
  }
  const [keyed, oldest] = [await subscriber({ key }), await subscriber()];
  const { session } = await db
    .selectFrom('session_preferences')
    .select('session')
    .orderBy('set_at', 'desc')
    .executeTakeFirst();
  const rows = Array.from({ length: 4999 }, (_, name) => ({
    session,
    name: `${name}`,
    value: 'notes://2',
    set_at: Date.now() - 1000,
  }));
  await db.insertInto('session_preferences').values(rows).execute();
  const newest = await subscriber();
  expect(await sessions()).toBe(2);
  await expect(oldest.listTools()).rejects.toThrow(/Initialise again/);
  for (const client of [keyed, newest]) await client.transport.terminateSession();
  expect(await sessions()).toBe(0);
});
