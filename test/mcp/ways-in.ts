import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { CLI } from '../support/serve.ts';

// Each way in as text, since the official clients round long numbers before they send them.

const HEADERS = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
const ENVELOPE =
  '"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}';
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 'first',
  method: 'initialize',
  params: { protocolVersion: '2025-03-26', capabilities: { elicitation: {} }, clientInfo: { name: 'c', version: '1' } },
});

/** `id`, `params` and `meta` are pieces of JSON. */
function requestText(modern, { id = '1', method = 'tools/call', params = '', meta = '' }) {
  const _meta = [modern && ENVELOPE, meta].filter(Boolean).join();
  return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{${[params, `"_meta":{${_meta}}`].filter(Boolean)}}}`;
}

/** Gives the messages that have come, up to the first that is not a notification. */
function reader() {
  const heard = [];
  let wake = () => {};
  const hear = (line) => {
    heard.push(line);
    wake();
  };
  async function next() {
    const awaited = (line) => !line.includes('"method":"notifications/');
    while (!heard.some(awaited)) await new Promise((resolve) => (wake = resolve));
    return heard.splice(0, heard.findIndex(awaited) + 1).join('\n');
  }
  const hearEvents = (response) =>
    createInterface({ input: Readable.fromWeb(response.body) })
      .on('line', (line) => line.startsWith('data: ') && hear(line.slice(6)))
      .on('error', () => {});
  return { hear, hearEvents, next };
}

function wayIn(modern, write, next) {
  const send = async (text, headers) => {
    await write(text, headers);
    return next();
  };
  const textOf = (request) => requestText(modern, request);
  return { modern, write, send, textOf, ask: (request, headers) => send(textOf(request), headers) };
}

const overHttp = (modern) => async (address) => {
  const { hear, hearEvents, next } = reader();
  let session = {};
  async function write(body, headers) {
    const { method, params } = JSON.parse(body);
    const routing = modern && {
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': method,
      ...((params.name ?? params.uri) && { 'Mcp-Name': params.name ?? params.uri }),
    };
    const response = await fetch(address, {
      method: 'POST',
      body,
      headers: { ...HEADERS, ...session, ...routing, ...headers },
    });
    if (method === 'initialize') session = { 'Mcp-Session-Id': response.headers.get('mcp-session-id') };
    if (response.headers.get('content-type') === 'text/event-stream') hearEvents(response);
    else if (response.status !== 202) hear(await response.text());
  }
  const way = wayIn(modern, write, next);
  if (!modern) await way.send(INITIALIZE);
  return way;
};

/** `postTo` is another process's address, for the POSTs. */
export async function overSse(address, _dir, postTo = address) {
  const { hear, hearEvents, next } = reader();
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  hearEvents(await fetch(address, { headers: { Accept: 'text/event-stream' }, signal: closing.signal }));
  const endpoint = new URL(await next(), postTo);
  async function write(body) {
    const response = await fetch(endpoint, { method: 'POST', body, headers: HEADERS });
    if (response.status !== 202) hear(await response.text());
  }
  const way = wayIn(false, write, next);
  await way.send(INITIALIZE);
  return { ...way, close: () => closing.abort() };
}

const overStdio = (modern) => async (address, dir) => {
  const { hear, next } = reader();
  const child = spawn(process.execPath, [CLI, 'stdio', address.split('/').at(-2), '--dir', dir], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = once(child, 'close');
  onTestFinished(() => child.kill('SIGKILL') && exited);
  createInterface({ input: child.stdout }).on('line', hear);
  const way = wayIn(modern, (text) => child.stdin.write(`${text}\n`), next);
  if (!modern) await way.send(INITIALIZE);
  return way;
};

/** `open` takes a server's address and its workspace's folder. */
export const WAYS_IN = [
  { name: 'modern HTTP', open: overHttp(true) },
  { name: 'modern HTTP by the SDK', open: overHttp(true), directRoute: false },
  { name: 'legacy HTTP', open: overHttp(false) },
  { name: 'legacy HTTP by the SDK', open: overHttp(false), directRoute: false },
  { name: 'SSE', open: overSse },
  { name: 'modern stdio', open: overStdio(true) },
  { name: 'legacy stdio', open: overStdio(false) },
];
