import type { Client, JSONRPCMessage, ServerCapabilities, Transport } from '@modelcontextprotocol/client';
import type { Allowance } from '../base/byte-budget.ts';
import { Cancellation } from '../base/cancellation.ts';
import { messageOf, PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { extended } from '../base/extended.ts';
import { InFlight } from '../base/in-flight.ts';
import { formatDuration } from '../base/quantities.ts';
import type { Progress } from '../workflow/engine/run-host.ts';
import { AbandonedCalls } from './abandoned-calls.ts';
import { KeptResult, withEveryDigit, withMarkedNumbers } from './exact-content.ts';
import { notSent, refusal, replyLost, type ServiceTransport } from './transport.ts';

/** The SDK's client numbers its few requests from 0. Some servers take only 32-bit integers as ids. */
const IDS = { first: 100, last: 2 ** 31 - 1 };
const LINGER_MS = 1000;

/** What goes with a request besides its parameters. */
export interface RequestContext {
  readonly cancellation: Cancellation;
  /** What its reply is taken from. */
  readonly allowance?: Allowance;
  readonly headers?: Record<string, string>;
  readonly meta?: PlainObject;
  /** Added to `_meta` on a modern connection only. */
  readonly envelope?: PlainObject;
  readonly onProgress?: (progress: Progress) => void;
  /** Whose request it is. Patchbay's own have none, and an anonymous caller has no id. */
  readonly caller?: { id: string | undefined };
  /** The connection that it was last sent on. */
  sentOn?: ServiceConnection;
}

/** Where a message came from: the reply to one request, if the transport shows that, or else just a connection. */
export type MessageSource = RequestContext | ServiceConnection;

export interface ConnectionEvents {
  notified(method: string, params: PlainObject, source: MessageSource): void;
  asked(method: string, params: PlainObject, source: MessageSource, withdrawn: AbortSignal): Promise<unknown>;
  closed(connection: ServiceConnection, why: string): void;
}

interface Pending {
  context: RequestContext;
  ownTransport: Transport | undefined;
  kept: KeptResult | undefined;
  resolve(result: PlainObject): void;
  reject(error: PatchbayError): void;
  stopListening(): void;
}

/**
 * One connection to a service. The SDK's client has negotiated it and keeps its subscriptions. Requests are relayed
 * beside that client, whose schemas would drop fields that it does not know and refuse a whole list for one bad entry.
 */
export class ServiceConnection {
  readonly client: Client;
  readonly transport: ServiceTransport;
  readonly modern: boolean;
  readonly capabilities: ServerCapabilities;
  readonly abandoned = new AbandonedCalls();
  readonly #envelope: PlainObject | undefined;
  readonly #events: ConnectionEvents;
  readonly #pending = new InFlight<unknown, Pending>();
  readonly #questions = new Map<unknown, AbortController>();
  #nextId = IDS.first;
  #retired = false;
  #closed = false;

  constructor(
    client: Client,
    transport: ServiceTransport,
    envelope: PlainObject | undefined,
    events: ConnectionEvents,
  ) {
    this.client = client;
    this.transport = transport;
    this.modern = envelope !== undefined;
    this.capabilities = client.getServerCapabilities() ?? {};
    this.#envelope = envelope;
    this.#events = events;
    const toClient = transport.onmessage;
    transport.onmessage = (message) => this.#receive(message, this) || toClient?.(message);
    transport.onunreadable = (id, error) => this.#take(id)?.reject(error);
    client.onclose = () => {
      const why = transport.ending ?? 'The connection was closed.';
      this.#closed = true;
      for (const id of [...this.#pending.keys()]) this.#take(id)?.reject(replyLost(why));
      for (const question of this.#questions.values()) question.abort();
      events.closed(this, why);
    };
  }

  /** The request that has waited longest for its reply. */
  get oldest(): RequestContext | undefined {
    return this.#pending.values().next().value?.context;
  }

  request(method: string, params: PlainObject, context: RequestContext): Promise<PlainObject> {
    return new Promise((resolve, reject) => {
      const { cancellation, headers, onProgress } = context;
      cancellation.throwIfCancelled();
      if (this.#closed) throw notSent(this.transport.ending ?? 'The connection was closed.');
      context.sentOn = this;
      const id = this.#nextId;
      this.#nextId = id < IDS.last ? id + 1 : IDS.first;
      let _meta = this.#envelope ? extended(extended(context.meta, this.#envelope), context.envelope) : context.meta;
      if (onProgress) _meta = extended(_meta, { progressToken: id });
      const message = { jsonrpc: '2.0' as const, id, method, params: _meta ? extended(params, { _meta }) : params };
      const kept = this.transport.forRequest && new KeptResult(id);
      const ownTransport = kept && this.transport.forRequest?.(context.allowance, kept);
      const sent = ownTransport
        ? this.#sendAlone(ownTransport, message, context, this.modern ? headers : {})
        : this.#send(message);
      const stopListening = cancellation.onCancel((reason) => this.#cancel(id, reason));
      this.#pending.set(id, { context, ownTransport, kept, resolve, reject, stopListening });
      sent.catch((error) => this.#take(id)?.reject(asFailure(error)));
    });
  }

  /** For Patchbay's own requests, which no caller can cancel. */
  ask(method: string, params: PlainObject, timeoutMs: number): Promise<PlainObject> {
    const cancellation = new Cancellation();
    const late = `It did not answer ${method} within ${formatDuration(timeoutMs)}.`;
    const timer = setTimeout(() => cancellation.cancel(new PatchbayError('timeout', late)), timeoutMs);
    return this.request(method, params, { cancellation }).finally(() => clearTimeout(timer));
  }

  /** Closes it once the requests in flight have their replies. */
  retire(): void {
    this.#retired = true;
    if (this.#pending.size === 0) void this.close();
  }

  close(): Promise<void> {
    this.#retired = false;
    return this.client.close();
  }

  #send(message: JSONRPCMessage): Promise<void> {
    return this.transport.send(this.transport.kind === 'stdio' ? message : withMarkedNumbers(message));
  }

  async #sendAlone(
    ownTransport: Transport,
    message: JSONRPCMessage & { id: number },
    context: RequestContext,
    headers: RequestContext['headers'],
  ): Promise<void> {
    const fail = (error: PatchbayError): void => this.#take(message.id)?.reject(error);
    ownTransport.onmessage = (reply) => this.#receive(reply, context) || this.transport.onmessage?.(reply);
    ownTransport.onerror = ({ cause }) => {
      if (cause instanceof PatchbayError && (cause.code === 'limit_exceeded' || cause.code === 'overloaded'))
        fail(cause);
    };
    await ownTransport.start();
    const onRequestStreamEnd = (): void => fail(replyLost('The connection was lost before the reply came.'));
    await ownTransport.send(withMarkedNumbers(message), { headers, onRequestStreamEnd });
  }

  #cancel(requestId: number, reason: PatchbayError): void {
    const { ownTransport, context } = this.#pending.get(requestId) ?? {};
    if (context?.caller && !this.modern) this.abandoned.add(requestId, context.caller.id);
    void ownTransport?.close();
    // On modern HTTP, closing the reply is the cancellation.
    if (!(ownTransport && this.modern)) {
      const params = { requestId, reason: reason.code };
      this.client.notification({ method: 'notifications/cancelled', params }).catch(() => {});
    }
    this.#take(requestId)?.reject(reason);
  }

  #take(id: unknown): Pending | undefined {
    const pending = this.#pending.get(id);
    if (!pending) return undefined;
    this.#pending.delete(id);
    pending.stopListening();
    // Closing a reply that is about to end by itself would cost the kept socket.
    if (pending.ownTransport) setTimeout(() => pending.ownTransport?.close(), LINGER_MS).unref();
    if (this.#retired) this.retire();
    return pending;
  }

  /** Says whether the message is dealt with. The rest are for the SDK's client. */
  #receive(message: JSONRPCMessage, source: MessageSource): boolean {
    if (!('method' in message)) {
      const pending = this.#take(message.id);
      if (!pending) this.abandoned.answered(message.id);
      if ('result' in message && isPlainObject(message.result))
        pending?.resolve(withEveryDigit(pending.kept?.take() ?? message.result));
      else pending?.reject(refusal('error' in message ? message.error : { message: 'Its reply has no result.' }));
      return pending !== undefined;
    }
    const { method } = message;
    const params = isPlainObject(message.params) ? message.params : {};
    if ('id' in message) {
      if (method === 'ping') return false;
      void this.#answer(message.id, method, params, source);
    } else if (method === 'notifications/progress') {
      const { progress, total, message: text, progressToken } = params as Progress & PlainObject;
      if (typeof progress === 'number')
        this.#pending
          .get(progressToken)
          ?.context.onProgress?.({ progress, total: total ?? undefined, message: text ?? undefined });
    } else if (method === 'notifications/cancelled') this.#questions.get(params.requestId)?.abort();
    else this.#events.notified(method, params, source);
    return method !== 'notifications/cancelled' && method !== 'notifications/subscriptions/acknowledged';
  }

  async #answer(id: string | number, method: string, params: PlainObject, source: MessageSource): Promise<void> {
    const question = new AbortController();
    this.#questions.set(id, question);
    const outcome = await this.#events.asked(method, params, source, question.signal).then(
      (result) => ({ result: result as PlainObject }),
      (error) => ({ error: { code: -32603, message: messageOf(error) } }),
    );
    this.#questions.delete(id);
    if (question.signal.aborted) return;
    // If it cannot be sent, the call that it was for fails too, and says why.
    await this.#send({ jsonrpc: '2.0', id, ...outcome }).catch(() => {});
  }
}

function asFailure(error: unknown): PatchbayError {
  if (error instanceof PatchbayError) return error;
  return replyLost(`Its reply could not be read (${messageOf(error).slice(0, 300)}).`);
}
