import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { newState, sdkServer } from './fixtures/sdk-server.mjs';

/** `handle(request, response, body)`. It can be stopped, and started again on the same port. */
export async function listenLocally(handle) {
  const server = createServer(async (request, response) => {
    const isJson = request.method === 'POST' && request.headers['content-type']?.includes('json');
    await handle(request, response, isJson ? await json(request).catch(() => undefined) : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(stop);
  return { origin: `http://127.0.0.1:${port}`, stop, start: () => once(server.listen(port, '127.0.0.1'), 'listening') };
}

export const sendJson = (response, status, body, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/** The SDK fixture as `modern`, `legacy` (with sessions) or `sse`. `intercept` gives true for a request that it took. */
export async function startRemote(kind, { intercept, unknownSession = 404 } = {}) {
  const state = newState();
  const sessions = new Map();
  const requests = [];
  const modern = createMcpHandler(() => sdkServer(state, modern.notify), { legacy: 'reject' });
  const handlers = {
    modern: toNodeHandler(modern),
    async legacy(request, response, body) {
      const id = request.headers['mcp-session-id'];
      if (sessions.has(id)) return sessions.get(id).handleRequest(request, response, body);
      if (body?.method !== 'initialize')
        return sendJson(response, id ? unknownSession : 400, {
          jsonrpc: '2.0',
          id: null,
          error: { code: -32000, message: '?' },
        });
      const transport = new NodeStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (created) => sessions.set(created, transport),
        onsessionclosed: (closed) => sessions.delete(closed),
      });
      await sdkServer(state).connect(transport);
      await transport.handleRequest(request, response, body);
    },
    async sse(request, response, body) {
      const session = sessions.get(new URL(request.url, 'http://localhost').searchParams.get('sessionId'));
      if (session) return session.handlePostMessage(request, response, body);
      if (request.method !== 'GET') return response.writeHead(405).end();
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      await sdkServer(state).connect(transport);
    },
  };
  const listening = await listenLocally(async (request, response, body) => {
    requests.push({ verb: request.method, headers: request.headers, body });
    if (!(await intercept?.(request, response, body))) await handlers[kind](request, response, body);
  });
  const calls = () => requests.filter(({ body }) => body?.method === 'tools/call');
  return { ...listening, url: `${listening.origin}/mcp`, state, sessions, requests, calls };
}
