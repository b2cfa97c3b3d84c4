import { randomBytes } from 'node:crypto';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import { Allowance } from '../../base/byte-budget.ts';
import { type ErrorCode, PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { EventStream } from '../http/event-stream.ts';
import { type JsonBody, parseJsonBody } from '../http/json-body.ts';
import { bindServer, SERVER_BYTES } from './bind-server.ts';
import type { Exchange } from './exchange.ts';
import { listChanged, watchLists } from './list-changes.ts';
import { connectionPreferences } from './preferences.ts';
import { forClient } from './sdk-messages.ts';
import { resourceUpdated, Subscriptions } from './subscriptions.ts';
import { cancelledBy, type Incoming, readMessages, Unanswered } from './unanswered.ts';

// The 2024-11-05 transport: a GET opens a stream that names an address, and answers to POSTs there come on the stream.
// A POST may land on another process than the stream, so it travels to it over the bus. The SDK's server no longer has
// this transport.

interface StreamToken {
  stream: string;
  caller: string;
  /** The process that holds the stream. */
  holder: string;
}

/** A POST on its way to the process that holds its stream, which answers with a receipt on the topic `receipt`. */
interface Forwarded extends StreamToken {
  text: string;
  receipt: string;
}

type Receipt = { refusal?: { code: ErrorCode; message: string } };

const RECONNECT_MS = 100;
const RECEIPT_MS = 10_000;

const localStreams = new Map<string, (incoming: Incoming[], allowance: Allowance) => void>();
const listening = new WeakSet<Runtime>();
const topicOf = (holder: string): string => `mcp-sse:${holder}`;
const newId = (): string => randomBytes(12).toString('base64url');

export async function openSseStream(exchange: Exchange): Promise<void> {
  const { shared, request, response, id, identity } = exchange;
  const { runtime } = shared;
  exchange.allowance.reserve(SERVER_BYTES);
  // The answers to calls in flight can come only on this stream, so it ends after the last of them.
  const unanswered = new Unanswered();
  const streamId = newId();
  let ending = false;
  const endIfDue = (): void => {
    if (!ending || unanswered.size > 0) return;
    localStreams.delete(streamId);
    response.end();
  };
  shared.streams.add(exchange, (when) => {
    ending = true;
    if (when === 'now') unanswered.clear();
    endIfDue();
  });
  const stream = new EventStream(exchange);
  // Part of the first event, since some clients take whatever comes first for the endpoint.
  stream.write(`retry: ${RECONNECT_MS}\n`);
  const unread = new Set<() => void>();
  const send = (message: JSONRPCMessage): void => {
    const release = unanswered.settle('method' in message ? undefined : message.id);
    unread.add(release);
    stream.send('message', forClient(message, 'legacy'), () => unread.delete(release) && release());
    endIfDue();
  };
  const transport: Transport = {
    start: async () => {},
    send: async (message) => send(message),
    close: async () => stream.close(),
  };
  const subscriptions = new Subscriptions({ runtime, id, identity }, (uri) => send(resourceUpdated(uri)));
  stream.onClose(() => subscriptions.close());
  const preferences = connectionPreferences(subscriptions);
  const received = unanswered.get;
  await bindServer({ runtime, id, identity, via: 'sse', era: 'legacy', preferences, received }).connect(transport);

  localStreams.set(streamId, (incoming, allowance) => {
    unanswered.assertNew(incoming);
    for (const each of incoming) {
      unanswered.add(each, allowance);
      transport.onmessage?.(each.message);
      unanswered.settle(cancelledBy(each.message))();
    }
    endIfDue();
  });
  receiveForwarded(runtime);
  stream.onClose(watchLists(runtime.catalog, id, (list) => send(listChanged(list))));
  stream.onClose(() => {
    localStreams.delete(streamId);
    transport.onclose?.();
    unanswered.clear();
    for (const release of unread) if (unread.delete(release)) release();
  });
  const holder = runtime.store.backend.processTag;
  const opened: StreamToken = { stream: streamId, caller: identity.caller.id, holder };
  const token = runtime.signer.sign('sse', opened);
  const mountedAt = (request as { baseUrl?: string }).baseUrl || new URL(runtime.baseUrl).pathname.replace(/\/$/, '');
  stream.send('endpoint', `${mountedAt}${id === undefined ? '' : `/s/${id}`}/mcp?sessionId=${token}`);
}

/** The 202 means that the stream has the messages. Any other status tells the client that no answer will come. */
export async function acceptSsePost(exchange: Exchange, token: string, { value, text }: JsonBody): Promise<void> {
  const { shared, response, identity, allowance } = exchange;
  const { signer, store } = shared.runtime;
  const opened = signer.verify<StreamToken>('sse', token);
  if (opened?.caller !== identity.caller.id) {
    throw new PatchbayError('not_found', 'This is not the address of a stream of yours. Open the stream again.');
  }
  const incoming = readMessages(value, allowance);
  if (opened.holder === store.backend.processTag) streamOf(opened)(incoming, allowance);
  else if (opened.holder && (await store.backend.isAlive(opened.holder))) await forward(shared.runtime, opened, text);
  else throw streamClosed();
  response.writeHead(202).end();
}

/** A client that comes back gets a new stream and does not say which it had, so no answer could reach it. */
const streamClosed = (): PatchbayError =>
  new PatchbayError(
    'not_found',
    'This stream has closed, so the request was not run. Send it again once the stream is open.',
  );

function streamOf({ stream }: StreamToken) {
  const receive = localStreams.get(stream);
  if (!receive) throw streamClosed();
  return receive;
}

async function forward({ store: { bus } }: Runtime, opened: StreamToken, text: string): Promise<void> {
  const forwarded: Forwarded = { ...opened, text, receipt: topicOf(newId()) };
  let stopListening = (): void => {};
  let timer: NodeJS.Timeout | undefined;
  const { refusal } = await new Promise<Receipt>((resolve, reject) => {
    const message = 'The process that holds this stream is not answering, so the request may not have run.';
    timer = setTimeout(resolve, RECEIPT_MS, { refusal: { code: 'outcome_unknown', message } });
    stopListening = bus.subscribe<Receipt>(forwarded.receipt, resolve);
    bus.publish(topicOf(opened.holder), forwarded).catch(reject);
  }).finally(() => {
    clearTimeout(timer);
    stopListening();
  });
  if (refusal) throw new PatchbayError(refusal.code, refusal.message);
}

function receiveForwarded(runtime: Runtime): void {
  if (listening.has(runtime)) return;
  listening.add(runtime);
  const { store, limits } = runtime;
  store.bus.subscribe<Forwarded>(topicOf(store.backend.processTag), (forwarded) => {
    const allowance = Allowance.open(limits, forwarded.caller);
    const receipt: Receipt = {};
    try {
      const receive = streamOf(forwarded);
      allowance.take(forwarded.text.length);
      receive(readMessages(parseJsonBody(forwarded.text, limits, allowance).value, allowance), allowance);
    } catch (error) {
      receipt.refusal = toPatchbayError(error).toJSON();
    }
    allowance.release();
    // The other process stops waiting by itself.
    store.bus.publish(forwarded.receipt, receipt).catch(() => {});
  });
}
