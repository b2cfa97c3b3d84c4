import type { JSONRPCMessage, JSONRPCRequest, Transport } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { capabilitiesIn } from '../../workflow/engine/client-requests.ts';
import { onClosed } from '../http/replies.ts';
import { bindServer } from './bind-server.ts';
import { acceptsStream, type Exchange, headerOf, sessionOf } from './exchange.ts';
import { PostReply } from './post-reply.ts';
import { ASSUMED_VERSION, clientInfo, LEGACY_VERSIONS } from './protocol.ts';
import type { Session } from './sessions.ts';
import { cancelledBy, isRequest, readMessages } from './unanswered.ts';

/** Answers a POST of the Streamable HTTP revisions before 2026-07-28. */
export async function answerLegacyPost(exchange: Exchange, body: unknown): Promise<void> {
  const { shared, response, id, identity, allowance } = exchange;
  const incoming = readMessages(body, allowance);
  const requests = incoming.map(({ message }) => message).filter(isRequest);
  const opening = requests.find(({ method }) => method === 'initialize');
  const version = headerOf(exchange, 'mcp-protocol-version') ?? ASSUMED_VERSION;
  if (!opening && !LEGACY_VERSIONS.has(version)) {
    throw new PatchbayError(
      'invalid_request',
      `Unsupported protocol version "${version}". Use one of: ${[...LEGACY_VERSIONS].join(', ')}.`,
    );
  }
  const session = opening ? undefined : sessionOf(exchange);
  for (const { message, raw } of incoming) {
    if (session && cancelledBy(message) !== undefined)
      await shared.sessions.cancel(session, cancelledBy(raw as JSONRPCMessage));
    if (session && !('method' in message)) await shared.sessions.respond(session, identity, message);
  }
  if (requests.length === 0) {
    response.writeHead(202).end();
    return;
  }

  const transport = new PostTransport(exchange, requests, Array.isArray(body), session);
  const client = session?.client ?? clientInfo('http', version, undefined);
  const rawOf = (requestId: unknown) =>
    incoming.find(({ message }) => isRequest(message) && message.id === requestId)?.raw as PlainObject;
  const server = bindServer({
    runtime: shared.runtime,
    id,
    identity,
    via: 'http',
    era: 'legacy',
    headers: exchange.request.headers,
    client,
    received: (requestId) => ({ raw: rawOf(requestId), allowance }),
    // Its answer needs a session to find its way back, and our request needs a stream to go out on.
    capabilities: (acceptsStream(exchange) && session?.capabilities) || {},
    preferences: session && shared.preferences.of(session.id),
    onThrottled: (error) => {
      transport.reply.throttled = error;
    },
  });
  if (opening) {
    transport.setProtocolVersion = (negotiated) => {
      const { clientInfo: about, capabilities } = opening.params ?? {};
      const issued = shared.sessions.issue(
        identity,
        clientInfo('http', negotiated, about),
        capabilitiesIn(capabilities),
      );
      shared.preferences.levels.set(issued.id, 'none');
      response.setHeader('Mcp-Session-Id', issued.token);
    };
  }
  await server.connect(transport);
  const untrack = requests.map(
    (request) => session && shared.sessions.track(session, rawOf(request.id).id, () => transport.cancel(request.id)),
  );
  // With a session, a lost connection is not a cancellation: the client sends one if it means it.
  if (!session) onClosed(response, () => void transport.close());
  await transport.deliver();
  for (const stop of untrack) stop?.();
}

/**
 * Carries one POST's messages. The SDK's transport rounds long numbers, keeps a session in one process, and must choose
 * between JSON and a stream before the call runs. This one streams only once there is something to say.
 */
class PostTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  setProtocolVersion: Transport['setProtocolVersion'];
  readonly reply: PostReply;
  readonly #session: Session | undefined;
  /** The SDK counts its requests from 0 in each POST, but their ids must be unique in the session. */
  #idPrefix: string | undefined;
  readonly #stopExpecting: (() => void)[] = [];
  readonly #exchange: Exchange;
  readonly #requests: JSONRPCRequest[];
  readonly #isBatch: boolean;
  readonly #unanswered: Set<unknown>;
  #finish: (() => void) | undefined;

  constructor(exchange: Exchange, requests: JSONRPCRequest[], isBatch: boolean, session: Session | undefined) {
    this.reply = new PostReply(exchange, 'legacy');
    this.#session = session;
    this.#exchange = exchange;
    this.#requests = requests;
    this.#isBatch = isBatch;
    this.#unanswered = new Set(requests.map((request) => request.id));
  }

  async start(): Promise<void> {}

  /** Resolves when every request is answered or cancelled. */
  deliver(): Promise<void> {
    return new Promise((resolve) => {
      this.#finish = resolve;
      for (const request of this.#requests) this.onmessage?.(request);
    });
  }

  async send(given: JSONRPCMessage): Promise<void> {
    const message = this.#withSessionIds(given);
    const isAnswer = !('method' in message);
    if (isAnswer || acceptsStream(this.#exchange)) this.reply.send(message);
    if (isAnswer) this.#settle(message.id);
  }

  cancel(requestId: JSONRPCRequest['id']): void {
    this.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
    this.#settle(requestId);
  }

  async close(): Promise<void> {
    const finish = this.#finish;
    this.#finish = undefined;
    for (const stop of this.#stopExpecting) stop();
    if (finish) this.onclose?.();
    finish?.();
  }

  #withSessionIds(message: JSONRPCMessage): JSONRPCMessage {
    if (!this.#session || !('method' in message)) return message;
    this.#idPrefix ??= this.#exchange.shared.sessions.newIdPrefix();
    if (message.method === 'notifications/cancelled')
      return { ...message, params: { ...message.params, requestId: this.#idPrefix + message.params?.requestId } };
    if (!isRequest(message)) return message;
    const { shared, identity } = this.#exchange;
    const id = this.#idPrefix + message.id;
    const receive = (response: object): void => this.onmessage?.({ ...response, id: message.id } as JSONRPCMessage);
    this.#stopExpecting.push(shared.sessions.expect(this.#session, identity, id, receive));
    return { ...message, id };
  }

  #settle(requestId: unknown): void {
    if (!this.#unanswered.delete(requestId) || this.#unanswered.size > 0) return;
    this.reply.end(this.#isBatch);
    void this.close();
  }
}
