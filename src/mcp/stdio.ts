import { createInterface } from 'node:readline';
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import type { Limits } from '../base/limits.ts';
import { parseJsonBody, tooLarge } from '../http/json-body.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { bindServer } from './bind-server.ts';
import { listChanged, watchLists } from './list-changes.ts';
import { rpcError } from './wire.ts';

/** How long requests may go on after the client closes our input, as `echo … | patchbay stdio` does at once. */
const LAST_ANSWERS_MS = 5000;

/** Serves one server on standard input and output, until the client closes them. */
export function serveOverStdio(runtime: Runtime, id: string, identity: Identity): Promise<void> {
  return new Promise((resolve) => {
    const transport = new LineTransport(runtime.limits, resolve);
    const open = () => {
      const server = bindServer({
        runtime,
        id,
        identity,
        via: 'stdio',
        rawRequest: (requestId) => transport.unanswered.get(requestId),
      });
      server.onclose = watchLists(
        runtime.catalog,
        id,
        (list) => void server.notification({ method: listChanged(list).method }).catch(() => {}),
      );
      return server;
    };
    serveStdio(open, { transport, onerror: (error) => runtime.log.debug(error.message) });
  });
}

/** The SDK's own transport drops a malformed line unanswered and ends at a long one; this one answers both. */
class LineTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  readonly unanswered = new Map<unknown, JSONRPCMessage>();
  readonly #limits: Limits;
  readonly #onClosed: () => void;
  #inputEnded = false;
  #closed = false;

  constructor(limits: Limits, onClosed: () => void) {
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
    this.onclose?.();
    this.#onClosed();
  }

  #isAnswering(): boolean {
    return [...this.unanswered.values()].some(
      (request) => 'method' in request && request.method !== 'subscriptions/listen',
    );
  }

  #receive(line: string): void {
    if (line === '') return;
    let value: unknown;
    try {
      if (Buffer.byteLength(line) > this.#limits.requestBody) throw tooLarge(this.#limits);
      value = parseJsonBody(line, this.#limits).value;
      const message = parseJSONRPCMessage(value);
      if ('method' in message && 'id' in message) this.unanswered.set(message.id, value as JSONRPCMessage);
      if ('method' in message && message.method === 'notifications/cancelled')
        this.unanswered.delete(message.params?.requestId);
      this.onmessage?.(message);
    } catch (error) {
      const invalid = new PatchbayError('invalid_request', 'The line is not a JSON-RPC 2.0 message.');
      void this.send(
        rpcError((value as { id?: unknown } | undefined)?.id, error instanceof PatchbayError ? error : invalid),
      );
    }
  }
}
