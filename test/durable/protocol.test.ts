import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createPatchbay, defineServer } from '../../src/index.ts';
import { bearer, CLI, connect, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { makeWorkspace, problemsOf } from '../support/workspace.ts';
import { ASKS, eventually, modern, textOf, yes } from './harness.ts';

const SHOP = `clientCache: 1m
resources:
  stock: { uri: 'shop://stock', result: '3', clientCache: { for: 5s, shared: true } }
  price: { uri: 'shop://price', result: '9' }
  secret: { uri: 'shop://secret', steps: [{ ask: Show it? }], result: Shown }
tools:
  touch:
    steps:
      - log: { message: Detail, level: debug }
      - log: { message: Careful, level: warning }
      - notify: shop://price
      - notify: shop://stock
  title:
    steps: [{ sample: { prompt: Name it } }]
  routed:
    input: { type: object, properties: { region: { type: string, x-mcp-header: Region } } }
    result: \${{ args.region ?? 'none' }}
`;

async function shop(source = SHOP) {
  const served = await serveWorkspace({ 'servers/shop.yaml': source });
  const address = `${served.url}/s/shop/mcp`;
  return {
    ...served,
    address,
    send: (method, params, options) =>
      modern(address, method, params, { key: served.key, capabilities: {}, ...options }),
  };
}

async function overStdio(era, capabilities) {
  const versionNegotiation = era === 'modern' ? { mode: 'auto' } : undefined;
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation });
  const args = [CLI, 'stdio', 'shop', '--dir', makeWorkspace({ 'servers/shop.yaml': SHOP })];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  onTestFinished(() => client.close());
  return client;
}

const overHttp = (era, capabilities) => shop().then(({ address, key }) => connect(address, { era, key, capabilities }));

describe.each([
  ['legacy', overHttp],
  ['modern', overHttp],
  ['legacy', overStdio],
  ['modern', overStdio],
])('%s %o', (era, open) => {
  test('gets the logs and the changes that it asked for, and is asked by a resource and for sampling', async () => {
    const client = await open(era, { ...ASKS, sampling: {} });
    const heard = new Set();
    client.setNotificationHandler('notifications/message', ({ params }) => void heard.add(params.data));
    client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.add(params.uri));
    client.setRequestHandler('elicitation/create', () => yes());
    client.setRequestHandler('sampling/createMessage', ({ params }) => ({
      role: 'assistant',
      model: 'scripted',
      content: { type: 'text', text: `${params.messages[0].content.text}: Bay` },
    }));
    expect(textOf(await client.callTool({ name: 'title' }))).toBe('Name it: Bay');
    expect((await client.readResource({ uri: 'shop://secret' })).contents[0].text).toBe('Shown');
    await client.callTool({ name: 'touch' });
    expect(heard.size).toBe(0);

    if (era === 'modern') await client.listen({ resourceSubscriptions: ['shop://stock'] });
    else {
      await client.setLoggingLevel('info');
      await client.subscribeResource({ uri: 'shop://price' });
      await client.subscribeResource({ uri: 'shop://stock' });
      await client.unsubscribeResource({ uri: 'shop://price' });
      await expect(client.subscribeResource({ uri: 'shop://none' })).rejects.toThrow('no resource');
    }
    const _meta = era === 'modern' ? { 'io.modelcontextprotocol/logLevel': 'info' } : undefined;
    await eventually(() => client.callTool({ name: 'touch', _meta }).then(() => [...heard].sort())).toEqual([
      'Careful',
      'shop://stock',
    ]);
  });
});

test('sampling without the capability is an error of the protocol, by either route', async () => {
  const { send } = await shop();
  for (const capabilities of [{}, ASKS]) {
    expect(await send('tools/call', { name: 'title' }, { capabilities })).toMatchObject({
      http: 400,
      rpcError: { code: -32021, data: { requiredCapabilities: { sampling: {} } } },
    });
  }
});

test('lists and resources carry the cache hints of their file', async () => {
  const { send } = await shop();
  const replies = [
    await send('tools/list', {}),
    await send('prompts/list', {}),
    await send('resources/read', { uri: 'shop://stock' }),
    await send('resources/read', { uri: 'shop://price' }),
  ];
  expect(replies.map(({ ttlMs, cacheScope }) => `${ttlMs} ${cacheScope}`)).toEqual([
    '60000 private',
    '60000 private',
    '5000 public',
    '0 private',
  ]);
});

test('an argument with a header must agree with it', async () => {
  const { send, address, key } = await shop();
  const call = async (region, header) => {
    const { rpcError, content } = await send(
      'tools/call',
      { name: 'routed', arguments: { region } },
      { headers: header && { 'Mcp-Param-Region': header } },
    );
    return rpcError?.code ?? content[0].text;
  };
  expect([await call('eu', 'eu'), await call('东', '=?base64?5Lic?='), await call(undefined)]).toEqual([
    'eu',
    '东',
    'none',
  ]);
  expect([
    await call('eu'),
    await call('eu', 'us'),
    await call(undefined, 'eu'),
    await call('e', '=?base64?ZQ?='),
  ]).toEqual(new Array(4).fill(-32020));
  const client = await connect(address, { key });
  await client.listTools();
  expect(textOf(await client.callTool({ name: 'routed', arguments: { region: ' Zürich' } }))).toBe(' Zürich');
  expect(await problemsOf(SHOP.replace('type: string, x-mcp', 'type: number, x-mcp'))).toEqual([
    expect.stringContaining('can go in a header'),
  ]);
});

test('a call over its rate is a 429 on every route, and starts no task', async () => {
  const { send, address, key } = await shop(
    'tools:\n  job: { task: true, rateLimit: { calls: 1, per: 1h }, result: Done }\n',
  );
  await send('tools/call', { name: 'job' });
  const legacy = (params) => post(address, { ...toolCall('job'), params: { name: 'job', ...params } }, bearer(key));
  const refusals = [await legacy({}), await legacy({ _meta: { progressToken: 1 } })];
  expect(refusals.map(({ status, headers }) => [status, headers.has('retry-after')])).toEqual([
    [429, true],
    [429, true],
  ]);
  expect((await send('tools/call', { name: 'job' }, { capabilities: ASKS })).http).toBe(429);
});

test('a handler asks its caller, or else the inbox', async () => {
  const handler = async (_args, context) => ((await context.ask('Sure?')).accepted ? 'Done.' : 'Left.');
  const patchbay = await createPatchbay({
    dir: makeWorkspace(),
    servers: [defineServer({ id: 'app', tools: { act: { handler } } })],
    log: { level: 'silent' },
  });
  onTestFinished(() => patchbay.close());
  expect((await patchbay.call('app/act', {}, { onAsk: () => yes() })).text).toBe('Done.');
  const { status, run } = await patchbay.call('app/act');
  expect([status, (await patchbay.runs.get(run)).status]).toEqual(['waiting', 'waiting']);
});
