import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { listenForTest } from '../support/loopback.ts';
import { bearer, post, runCli, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const MB = 1_000_000;
const TIMEOUT = 300_000;

const listOf = (item, bytes) => `[${`${item},`.repeat(bytes / (item.length + 1))}${item}]`;
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const callText = (name, data) =>
  JSON.stringify(toolCall(name, { data: 0 })).replace('"data":0', () => `"data":${data}`);

const REPLIES = {
  small: () => '{"ok":true}',
  text: () => `"${'x'.repeat(60 * MB)}"`,
  wide: () => `"${'x'.repeat(30 * MB)}😀"`,
  rows: () => listOf('{"id":123456,"name":"Alice Smith","email":"alice@example.com","active":true}', 60 * MB),
  objects: () => listOf('{}', 60 * MB),
  page: () => `"${'x'.repeat(5 * MB)}"`,
};

/** An MCP service's answer to one message. It runs here for the remote service, and as source in the stdio one. */
function serviceAnswer({ id, method, params }) {
  const results = {
    initialize: () =>
      '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}',
    ping: () => '{}',
    'tools/list': () =>
      '{"tools":[{"name":"dump","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}',
    'tools/call': ({
      arguments: {
        data: { objects, letters = 0 },
      },
    }) =>
      `{"content":[{"type":"text","text":"${'x'.repeat(letters)}"}],"structuredContent":{"all":[${'{},'.repeat(objects)}{}]}}`,
  };
  const body = results[method] ? `"result":${results[method](params)}` : '"error":{"code":-32601,"message":"No."}';
  return id === undefined ? '' : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${body}}\n`;
}

const SERVICE = `import { createInterface } from 'node:readline';
${serviceAnswer}
for await (const line of createInterface({ input: process.stdin }))
  await new Promise((sent) => process.stdout.write(serviceAnswer(JSON.parse(line)), sent));
`;

const shopFile = (api) => `access: public
connections:
  api:
    http: ${api}
tools:
  take:
    input: &any { type: object, properties: { data: {} } }
    steps:
      - wait: 200ms
    result: Taken.
  echo:
    input: *any
    result: \${{ args.data }}
  picture:
    input: *any
    content: [{ type: image, mimeType: image/png, data: "\${{ args.data }}" }]
  fetch:
    input: *any
    steps:
      - http: { connection: api, path: "/\${{ args.data }}" }
  measure_pages:
    input: *any
    steps:
      - each:
          in: \${{ args.data }}
          steps:
            - id: page
              http: { connection: api, path: /page }
            - set: \${{ steps.page.body.length }}
  make:
    input: *any
    steps:
      - id: made
        code: return 'x'.repeat(args.data);
      - wait: 2s
    result: \${{ steps.made }}
`;

/** The real command with a heap of 1 GiB and default limits. A keyed caller uses it from start to end. */
async function smallServer() {
  const bodies = {};
  const api = await listenForTest(
    createServer(async (request, response) => {
      const { url, method } = request;
      if (url === '/mcp' && method !== 'POST') return response.writeHead(405).end();
      if (url !== '/mcp') bodies[url] ??= Buffer.from(REPLIES[url.slice(1)]());
      const body = bodies[url] ?? serviceAnswer(await json(request));
      response.writeHead(body ? 200 : 202, { 'Content-Type': 'application/json' }).end(body);
    }),
  );
  const dir = makeWorkspace({
    'servers/shop.yaml': shopFile(api),
    'servers/hosted.yaml': `access: public\nservice:\n  command: ${process.execPath}\n  args: [service.mjs]\n`,
    'servers/remote.yaml': `access: public\nservice:\n  url: ${api}/mcp\n  protocol: legacy\n`,
    'service.mjs': SERVICE,
  });
  const key = (await runCli(['keys', 'create', 'ana', '--dir', dir])).stdout.trim();
  const served = await startServe(dir, { env: { NODE_OPTIONS: '--max-old-space-size=1024' } });
  const address = `${served.url}/s/shop/mcp`;

  /** Gives `ok`, or the error's code. */
  const send = (body, path = '/s/shop/mcp', headers = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        method: 'POST',
        agent: false,
        headers: { 'Content-Type': 'application/json', Connection: 'keep-alive', ...headers },
      };
      const read = async (response) => {
        const [{ result, error }] = [await json(response)].flat();
        return error?.data?.code ?? error?.code ?? result._meta?.['patchbay/error']?.code ?? 'ok';
      };
      httpRequest(served.url + path, options, (response) => resolve(read(response)))
        .on('error', reject)
        .end(body);
    });
  async function open(...writes) {
    const socket = connect(served.port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    await once(socket, 'connect');
    for (const data of writes) socket.write(data);
    return socket;
  }

  const keyed = new Set();
  let going = true;
  const using = (async () => {
    for (; going; await sleep(50)) {
      keyed.add(await send(callText('fetch', '"small"'), undefined, bearer(key)));
      keyed.add(await send(callText('echo', `"${'k'.repeat(100_000)}"`), undefined, bearer(key)));
    }
  })().catch((error) => keyed.add(error.message));
  onTestFinished(() => {
    going = false;
    expect(served.output()).not.toMatch(/out of memory/);
  });
  async function expectKeyedServedThroughout() {
    going = false;
    await using;
    expect([...keyed]).toEqual(['ok']);
  }
  return { address, key, send, open, expectKeyedServedThroughout };
}

const head = (length, path = '/s/shop/mcp') =>
  `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nX-Patchbay-Console: 1\r\nContent-Length: ${length}\r\n\r\n`;

const other = (outcomes, ...expected) => outcomes.filter((outcome) => !expected.includes(outcome));

test(
  'large requests of every shape are served or refused',
  async () => {
    const { send, expectKeyedServedThroughout } = await smallServer();
    const objects = Buffer.from(callText('take', listOf('{}', 15 * MB)));
    expect(await send(objects)).toBe('ok');
    const six = await times(6, () => send(objects));
    expect(new Set(six)).toEqual(new Set(['ok', 'overloaded']));

    const manyKeys = `{${Array.from({ length: 1_400_000 }, (_, index) => `"k${index.toString(36)}":0`)}}`;
    const bodies = [
      `[${callText('take', listOf('[[[]]]', 15 * MB))}]`,
      callText('take', listOf('{"30":0}', 15 * MB)),
      callText('take', listOf('1e999', 15 * MB)),
      callText('echo', manyKeys),
      callText('echo', `"${'x'.repeat(15 * MB)}😀"`),
      callText('echo', listOf('{}', 15 * MB)),
    ].map((text) => Buffer.from(text));
    for (const body of bodies)
      expect(other(await times(3, () => send(body)), 'ok', 'overloaded', 'limit_exceeded')).toEqual([]);
    const signIns = await times(6, () => send(objects, '/api/session', { 'X-Patchbay-Console': '1' }));
    expect(other(signIns, 'invalid_request', 'overloaded')).toEqual([]);

    // Nothing of a request may outlive it: these names together are larger than the heap.
    const name = '名'.padEnd(15 * MB, 'x');
    for (let index = 0; index < 40; index++) {
      const params = {
        protocolVersion: '2025-11-25',
        capabilities: {},
        clientInfo: { name: index + name, version: '1' },
      };
      expect(await send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }))).toBe('ok');
    }
    await expectKeyedServedThroughout();
  },
  TIMEOUT,
);

test(
  'large replies from APIs are served or refused',
  async () => {
    const { send, expectKeyedServedThroughout } = await smallServer();
    const fetch = (name) => send(callText('fetch', `"${name}"`));
    for (const name of ['text', 'rows', 'wide']) {
      expect([name, await fetch(name)]).toEqual([name, 'ok']);
      expect(other(await times(10, () => fetch(name)), 'ok', 'overloaded')).toEqual([]);
    }
    expect(await fetch('objects')).toBe('limit_exceeded');
    // What one item has read is let go before the next, so a call may read more than it could hold.
    expect(await send(callText('measure_pages', listOf('0', 60)))).toBe('ok');
    await expectKeyedServedThroughout();
  },
  TIMEOUT,
);

test(
  'large outputs of services and code are served or refused',
  async () => {
    const { send, expectKeyedServedThroughout } = await smallServer();
    for (const id of ['hosted', 'remote']) {
      const dump = (data) => send(callText('dump', JSON.stringify(data)), `/s/${id}/mcp`);
      expect([await dump({ letters: 60 * MB }), await dump({ objects: 20 * MB })]).toEqual(['ok', 'limit_exceeded']);
      const mixed = await times(8, (index) => dump(index % 2 ? { letters: 60 * MB } : { objects: 4 * MB }));
      expect(other(mixed, 'ok', 'overloaded')).toEqual([]);
    }
    const made = await times(40, () => send(callText('make', 30 * MB)));
    expect(new Set(made)).toEqual(new Set(['ok', 'overloaded']));
    await expectKeyedServedThroughout();
  },
  TIMEOUT,
);

test(
  'clients that stall, in the midst of other large calls, stop nobody else',
  async () => {
    const { send, open, key, expectKeyedServedThroughout } = await smallServer();
    const picture = Buffer.from(callText('picture', `"${'A'.repeat(15 * MB)}"`));
    const unread = [];
    for (let count = 0; count < 40; count++) {
      const socket = await open(head(picture.length), picture);
      await once(socket, 'readable');
      unread.push(socket);
    }
    expect(await send(picture)).toBe('overloaded');
    expect(await send(picture, undefined, bearer(key))).toBe('ok');
    for (const socket of unread) socket.destroy();

    await times(40, () => open(head(16 * MB, '/mcp'), picture));
    const objects = Buffer.from(callText('take', listOf('{}', 5 * MB)));
    const mixed = await times(12, (index) => send(index % 2 ? objects : callText('fetch', '"text"')));
    expect(other(mixed, 'ok', 'overloaded')).toEqual([]);
    expect(await send(picture, undefined, bearer(key))).toBe('ok');
    await expectKeyedServedThroughout();
  },
  TIMEOUT,
);

test(
  "a stranger's 10,000 streams leave room for a key's",
  async () => {
    const { address, key, open, expectKeyedServedThroughout } = await smallServer();
    const statuses = { 200: 0, 503: 0 };
    for (let round = 0; round < 20; round++) {
      await times(500, async () => {
        const socket = await open('GET /s/shop/mcp HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\n\r\n');
        statuses[String(await once(socket, 'data')).split(' ')[1]]++;
      });
    }
    expect(statuses).toEqual({ 200: 7500, 503: 2500 });
    const stream = await fetch(address, { headers: { Accept: 'text/event-stream', ...bearer(key) } });
    expect(stream.status).toBe(200);
    await stream.body.cancel();
    expect((await post(address, toolCall('take'))).status).toBe(200);
    await expectKeyedServedThroughout();
  },
  TIMEOUT,
);
