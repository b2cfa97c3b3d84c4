import type { JSONRPCMessage, JSONRPCRequest, Transport } from '@modelcontextprotocol/server';
import { Allowance } from '../../base/byte-budget.ts';
import { toPatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import type { Limits } from '../../base/limits.ts';
import { LineReader } from '../../services/stdio/line-reader.ts';
import { parseJsonBody, tooLarge } from '../http/json-body.ts';
import type { Binding } from './bind-server.ts';
import { rpcError } from './protocol.ts';
import { forClient } from './sdk-messages.ts';
import { listenedTo } from './subscriptions.ts';
import { cancelledBy, type Incoming, isRequest, readMessages, Unanswered } from './unanswered.ts';

/** How long requests may go on after the client closes our input, as `echo … | patchbay stdio` does at once. */
const LAST_ANSWERS_MS = 5000;
const LISTEN = 'subscriptions/listen';

/** A batch is answered in one line, once none of its requests is open. */
interface Batch {
  open: number;
  answers: string[];
  allowance: Allowance;
}

export interface LineOptions {
  limits: Limits;
  caller: string;
  beforeClosing(): Promise<void>;
  onClosed(): void;
}

/**
 * MCP on our standard input and output. The SDK's transport rounds long numbers, leaves a malformed line unanswered and
 * closes at a long one. This one keeps every digit, answers both, and counts requests against the budget for bytes.
 */
export class LineTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  /** Told when a `subscriptions/listen` begins or ends, which the SDK answers out of the server's sight. */
  onListening: (() => void) | undefined;
  era: Binding['era'] = 'legacy';
  readonly unanswered = new Unanswered();
  readonly #options: LineOptions;
  readonly #batches = new Map<unknown, Batch>();
  #writing = 0;
  #inputEnded = false;
  #closed = false;

  constructor(options: LineOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    const { limits } = this.#options;
    const lines = new LineReader(() => limits.requestBody, {
      line: (line) => this.#receive(line.trim()),
      overlong: () => this.#refuse(undefined, tooLarge(limits)),
    });
    const onEnd = (): void => {
      lines.end();
      this.#inputEnded = true;
      setTimeout(() => void this.close(), this.#isAnswering() ? LAST_ANSWERS_MS : 0).unref();
    };
    process.stdout.on('error', () => void this.close());
    process.stdin.on('data', (chunk: Buffer) => lines.push(chunk));
    process.stdin.on('end', onEnd).on('error', onEnd);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const json = forClient(message, this.era);
    await ('method' in message ? this.#write(json) : this.#settle(message.id, json));
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#options.beforeClosing();
    this.onclose?.();
    this.#options.onClosed();
  }

  listening(): JSONRPCRequest[] {
    return this.unanswered.messages.filter(({ method }) => method === LISTEN);
  }

  #isAnswering(): boolean {
    return this.#writing > 0 || this.unanswered.size > this.listening().length;
  }

  /** A request that was cancelled has no answer. */
  async #settle(id: unknown, answer?: string): Promise<void> {
    const release = this.unanswered.settle(id);
    const batch = this.#batches.get(id);
    this.#batches.delete(id);
    if (answer) batch?.answers.push(answer);
    if (!batch) await (answer && this.#write(answer));
    else if (--batch.open === 0) {
      if (batch.answers.length > 0) await this.#write(`[${batch.answers.join(',')}]`);
      batch.allowance.release();
    }
    release();
  }

  async #write(json: string): Promise<void> {
    this.#writing++;
    await new Promise((written) => process.stdout.write(`${json}\n`, written));
    this.#writing--;
    if (this.#inputEnded && !this.#isAnswering()) await this.close();
  }

  #refuse(request: unknown, error: unknown): void {
    void this.#write(writeJson(rpcError(request, toPatchbayError(error))));
  }

  #receive(line: string): void {
    if (line === '') return;
    const { limits, caller } = this.#options;
    const allowance = Allowance.open(limits, caller);
    let body: unknown;
    try {
      allowance.take(line.length);
      body = parseJsonBody(line, limits, allowance).value;
      const incoming = readMessages(body, allowance);
      this.unanswered.assertNew(incoming);
      const requests = incoming.map(({ message }) => message).filter(isRequest);
      for (const request of requests) if (request.method === LISTEN) listenedTo(request);
      if (Array.isArray(body) && requests.length > 0) {
        const batch = { open: requests.length, answers: [], allowance: allowance.retain() };
        for (const { id } of requests) this.#batches.set(id, batch);
      }
      for (const each of incoming) this.#deliver(each, allowance);
    } catch (error) {
      this.#refuse(body, error);
    }
    allowance.release();
  }

  #deliver(incoming: Incoming, allowance: Allowance): void {
    const { message } = incoming;
    const cancelled = cancelledBy(message);
    this.unanswered.add(incoming, allowance);
    if (cancelled !== undefined) void this.#settle(cancelled);
    if (cancelled !== undefined || (isRequest(message) && message.method === LISTEN)) this.onListening?.();
    this.onmessage?.(message);
  }
}
