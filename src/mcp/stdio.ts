import { createInterface } from 'node:readline';
import {
  type JSONRPCRequest,
  type Notification,
  parseJSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import type { Limits } from '../base/limits.ts';
import { parseJsonBody, tooLarge } from '../http/json-body.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type Binding, bindServer } from './bind-server.ts';
import { listChanged, watchLists } from './list-changes.ts';
import { connectionPreferences } from './preferences.ts';
import { listenedTo, resourceUpdated, Subscriptions } from './subscriptions.ts';
import { rpcError } from './wire.ts';

/** How long requests may go on after the client closes our input, as `echo … | patchbay stdio` does at once. */
const LAST_ANSWERS_MS = 5000;
const LISTEN = 'subscriptions/listen';
const CANCELLED = 'notifications/cancelled';

/** Serves one server on standard input and output, until the client closes them. */
export function serveOverStdio(runtime: Runtime, id: string, identity: Identity): Promise<void> {
  return new Promise((resolve) => {
    // A client that quits has not cancelled its tasks.
    const transport = new LineTransport(runtime.limits, () => runtime.durable.handOver(), resolve);
    const open = ({ era }: { era: Binding['era'] }) => {
      const notify = (message: Notification): void => void server.notification(message).catch(() => {});
      const subscriptions = new Subscriptions({ runtime, id, identity }, (uri) => notify(resourceUpdated(uri)));
      const server = bindServer({
        runtime,
        id,
        identity,
        via: 'stdio',
        era,
        preferences: connectionPreferences(subscriptions),
        rawRequest: (requestId) => transport.unanswered.get(requestId),
      });
      const stopWatching = watchLists(runtime.catalog, id, (list) => notify({ method: listChanged(list).method }));
      if (era === 'modern') {
        transport.onListening = () => void subscriptions.set(transport.listening().flatMap(listenedTo));
        transport.onListening();
      }
      server.onclose = () => {
        stopWatching();
        subscriptions.close();
      };
      return server;
    };
    serveStdio(open, { transport, onerror: (error) => runtime.log.debug(error.message) });
  });
}

/** The SDK's own transport drops a malformed line unanswered and ends at a long one; this one answers both. */
class LineTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  /** Told when a `subscriptions/listen` begins or ends, which the SDK answers out of the server's sight. */
  onListening: (() => void) | undefined;
  readonly unanswered = new Map<unknown, JSONRPCRequest>();
  readonly #limits: Limits;
  readonly #beforeClosing: () => Promise<void>;
  readonly #onClosed: () => void;
  #inputEnded = false;
  #closed = false;

  constructor(limits: Limits, beforeClosing: () => Promise<void>, onClosed: () => void) {
    this.#beforeClosing = beforeClosing;
    this.#limits = limits;
    this.#onClosed = onClosed;
  }

  async start(): Promise<void> {
    process.stdout.on('error', () => void this.close());
    createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })
      .on('line', (line) => this.#receive(line.trim()))
      .on('close', () => {
        this.#inputEnded = true;
        setTimeout(() => void this.close(), this.#isAnswering() ? LAST_ANSWERS_MS : 0).unref();
      });
  }

  async send(message: object): Promise<void> {
    await new Promise((written) => process.stdout.write(`${JSON.stringify(message)}\n`, written));
    if ('id' in message && !('method' in message)) this.unanswered.delete(message.id);
    if (this.#inputEnded && !this.#isAnswering()) await this.close();
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#beforeClosing();
    this.onclose?.();
    this.#onClosed();
  }

  listening(): JSONRPCRequest[] {
    return [...this.unanswered.values()].filter(({ method }) => method === LISTEN);
  }

  #isAnswering(): boolean {
    return this.unanswered.size > this.listening().length;
  }

  #receive(line: string): void {
    if (line === '') return;
    let value: unknown;
    try {
      if (Buffer.byteLength(line) > this.#limits.requestBody) throw tooLarge(this.#limits);
      value = parseJsonBody(line, this.#limits).value;
      const message = parseJSONRPCMessage(value);
      if ('method' in message) {
        if (message.method === LISTEN) listenedTo(message);
        if ('id' in message) this.unanswered.set(message.id, value as JSONRPCRequest);
        if (message.method === CANCELLED) this.unanswered.delete(message.params?.requestId);
        if (message.method === LISTEN || message.method === CANCELLED) this.onListening?.();
      }
      this.onmessage?.(message);
    } catch (error) {
      const invalid = new PatchbayError('invalid_request', 'The line is not a JSON-RPC 2.0 message.');
      void this.send(
        rpcError((value as { id?: unknown } | undefined)?.id, error instanceof PatchbayError ? error : invalid),
      );
    }
  }
}
