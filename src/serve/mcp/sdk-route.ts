import { classifyInboundRequest, createMcpHandler, type Server } from '@modelcontextprotocol/server';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { headerMismatch } from '../../workflow/definition/header-arguments.ts';
import { EventStream } from '../http/event-stream.ts';
import { onClosed, sendJson, sendJsonText } from '../http/replies.ts';
import { type Binding, bindServer, SERVER_BYTES } from './bind-server.ts';
import { noteValidEnvelope } from './direct-route.ts';
import { type Exchange, headerOf } from './exchange.ts';
import { answerLegacyPost } from './legacy-post.ts';
import { watchLists } from './list-changes.ts';
import { PostReply } from './post-reply.ts';
import { RPC } from './protocol.ts';
import { forSdk, messagesOf, withoutStandIns } from './sdk-messages.ts';
import { listenedTo, Subscriptions } from './subscriptions.ts';

type Handler = ReturnType<typeof createMcpHandler>;

/** Answers any POST that the direct route did not. */
export async function answerWithSdk(exchange: Exchange, body: unknown): Promise<void> {
  const { shared, request, response, id, identity, endpoint, allowance } = exchange;
  allowance.reserve(SERVER_BYTES);
  const message = Array.isArray(body) ? messagesOf(body).map(forSdk) : forSdk(body);
  const { kind } = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: headerOf(exchange, 'mcp-protocol-version'),
    mcpMethodHeader: headerOf(exchange, 'mcp-method'),
    mcpNameHeader: headerOf(exchange, 'mcp-name'),
    body: message,
  });
  if (kind === 'legacy') return answerLegacyPost(exchange, body);

  const { runtime, streams } = shared;
  const { id: requestId, method, params } = isPlainObject(body) ? body : ({} as PlainObject);
  if (kind === 'modern' && method === 'tools/call' && isPlainObject(params) && typeof params.name === 'string') {
    const entry = endpoint.entries.find(params.name, identity);
    const fault = entry && headerMismatch(entry.listing.inputSchema, params.arguments, request.headers);
    const error = { code: RPC.headerMismatch, message: fault };
    if (fault) return sendJson(response, 400, { jsonrpc: '2.0', id: requestId, error });
  }
  const reply = new PostReply(exchange, 'modern');
  const binding: Binding = {
    runtime,
    id,
    identity,
    via: 'http',
    era: 'modern',
    headers: request.headers,
    received: () => ({ raw: body, allowance }),
    onEnvelope: noteValidEnvelope,
    onThrottled: (error) => {
      reply.throttled = error;
    },
  };
  const handler = createMcpHandler(() => replyingTo(reply, bindServer(binding)), { legacy: 'reject' });
  if (method !== 'subscriptions/listen') return serve(exchange, handler, message);
  const uris = listenedTo({ params });
  streams.add(exchange, () => void handler.close());
  const subscriptions = new Subscriptions(binding, (uri) => handler.notify.resourceUpdated(uri));
  const stopWatching = watchLists(runtime.catalog, id, (list) => handler.notify[`${list}Changed`]());
  try {
    await subscriptions.set(uris);
    await serve(exchange, handler, message);
  } finally {
    stopWatching();
    subscriptions.close();
  }
}

/** The SDK's transport would turn long numbers into text and queue without bound, so it is left only its errors. */
function replyingTo(reply: PostReply, server: Server): Server {
  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    const send = transport.send.bind(transport);
    transport.send = async (message, options) => {
      if ('method' in message) return options?.relatedRequestId === undefined ? undefined : reply.send(message);
      // The SDK knows the HTTP status that each error has.
      if ('error' in message && !reply.streaming && !reply.throttled) return send(message, options);
      reply.send(message);
      reply.end();
      return send({ jsonrpc: '2.0', id: message.id ?? '', result: {} });
    };
    return connect(transport);
  };
  return server;
}

/** Sends what the SDK answers by itself: a refusal, a notification's 202, or the stream of `subscriptions/listen`. */
async function serve(exchange: Exchange, handler: Handler, parsedBody: unknown): Promise<void> {
  const { request, response } = exchange;
  const gone = new AbortController();
  onClosed(response, () => response.writableEnded || gone.abort());
  const headers = Object.entries(request.headers).flatMap(([name, value]): [string, string][] =>
    name.startsWith('mcp-') || name === 'content-type' || name === 'accept' ? [[name, String(value)]] : [],
  );
  const asked = new Request('http://localhost/mcp', { method: 'POST', headers, signal: gone.signal });
  // A request hears its signal only while something refers to it.
  onClosed(response, () => asked);
  const answer = await handler.fetch(asked, { parsedBody });
  if (response.headersSent) return;
  if (!answer.body) response.writeHead(answer.status).end();
  else if (answer.headers.get('content-type') !== 'text/event-stream')
    sendJsonText(response, answer.status, withoutStandIns(await answer.text()));
  else {
    const stream = new EventStream(exchange);
    for await (const event of answer.body) stream.write(withoutStandIns(Buffer.from(event).toString()));
    stream.close();
  }
}
