import { toNodeHandler } from '@modelcontextprotocol/node';
import { classifyInboundRequest, createMcpHandler } from '@modelcontextprotocol/server';
import type { PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import { sendJson } from '../http/replies.ts';
import { type Binding, bindServer } from './bind-server.ts';
import { type Exchange, headerOf } from './exchange.ts';
import { answerLegacyPost } from './legacy-post.ts';
import { watchLists } from './list-changes.ts';
import { paramHeaderFault } from './param-headers.ts';
import { listenedTo, Subscriptions } from './subscriptions.ts';
import { rpcError } from './wire.ts';

const HEADER_MISMATCH = -32020;

/** Answers any POST that the direct route did not. */
export async function answerWithSdk(exchange: Exchange, body: unknown): Promise<void> {
  const { kind } = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: headerOf(exchange, 'mcp-protocol-version'),
    mcpMethodHeader: headerOf(exchange, 'mcp-method'),
    mcpNameHeader: headerOf(exchange, 'mcp-name'),
    body,
  });
  if (kind === 'legacy') return answerLegacyPost(exchange, body);

  const { shared, request, response, id, identity, endpoint } = exchange;
  const { runtime, envelopes, streams } = shared;
  const { id: requestId, method, params } = isPlainObject(body) ? body : ({} as PlainObject);
  if (kind === 'modern' && method === 'tools/call' && isPlainObject(params) && typeof params.name === 'string') {
    const entry = endpoint.entries.find(params.name, identity);
    const message = entry && paramHeaderFault(exchange, entry.listing, params.arguments);
    if (message)
      return sendJson(response, 400, { jsonrpc: '2.0', id: requestId, error: { code: HEADER_MISMATCH, message } });
  }
  let throttled: PatchbayError | undefined;
  const binding: Binding = {
    runtime,
    id,
    identity,
    via: 'http',
    era: 'modern',
    headers: request.headers,
    rawRequest: () => body,
    onEnvelope: (envelope) => envelopes.add(envelope),
    onThrottled: (error) => {
      throttled = error;
    },
  };
  const handler = createMcpHandler(() => bindServer(binding), { legacy: 'reject' });
  const fetch: typeof handler.fetch = async (...call) => {
    const reply = await handler.fetch(...call);
    if (!throttled) return reply;
    const retryAfter = String(Math.max(1, Math.ceil((throttled.retryAfterMs ?? 0) / 1000)));
    return Response.json(rpcError(requestId, throttled), {
      status: throttled.status,
      headers: { 'Retry-After': retryAfter },
    });
  };
  const serve = (): Promise<void> =>
    toNodeHandler({ fetch }, { maxRequestBodySize: runtime.limits.requestBody })(request, response, body);
  if (method !== 'subscriptions/listen') return serve();
  const uris = listenedTo({ params });
  streams.add(exchange, () => void handler.close());
  const subscriptions = new Subscriptions(binding, (uri) => handler.notify.resourceUpdated(uri));
  const stopWatching = watchLists(runtime.catalog, id, (list) => handler.notify[`${list}Changed`]());
  try {
    await subscriptions.set(uris);
    await serve();
  } finally {
    stopWatching();
    subscriptions.close();
  }
}
