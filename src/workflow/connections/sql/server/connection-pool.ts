import type { Cancellation } from '../../../../base/cancellation.ts';
import { Semaphore } from '../../../../base/semaphore.ts';
import { busyTooLong } from '../failures.ts';
import type { DriverConnection } from './driver.ts';

const IDLE_MS = 30_000;

/** At most `size` connections. Idle ones close after a while, and never keep the process alive. */
export class ConnectionPool {
  readonly #connect: () => Promise<DriverConnection>;
  readonly #semaphore: Semaphore;
  /** The longest idle come first. */
  readonly #idle: { connection: DriverConnection; since: number }[] = [];
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(name: string, size: number, connect: () => Promise<DriverConnection>) {
    this.#connect = connect;
    this.#semaphore = new Semaphore(size, () =>
      busyTooLong(name, `Raise "pool" on the connection above ${size}, or shorten its queries.`),
    );
  }

  async take(cancellation: Cancellation): Promise<{ connection: DriverConnection; reused: boolean }> {
    await this.#semaphore.acquire(cancellation);
    // The newest goes first, so that those left from a burst of calls time out.
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      const { connection } = idle;
      if (connection.socket.readyState !== 'open') continue;
      connection.socket.ref();
      return { connection, reused: true };
    }
    const connecting = this.#connect();
    try {
      return { connection: await cancellation.race(connecting), reused: false };
    } catch (error) {
      connecting.then(
        (late) => this.giveBack(late),
        () => this.#semaphore.release(),
      );
      throw error;
    }
  }

  giveBack(connection: DriverConnection): void {
    if (this.#closed) connection.end();
    else if (!connection.socket.destroyed) {
      connection.socket.unref();
      this.#idle.push({ connection, since: performance.now() });
      this.#timer ??= setTimeout(() => this.#retireOld(), IDLE_MS).unref();
    }
    this.#semaphore.release();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    for (const { connection } of this.#idle.splice(0)) connection.end();
  }

  #retireOld(): void {
    const cutoff = performance.now() - IDLE_MS;
    while (this.#idle[0] && this.#idle[0].since <= cutoff) this.#idle.shift()?.connection.end();
    const [oldest] = this.#idle;
    this.#timer = oldest && setTimeout(() => this.#retireOld(), oldest.since - cutoff).unref();
  }
}
