import type { Cancellation } from '../../../../base/cancellation.ts';
import { Semaphore } from '../../../../base/semaphore.ts';
import { busyTooLong } from '../failures.ts';
import type { PooledConnection } from './pooled-connection.ts';

const IDLE_MS = 30_000;

/** At most `size` connections. Idle ones close after a while, and never keep the process alive. */
export class ConnectionPool {
  readonly #connect: () => Promise<PooledConnection>;
  readonly #semaphore: Semaphore;
  /** The longest idle come first. */
  readonly #idle: PooledConnection[] = [];
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(name: string, size: number, connect: () => Promise<PooledConnection>) {
    this.#connect = connect;
    this.#semaphore = new Semaphore(size, () =>
      busyTooLong(name, `Raise "pool" on the connection above ${size}, or shorten its queries.`),
    );
  }

  async take(cancellation: Cancellation): Promise<PooledConnection> {
    await this.#semaphore.acquire(cancellation);
    // The newest goes first, so that those left from a burst of calls time out.
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      const { socket } = idle.driven;
      if (socket.readyState !== 'open') continue;
      socket.ref();
      return idle;
    }
    const connecting = this.#connect();
    try {
      return await cancellation.race(connecting);
    } catch (error) {
      connecting.then(
        (late) => this.giveBack(late),
        () => this.#semaphore.release(),
      );
      throw error;
    }
  }

  giveBack(connection: PooledConnection): void {
    const { driven } = connection;
    if (this.#closed) driven.end();
    else if (!driven.socket.destroyed) {
      driven.socket.unref();
      connection.idleSince = performance.now();
      this.#idle.push(connection);
      this.#timer ??= setTimeout(() => this.#retireOld(), IDLE_MS).unref();
    }
    this.#semaphore.release();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const { driven } of this.#idle.splice(0)) driven.end();
  }

  #retireOld(): void {
    const cutoff = performance.now() - IDLE_MS;
    while (this.#idle[0] && this.#idle[0].idleSince <= cutoff) this.#idle.shift()?.driven.end();
    const [oldest] = this.#idle;
    this.#timer = oldest && setTimeout(() => this.#retireOld(), oldest.idleSince - cutoff).unref();
  }
}
