import type { Cancellation } from './cancellation.ts';
import type { PatchbayError } from './errors.ts';

export const LONGEST_WAIT_MS = 30_000;

const ADMITTED = Promise.resolve();

interface Waiter {
  since: number;
  leave(error?: PatchbayError): void;
}

/** Lets a fixed number of holders in at once, in order of arrival. A cancelled caller leaves the queue. */
export class Semaphore {
  /** A list, since a Set that changes this often holds on to what has left it: see in-flight.ts. */
  readonly #waiting: Waiter[] = [];
  readonly #tooLong: (() => PatchbayError) | undefined;
  /** One serves the whole queue, whose first waiter is always the next to be overdue. */
  #timer: NodeJS.Timeout | undefined;
  #free: number;

  /** With `tooLong`, waiting has an end, since a holder may itself be waiting for a tool that it called. */
  constructor(count: number, tooLong?: () => PatchbayError) {
    this.#free = count;
    this.#tooLong = tooLong;
  }

  acquire(cancellation: Cancellation): Promise<void> {
    if (cancellation.reason) return Promise.reject(cancellation.reason);
    if (this.#free > 0) {
      this.#free--;
      return ADMITTED;
    }
    return new Promise((resolve, reject) => {
      const leave = (error?: PatchbayError): void => {
        this.#remove(waiter);
        stopListening();
        if (error) reject(error);
        else resolve();
      };
      const waiter = { since: performance.now(), leave };
      const stopListening = cancellation.onCancel(leave);
      this.#waiting.push(waiter);
      if (this.#tooLong) this.#timer ??= setTimeout(() => this.#refuseOverdue(), LONGEST_WAIT_MS);
    });
  }

  /** Holds a place for as long as the work takes. */
  async use<Result>(cancellation: Cancellation, work: () => Promise<Result>): Promise<Result> {
    await this.acquire(cancellation);
    try {
      return await work();
    } finally {
      this.release();
    }
  }

  release(): void {
    const next = this.#waiting[0];
    if (next) next.leave();
    else this.#free++;
  }

  #remove(waiter: Waiter): void {
    if (waiter === this.#waiting[0]) this.#waiting.shift();
    else this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
    if (this.#waiting.length > 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #refuseOverdue(): void {
    const cutoff = performance.now() - LONGEST_WAIT_MS;
    while (this.#waiting[0] && this.#waiting[0].since <= cutoff) this.#waiting[0].leave(this.#tooLong?.());
    const [first] = this.#waiting;
    this.#timer = first && setTimeout(() => this.#refuseOverdue(), first.since - cutoff);
  }
}
