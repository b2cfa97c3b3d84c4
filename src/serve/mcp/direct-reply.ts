import { isPlainObject, type PlainObject, writeJson } from '../../base/exact-json.ts';
import type { Peer } from '../../calls/call.ts';
import type { ClientRequest, LogLevel } from '../../workflow/engine/client-requests.ts';
import { EventStream } from '../http/event-stream.ts';
import { sendJsonParts } from '../http/replies.ts';
import type { DirectRequest } from './exchange.ts';
import { acceptsStream, type Exchange } from './exchange.ts';
import { peerOf } from './peer.ts';

/** The reply to a call whose tool may talk back. It is plain JSON, and becomes a stream only when the tool does. */
export class DirectReply {
  readonly #exchange: Exchange;
  readonly #request: DirectRequest;
  #stream: EventStream | undefined;
  #ended = false;
  /** Ends the wait for each answer that is still to come. */
  #open: Set<() => void> | undefined;

  constructor(exchange: Exchange, request: DirectRequest) {
    this.#exchange = exchange;
    this.#request = request;
  }

  get streaming(): boolean {
    return this.#stream !== undefined;
  }

  /** `logLevel` is that of a legacy client's session. */
  peer(logLevel: LogLevel | undefined): Peer {
    const { meta, modern, session } = this.#request;
    const request = {
      envelope: meta,
      progressToken: meta.progressToken,
      notify: (method: string, params: PlainObject) => this.#send({ method, params }),
    };
    if (modern) return peerOf(request, undefined);
    // Its answer needs a session to find its way back, and our request needs a stream to go out on.
    const capabilities = (acceptsStream(this.#exchange) && session?.capabilities) || {};
    return peerOf(request, { capabilities, logLevel, ask: (question, signal) => this.#ask(question, signal) });
  }

  /** A call that was cancelled has no answer. */
  end(answer: string[] | undefined): void {
    const { response } = this.#exchange;
    if (this.#ended) return;
    this.#ended = true;
    for (const giveUp of this.#open ?? []) giveUp();
    if (this.#stream) {
      if (answer) this.#stream.send('message', answer.join(''));
      this.#stream.close();
    } else if (answer) sendJsonParts(response, answer);
    else response.writeHead(202).end();
  }

  #send(message: PlainObject): void {
    if (this.#ended || this.#exchange.response.writableEnded) return;
    if (!this.#request.modern && !acceptsStream(this.#exchange)) return;
    this.#stream ??= new EventStream(this.#exchange);
    this.#stream.send('message', writeJson({ jsonrpc: '2.0', ...message }));
  }

  /** The result is checked where answers from every way in are, so that an unfit one is asked for again. */
  #ask({ method, params }: ClientRequest, signal: AbortSignal): Promise<unknown> {
    const { shared, identity } = this.#exchange;
    const { session } = this.#request;
    return new Promise((resolve, reject) => {
      if (!session || this.#ended || signal.aborted) throw new Error('The client can no longer be asked.');
      const id = `${shared.sessions.newIdPrefix()}0`;
      const settle = (result: unknown, failure: string): void => {
        stopExpecting();
        signal.removeEventListener('abort', withdraw);
        this.#open?.delete(giveUp);
        if (isPlainObject(result)) resolve(result);
        else reject(new Error(failure));
      };
      const giveUp = (): void => settle(undefined, 'The call ended before the client answered.');
      const withdraw = (): void => {
        this.#send({ method: 'notifications/cancelled', params: { requestId: id, reason: String(signal.reason) } });
        settle(undefined, 'The request was withdrawn.');
      };
      const stopExpecting = shared.sessions.expect(session, identity, id, (response) => {
        const { result, error } = response as { result?: unknown; error?: { message?: unknown } };
        settle(result, String(error?.message ?? 'The answer has no result.'));
      });
      signal.addEventListener('abort', withdraw);
      this.#open ??= new Set();
      this.#open.add(giveUp);
      this.#send({ id, method, params });
    });
  }
}
