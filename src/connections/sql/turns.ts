import type { Cancellation } from '../../base/cancellation.ts';

/** Lets a fixed number of holders in at once, in order of arrival. A cancelled caller leaves the queue. */
export class Turns {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  async take(cancellation: Cancellation): Promise<void> {
    cancellation.throwIfCancelled();
    if (this.#free > 0) {
      this.#free--;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const admit = (): void => {
        stopListening();
        resolve();
      };
      this.#waiting.add(admit);
      const stopListening = cancellation.onCancel((reason) => {
        this.#waiting.delete(admit);
        reject(reason);
      });
    });
  }

  giveBack(): void {
    const [next] = this.#waiting;
    if (!next) {
      this.#free++;
      return;
    }
    this.#waiting.delete(next);
    next();
  }
}
