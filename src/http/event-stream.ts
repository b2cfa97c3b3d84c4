import type { ServerResponse } from 'node:http';
import { onClosed } from './replies.ts';

const HEARTBEAT_MS = 15_000;
/** A client this far behind has stopped reading, and must not hold our memory. */
const MOST_UNREAD_BYTES = 128 * 2 ** 20;

/** A stream of server-sent events that proxies pass on at once and do not close for being idle. */
export class EventStream {
  readonly #response: ServerResponse;

  constructor(response: ServerResponse) {
    this.#response = response;
    response.writeHead(200, {
      'Content-Type': 'text/event-stream',
      'Cache-Control': 'no-cache, no-transform',
      'X-Accel-Buffering': 'no',
    });
    response.flushHeaders();
    const heartbeat = setInterval(() => this.#write(': heartbeat\n\n'), HEARTBEAT_MS).unref();
    this.onClose(() => clearInterval(heartbeat));
  }

  /** `data` is one line, as JSON is. */
  send(event: string, data: string): void {
    this.#write(`event: ${event}\ndata: ${data}\n\n`);
  }

  onClose(listener: () => void): void {
    onClosed(this.#response, listener);
  }

  close(): void {
    this.#response.end();
  }

  #write(text: string): void {
    if (this.#response.writableLength > MOST_UNREAD_BYTES) this.#response.destroy();
    else if (!this.#response.writableEnded) this.#response.write(text);
  }
}
