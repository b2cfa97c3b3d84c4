import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { openTool } from '../support/workspace.ts';

export function json(response, value, status = 200, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

/** An API on loopback that keeps every request. It answers `{ ok: true }` unless `answer` is given. */
export async function upstream(answer = (_request, response) => json(response, { ok: true }), server = createServer()) {
  const requests = [];
  server.on('request', async (incoming, response) => {
    const bytes = Buffer.concat(await incoming.toArray());
    const { method, url, headers, socket } = incoming;
    const { pathname: path, searchParams: query } = new URL(url, 'http://upstream.test');
    const request = { method, url, path, query, headers, bytes, text: bytes.toString(), socket };
    requests.push(request);
    answer(request, response, requests.length);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, server, close };
}

export const formOf = ({ bytes, headers }) => new Response(bytes, { headers }).formData();

/** A tool of one http step with quick retries. `api` is an upstream or a connection's settings; `null` is none. */
export function httpTool(api, http, { step, ...workspace } = {}) {
  const connection = api?.requests ? { http: api.url } : api;
  const steps = [{ retry: { delay: '1ms' }, ...step, http: api ? { connection: 'api', ...http } : http }];
  return openTool(stringify({ steps }), {
    top: api ? stringify({ connections: { api: connection } }) : '',
    ...workspace,
  });
}

export const replyLimit = (size) => ({ files: { 'patchbay.yaml': `limits:\n  reply: ${size}\n` } });
