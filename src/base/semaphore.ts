import type { Cancellation } from './cancellation.ts';
import type { PatchbayError } from './errors.ts';

export const LONGEST_WAIT_MS = 30_000;

/** Lets a fixed number of holders in at once, in order of arrival. A cancelled caller leaves the queue. */
export class Semaphore {
  readonly #waiting = new Set<() => void>();
  readonly #tooLong: (() => PatchbayError) | undefined;
  #free: number;

  /** With `tooLong`, waiting has an end, since a holder may itself be waiting for a tool that it called. */
  constructor(count: number, tooLong?: () => PatchbayError) {
    this.#free = count;
    this.#tooLong = tooLong;
  }

  async acquire(cancellation: Cancellation): Promise<void> {
    cancellation.throwIfCancelled();
    if (this.#free > 0) {
      this.#free--;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const leave = (error?: PatchbayError): void => {
        this.#waiting.delete(leave);
        clearTimeout(timer);
        stopListening();
        if (error) reject(error);
        else resolve();
      };
      const timer = this.#tooLong && setTimeout(() => leave(this.#tooLong?.()), LONGEST_WAIT_MS);
      const stopListening = cancellation.onCancel(leave);
      this.#waiting.add(leave);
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
    const [admitNext] = this.#waiting;
    if (admitNext) admitNext();
    else this.#free++;
  }
}
