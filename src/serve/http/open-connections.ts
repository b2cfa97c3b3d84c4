import type { Server, ServerResponse } from 'node:http';
import { Server as NetServer, type Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { PatchbayError } from '../../base/errors.ts';
import { type Limits, raiseLimit } from '../../base/limits.ts';
import { formatDuration } from '../../base/quantities.ts';
import { mostConnections } from './connection-limit.ts';
import { sendError } from './replies.ts';

/** How many are looked at to find an idle one. */
const MOST_LOOKS = 100;
const SHORT_TURN_MS = 0.2;
const MOST_TURNS = 200;

/**
 * Closes connections that stall or are too many, and lets a server stop without failing a request. A proxy does not
 * send a POST again once it has sent it, so at shutdown no connection may be closed while one could be on its way.
 */
export class OpenConnections {
  readonly #server: Server;
  /** Each connection, with its latest response. */
  readonly #open = new Map<Socket, ServerResponse | undefined>();
  #accepted = 0;
  /** When a connection was last used, from the moment that the server stopped listening. */
  #lastUsedAt: number | undefined;

  constructor(server: Server, limits: Limits) {
    this.#server = server;
    server.on('timeout', (socket) => closeIfStalled(socket, this.#open.get(socket), limits));
    server.prependListener('connection', (socket) => {
      server.timeout = limits.stall;
      if (this.#open.size >= mostConnections()) this.#closeOneIdle();
      this.#accepted++;
      this.#open.set(socket, undefined);
      socket.once('close', () => this.#open.delete(socket));
    });
    server.prependListener('request', ({ socket }, response) => {
      this.#open.set(socket, response);
      if (this.#lastUsedAt === undefined) return;
      this.#noteUse();
      response.shouldKeepAlive = false;
    });
  }

  /** New connections are refused, which is safe to retry. Each open one is served once more, and told to close. */
  async stopListening(): Promise<void> {
    // Closing resets connections that the system has queued, so it is done just after a turn that found none.
    for (let turns = 0, quiet = false; !quiet && turns < MOST_TURNS; turns++) {
      const [accepted, began] = [this.#accepted, performance.now()];
      await setImmediate();
      quiet = turns > 0 && accepted === this.#accepted && performance.now() - began < SHORT_TURN_MS;
    }
    // The HTTP server's own `close` would also drop the idle connections.
    NetServer.prototype.close.call(this.#server);
    this.#noteUse();
    for (const response of this.#open.values()) {
      if (response?.headersSent === false) response.shouldKeepAlive = false;
      // A stream has promised to keep its connection, which the proxy will use again once the stream ends.
      else response?.once('finish', () => this.#noteUse());
    }
  }

  /** Nothing says whose an idle connection is, so the oldest makes way. Calls and streams have their callers' shares. */
  #closeOneIdle(): void {
    let looks = 0;
    for (const [socket, response] of this.#open) {
      if (++looks > MOST_LOOKS) return;
      this.#open.delete(socket);
      if (waitsForClient(socket, response)) return void socket.destroy();
      this.#open.set(socket, response);
    }
  }

  #noteUse(): void {
    this.#lastUsedAt = Date.now();
  }

  /** True while a request may still come on an idle connection. */
  expectsMore(lingerMs: number): boolean {
    const anyIdle = [...this.#open.values()].some((response) => response?.writableFinished ?? true);
    return anyIdle && Date.now() - (this.#lastUsedAt ?? 0) < lingerMs;
  }

  /** True while a reply is unfinished. An event stream that a GET opened never finishes, and does not count. */
  get answering(): boolean {
    return [...this.#open.values()].some(
      (response) =>
        response &&
        !response.writableFinished &&
        (response.writableEnded ||
          response.req.method !== 'GET' ||
          !response.req.headers.accept?.includes('event-stream')),
    );
  }
}

/** A response has the socket once those before it have been sent. */
const isUploading = (response: ServerResponse): boolean => !response.req.complete && !!response.socket;

/** Whether the next move on a connection is its client's: to send, or to read. `response` is its latest. */
const waitsForClient = (socket: Socket, response: ServerResponse | undefined): boolean =>
  !response || response.writableFinished || socket.writableLength > 0 || isUploading(response);

/** For a connection on which nothing has moved for a while. Closing it frees what its requests hold. */
function closeIfStalled(socket: Socket, response: ServerResponse | undefined, limits: Limits): void {
  if (!waitsForClient(socket, response)) return;
  if (response && !response.headersSent && isUploading(response)) {
    const cause = `No more of the request came for ${formatDuration(limits.stall)}.`;
    response.setHeader('Connection', 'close');
    sendError(response, new PatchbayError('timeout', `${cause} ${raiseLimit('stall')}`, { status: 408 }));
    // Node.js no longer counts an answered request as open, and would leave its reader waiting.
    socket.once('close', () => response.req.destroy(new Error('The request stalled.')));
  } else socket.destroy();
}
