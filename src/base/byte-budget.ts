import { PatchbayError } from './errors.ts';
import { raiseLimit } from './limits.ts';

/** The bytes that all requests and replies in one process may hold at once. */
export class ByteBudget {
  free: number;

  constructor(bytes: number) {
    this.free = bytes;
  }

  open(): Allowance {
    return new Allowance(this);
  }
}

/** What one call holds of the budget, with the calls that it makes. */
export class Allowance {
  readonly #budget: ByteBudget;
  #held = 0;

  constructor(budget: ByteBudget) {
    this.#budget = budget;
  }

  take(bytes: number): void {
    if (bytes > this.#budget.free) {
      const cause = 'Patchbay is holding too much data for other calls. Try again shortly.';
      throw new PatchbayError('overloaded', `${cause} ${raiseLimit('bytesInFlight')}`);
    }
    this.#budget.free -= bytes;
    this.#held += bytes;
  }

  release(): void {
    this.#budget.free += this.#held;
    this.#held = 0;
  }
}
