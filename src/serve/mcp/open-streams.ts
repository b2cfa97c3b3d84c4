import { isDeepStrictEqual } from 'node:util';
import { PatchbayError } from '../../base/errors.ts';
import { Shares } from '../../base/in-flight.ts';
import { mostConnections } from '../http/connection-limit.ts';
import type { Exchange } from './exchange.ts';

/** At shutdown a stream may first finish its calls. One whose rights have changed may not. */
type Close = (when: 'now' | 'when-idle') => void;

const MOST_STREAMS = 10_000;
const RECHECK_MS = 500;

/** The streams that stay open between calls. One is closed when its credential stops working, and at shutdown. */
export class OpenStreams {
  readonly #open = new Map<Exchange, Close>();
  readonly #shares = new Shares();
  #timer: NodeJS.Timeout | undefined;

  add(exchange: Exchange, close: Close): void {
    if (exchange.response.destroyed) return;
    const caller = exchange.identity.caller.id;
    if (!this.#shares.take(caller, 1, Math.min(MOST_STREAMS, (mostConnections() * 2) / 3))) {
      const cause = `This caller has ${this.#shares.heldBy(caller)} streams open, which is its share.`;
      throw new PatchbayError('overloaded', `${cause} Close some, or try again soon.`, { retryAfterMs: 5000 });
    }
    this.#open.set(exchange, close);
    exchange.response.once('close', () => {
      this.#open.delete(exchange);
      this.#shares.giveBack(caller, 1);
    });
    this.#timer ??= setTimeout(() => this.#recheck(), RECHECK_MS).unref();
  }

  closeAll(): void {
    for (const close of this.#open.values()) close('when-idle');
  }

  async #recheck(): Promise<void> {
    for (const [{ shared, request, id, identity }, close] of this.#open) {
      try {
        if (!identity.role || !request.headers.authorization) continue;
        const now = await shared.runtime.access.authenticateAt(id, request.headers.authorization);
        // A stream keeps the identity that it was opened with, so its client must come back for the new one.
        if (now !== identity && !isDeepStrictEqual([now.caller, now.role], [identity.caller, identity.role]))
          close('now');
      } catch (error) {
        if (error instanceof PatchbayError && (error.code === 'unauthorized' || error.code === 'forbidden'))
          close('now');
      }
    }
    this.#timer = this.#open.size > 0 ? setTimeout(() => this.#recheck(), RECHECK_MS).unref() : undefined;
  }
}
