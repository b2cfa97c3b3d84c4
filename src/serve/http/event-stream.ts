import type { ServerResponse } from 'node:http';
import { type Allowance, REQUEST_BYTES } from '../../base/byte-budget.ts';
import { onClosed } from './replies.ts';

const HEARTBEAT_MS = 15_000;
const QUEUED_WRITE_BYTES = 500;

/** A stream of server-sent events that proxies pass on at once and do not close for being idle. */
export class EventStream {
  readonly #response: ServerResponse;
  readonly #allowance: Allowance;

  constructor({ response, allowance }: { response: ServerResponse; allowance: Allowance }) {
    this.#response = response;
    this.#allowance = allowance;
    response.writeHead(200, {
      'Content-Type': 'text/event-stream',
      'Cache-Control': 'no-cache, no-store, no-transform',
      'X-Accel-Buffering': 'no',
    });
    response.flushHeaders();
    const heartbeat = setInterval(() => this.write(': heartbeat\n\n'), HEARTBEAT_MS).unref();
    this.onClose(() => clearInterval(heartbeat));
  }

  get closed(): boolean {
    return this.#response.writableEnded || this.#response.destroyed;
  }

  /** `data` is one line, as JSON is. */
  send(event: string | undefined, data: string, onWritten?: () => void): void {
    this.write(`${event ? `event: ${event}\n` : ''}data: ${data}\n\n`, onWritten);
  }

  /** What a client has yet to read counts against its share of memory, and past that the stream is closed. */
  write(text: string, onWritten?: () => void): void {
    const response = this.#response;
    if (this.closed) return;
    const unread = response.writableLength > REQUEST_BYTES ? this.#allowance.part() : undefined;
    try {
      unread?.reserve(text.length * 2 + QUEUED_WRITE_BYTES);
    } catch {
      response.destroy();
      return;
    }
    response.write(text, () => {
      unread?.end();
      onWritten?.();
    });
  }

  onClose(listener: () => void): void {
    onClosed(this.#response, listener);
  }

  close(): void {
    this.#response.end();
  }
}
