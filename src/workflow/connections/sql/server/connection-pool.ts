import type { Cancellation } from '../../../../base/cancellation.ts';
import { Semaphore } from '../../../../base/semaphore.ts';
import { busyTooLong } from '../failures.ts';
import type { DriverConnection } from './driver.ts';

const IDLE_MS = 30_000;

/** At most `size` connections. Idle ones close after a while, and never keep the process alive. */
export class ConnectionPool {
  readonly #connect: () => Promise<DriverConnection>;
  readonly #semaphore: Semaphore;
  readonly #idle = new Map<DriverConnection, NodeJS.Timeout>();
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
    for (const connection of [...this.#idle.keys()].reverse()) {
      this.#forget(connection);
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
      this.#idle.set(connection, setTimeout(() => this.#retire(connection), IDLE_MS).unref());
    }
    this.#semaphore.release();
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#idle.keys()) this.#retire(connection);
  }

  #retire(connection: DriverConnection): void {
    this.#forget(connection);
    connection.end();
  }

  #forget(connection: DriverConnection): void {
    clearTimeout(this.#idle.get(connection));
    this.#idle.delete(connection);
  }
}
