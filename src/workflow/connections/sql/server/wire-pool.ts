import type { Cancellation } from '../../../../base/cancellation.ts';
import { noTurn } from '../failures.ts';
import { Turns } from '../turns.ts';
import type { Wire } from './wire.ts';

const IDLE_MS = 30_000;

/** At most `size` connections. Idle ones close after a while, and never keep the process alive. */
export class WirePool {
  readonly #connect: () => Promise<Wire>;
  readonly #turns: Turns;
  readonly #idle = new Map<Wire, NodeJS.Timeout>();
  #closed = false;

  constructor(name: string, size: number, connect: () => Promise<Wire>) {
    this.#connect = connect;
    this.#turns = new Turns(size, () =>
      noTurn(name, `Raise "pool" on the connection above ${size}, or shorten its queries.`),
    );
  }

  async take(cancellation: Cancellation): Promise<{ wire: Wire; reused: boolean }> {
    await this.#turns.take(cancellation);
    // The newest goes first, so that those left from a burst of calls time out.
    for (const wire of [...this.#idle.keys()].reverse()) {
      this.#forget(wire);
      if (wire.socket.readyState !== 'open') continue;
      wire.socket.ref();
      return { wire, reused: true };
    }
    const connecting = this.#connect();
    try {
      return { wire: await cancellation.race(connecting), reused: false };
    } catch (error) {
      connecting.then(
        (late) => this.giveBack(late),
        () => this.#turns.giveBack(),
      );
      throw error;
    }
  }

  giveBack(wire: Wire): void {
    if (this.#closed) wire.end();
    else if (!wire.socket.destroyed) {
      wire.socket.unref();
      this.#idle.set(wire, setTimeout(() => this.#retire(wire), IDLE_MS).unref());
    }
    this.#turns.giveBack();
  }

  close(): void {
    this.#closed = true;
    for (const wire of this.#idle.keys()) this.#retire(wire);
  }

  #retire(wire: Wire): void {
    this.#forget(wire);
    wire.end();
  }

  #forget(wire: Wire): void {
    clearTimeout(this.#idle.get(wire));
    this.#idle.delete(wire);
  }
}
