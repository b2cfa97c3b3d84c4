import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport as OldSse } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLI, post, serveWorkspace, startServe } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';
import { DEMO, TOOL_NAMES } from './demo-server.ts';

const FILES = { 'servers/demo.yaml': DEMO };
const overHttp = (Transport) => (url) => new Transport(new URL(`${url}/s/demo/mcp`));
const overStdio = (Transport) => (_url, dir) =>
  new Transport({ command: process.execPath, args: [CLI, 'stdio', 'demo', '--dir', dir], stderr: 'ignore' });
const modern = { versionNegotiation: { mode: 'auto' } };

const WAYS = [
  {
    name: '2.x on 2026-07-28',
    Client,
    options: modern,
    open: overHttp(StreamableHTTPClientTransport),
    via: 'http',
    version: '2026-07-28',
  },
  {
    name: '2.x on Streamable HTTP',
    Client,
    open: overHttp(StreamableHTTPClientTransport),
    via: 'http',
    version: '2025-11-25',
  },
  { name: '1.x on Streamable HTTP', Client: OldClient, open: overHttp(OldHttp), via: 'http', version: '2025-11-25' },
  { name: '2.x on SSE', Client, open: overHttp(SSEClientTransport), via: 'sse', version: '2025-11-25' },
  { name: '1.x on SSE', Client: OldClient, open: overHttp(OldSse), via: 'sse', version: '2025-11-25' },
  {
    name: '2.x on modern stdio',
    Client,
    options: modern,
    open: overStdio(StdioClientTransport),
    via: 'stdio',
    version: '2026-07-28',
  },
  { name: '2.x on legacy stdio', Client, open: overStdio(StdioClientTransport), via: 'stdio', version: '2025-11-25' },
  { name: '1.x on stdio', Client: OldClient, open: overStdio(OldStdio), via: 'stdio', version: '2025-11-25' },
];

async function connectBy(way, url, dir) {
  const changes = [];
  const listChanged = {
    tools: { debounceMs: 0, onChanged: (_error, tools) => changes.push(tools?.map((tool) => tool.name)) },
  };
  const client = new way.Client({ name: 'tester', version: '7' }, { ...way.options, listChanged });
  await client.connect(way.open(url, dir));
  onTestFinished(() => client.close());
  const call = (name, args, options) =>
    way.Client === OldClient
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  return { client, call, changes };
}

const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 100 });

describe.each(WAYS)('the official client $name', (way) => {
  test('lists, calls, hears progress, cancels and hears of changes', async () => {
    const { url, dir, runtime } = await serveWorkspace(FILES);
    const { client, call, changes } = await connectBy(way, url, dir);
    const latest = async (tool) => runtime.store.runs.get((await runtime.store.runs.list({ tool })).runs[0]?.id ?? '');

    expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(TOOL_NAMES);
    expect((await call('echo', { text: '你好 ${{ 1+1 }}' })).content).toEqual([
      { type: 'text', text: '你好 ${{ 1+1 }}' },
    ]);
    expect(await latest('echo')).toMatchObject({
      status: 'ok',
      version: 1,
      client: { name: 'tester', version: '7', via: way.via, protocolVersion: way.version },
      request: { jsonrpc: '2.0', method: 'tools/call', params: { name: 'echo' } },
    });
    expect((await call('Temperature query', {})).structuredContent).toEqual({ celsius: 21 });
    expect((await call('list', {})).structuredContent).toEqual(way.version === '2026-07-28' ? [1, 2] : undefined);
    expect(await call('refuse', {})).toMatchObject({ isError: true, content: [{ text: 'No.' }] });
    await expect(call('ecko', {})).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('Did you mean "echo"?'),
    });

    // Some clients drop progress that arrives together with the result, so it is heard on a call that goes on.
    const heard = [];
    writeFiles(dir, {
      'servers/demo.yaml': `${DEMO}  added:\n    steps:\n      - progress: begun\n      - id: pause\n        wait: 1m\n`,
    });
    await eventually(() => expect(changes.at(-1)).toContain('added'));
    const controller = new AbortController();
    const pending = call('added', {}, { signal: controller.signal, onprogress: (progress) => heard.push(progress) });
    await eventually(async () => expect((await latest('added'))?.status).toBe('running'));
    await eventually(() => expect(heard).toMatchObject([{ progress: 1, message: 'begun' }]));
    controller.abort();
    await expect(pending).rejects.toThrow();
    await eventually(async () =>
      expect(await latest('added')).toMatchObject({
        status: 'cancelled',
        version: 2,
        steps: [{ status: 'ok' }, { id: 'pause', status: 'cancelled' }],
      }),
    );
  });
});

describe.each(WAYS.filter((way) => way.via === 'http'))('the official client $name', (way) => {
  test('cancels a call that is answered by the direct route', async () => {
    const { url, runtime } = await serveWorkspace(FILES);
    const { call } = await connectBy(way, url);
    const statuses = async () => (await runtime.store.runs.list({})).runs.map((run) => run.status);
    const controller = new AbortController();
    const pending = call('slow', {}, { signal: controller.signal });
    await eventually(async () => expect(await statuses()).toEqual(['running']));
    controller.abort();
    await expect(pending).rejects.toThrow();
    await eventually(async () => expect(await statuses()).toEqual(['cancelled']));
  });
});

test('connected clients carry on after a restart, without reconnecting', async () => {
  const dir = makeWorkspace(FILES);
  const first = await startServe(dir);
  const clients = await Promise.all(WAYS.filter((way) => way.via !== 'stdio').map((way) => connectBy(way, first.url)));
  await first.stop('SIGKILL');
  await startServe(dir, { port: first.port });
  // The old SSE transport has no answers but on its stream, which the client opens again by itself within seconds.
  const answers = clients.map(({ call }) => eventually(() => call('echo', { text: 'again' }, { timeout: 2000 })));
  for (const answer of await Promise.all(answers)) expect(answer.content[0].text).toBe('again');
});

test('a request for an SSE stream that has closed is refused at once, not lost', async () => {
  const dir = makeWorkspace(FILES);
  const [first, other] = [await startServe(dir), await startServe(dir)];
  async function openStream() {
    const reader = (await fetch(`${first.url}/mcp`, { headers: { Accept: 'text/event-stream' } })).body.getReader();
    let text = '';
    while (!/data: .*\n/.test(text)) text += Buffer.from((await reader.read()).value);
    return { path: /data: (.*)/.exec(text)[1], close: () => reader.cancel() };
  }
  const statusAt = async ({ url }, { path }) =>
    (await post(url + path, { jsonrpc: '2.0', id: 1, method: 'ping' })).status;
  const [closed, open] = [await openStream(), await openStream()];
  await closed.close();
  await expect.poll(() => statusAt(first, closed)).toBe(404);
  expect([await statusAt(first, open), await statusAt(other, open)]).toEqual([202, 202]);
  await first.stop('SIGKILL');
  expect(await statusAt(other, open)).toBe(404);
});
