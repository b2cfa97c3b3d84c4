import { randomBytes } from 'node:crypto';
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { PatchbayError } from '../base/errors.ts';
import { EventStream } from '../http/event-stream.ts';
import { bindServer } from './bind-server.ts';
import type { Exchange } from './exchange.ts';
import { listChanged, watchLists } from './list-changes.ts';
import { connectionPreferences } from './preferences.ts';
import { resourceUpdated, Subscriptions } from './subscriptions.ts';

// The 2024-11-05 transport: a GET opens a stream that names an address, and answers to POSTs there come on the stream.
// A POST may land on another process than the stream, so it travels to it over the bus.

interface StreamToken {
  stream: string;
  caller: string;
  /** The process that holds the stream. */
  holder?: string;
}

const RECONNECT_MS = 100;

const localStreams = new Map<string, (message: JSONRPCMessage) => void>();
const topicOf = (stream: string): string => `mcp-sse:${stream}`;

export async function openSseStream(exchange: Exchange): Promise<void> {
  const { shared, request, response, id, identity } = exchange;
  const { runtime } = shared;
  // The answers to calls in flight can come only on this stream, so it ends after the last of them.
  const unanswered = new Set<unknown>();
  let ending = false;
  const settle = (requestId?: unknown): void => {
    unanswered.delete(requestId);
    if (ending && unanswered.size === 0) response.end();
  };
  shared.streams.add(exchange, (when) => {
    ending = true;
    if (when === 'now') unanswered.clear();
    settle();
  });
  const stream = new EventStream(response);
  // Part of the first event, since some clients take whatever comes first for the endpoint.
  response.write(`retry: ${RECONNECT_MS}\n`);
  const send = (message: JSONRPCMessage): void => {
    stream.send('message', JSON.stringify(message));
    if (!('method' in message)) settle(message.id);
  };
  const transport: Transport = {
    start: async () => {},
    send: async (message) => send(message),
    close: async () => stream.close(),
  };
  const subscriptions = new Subscriptions({ runtime, id, identity }, (uri) => send(resourceUpdated(uri)));
  stream.onClose(() => subscriptions.close());
  const preferences = connectionPreferences(subscriptions);
  await bindServer({ runtime, id, identity, via: 'sse', era: 'legacy', preferences }).connect(transport);

  const streamId = randomBytes(12).toString('base64url');
  const receive = (message: JSONRPCMessage): void => {
    if ('method' in message && 'id' in message) unanswered.add(message.id);
    transport.onmessage?.(message);
    if ('method' in message && message.method === 'notifications/cancelled') settle(message.params?.requestId);
  };
  localStreams.set(streamId, receive);
  stream.onClose(runtime.store.bus.subscribe(topicOf(streamId), receive));
  stream.onClose(watchLists(runtime.catalog, id, (list) => send(listChanged(list))));
  stream.onClose(() => {
    localStreams.delete(streamId);
    transport.onclose?.();
  });
  const opened: StreamToken = {
    stream: streamId,
    caller: identity.caller.id,
    holder: runtime.store.backend.processTag,
  };
  const token = runtime.signer.sign('sse', opened);
  const mountedAt = (request as { baseUrl?: string }).baseUrl || new URL(runtime.baseUrl).pathname.replace(/\/$/, '');
  stream.send('endpoint', `${mountedAt}${id === undefined ? '' : `/s/${id}`}/mcp?sessionId=${token}`);
}

export async function acceptSsePost(
  { shared, response, identity }: Exchange,
  token: string,
  body: unknown,
): Promise<void> {
  const { signer, store } = shared.runtime;
  const opened = signer.verify<StreamToken>('sse', token);
  if (opened?.caller !== identity.caller.id) {
    throw new PatchbayError('not_found', 'This is not the address of a stream of yours. Open the stream again.');
  }
  const local = localStreams.get(opened.stream);
  const { holder } = opened;
  // A client that comes back gets a new stream and does not say which it had, so no answer could reach it.
  if (!local && holder && (holder === store.backend.processTag || !(await store.backend.isAlive(holder)))) {
    throw new PatchbayError(
      'not_found',
      'This stream has closed, so the request was not run. Send it again once the stream is open.',
    );
  }
  for (const message of messagesIn(body)) {
    if (local) local(message);
    else await store.bus.publish(topicOf(opened.stream), message);
  }
  response.writeHead(202).end();
}

function messagesIn(body: unknown): JSONRPCMessage[] {
  try {
    return [body].flat().map(parseJSONRPCMessage);
  } catch {
    throw new PatchbayError(
      'invalid_request',
      'The body is not a JSON-RPC 2.0 message: it needs "jsonrpc", and a "method" or a "result".',
    );
  }
}
