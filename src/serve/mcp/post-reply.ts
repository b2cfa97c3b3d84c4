import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import type { PatchbayError } from '../../base/errors.ts';
import { EventStream } from '../http/event-stream.ts';
import { sendJsonText, setErrorHeaders } from '../http/replies.ts';
import type { Binding } from './bind-server.ts';
import type { Exchange } from './exchange.ts';
import { forClient } from './sdk-messages.ts';

/** The reply to one POST. It is plain JSON unless the server has something to say before its answers. */
export class PostReply {
  /** Why the request was refused, if HTTP has a status for that. */
  throttled: PatchbayError | undefined;
  readonly #exchange: Exchange;
  readonly #era: Binding['era'];
  readonly #answers: string[] = [];
  #stream: EventStream | undefined;

  constructor(exchange: Exchange, era: Binding['era']) {
    this.#exchange = exchange;
    this.#era = era;
  }

  get streaming(): boolean {
    return this.#stream !== undefined;
  }

  send(message: JSONRPCMessage): void {
    if ('method' in message) this.#stream ??= new EventStream(this.#exchange);
    this.#answers.push(forClient(message, this.#era));
    if (this.#stream) for (const json of this.#answers.splice(0)) this.#stream.send('message', json);
  }

  end(isBatch = false): void {
    const { response } = this.#exchange;
    const answers = this.#answers.splice(0);
    if (this.#stream) this.#stream.close();
    else if (answers.length === 0) response.writeHead(202).end();
    else if (isBatch) sendJsonText(response, 200, `[${answers.join(',')}]`);
    else {
      if (this.throttled) setErrorHeaders(response, this.throttled);
      sendJsonText(response, this.throttled?.status ?? 200, answers[0] as string);
    }
  }
}
