import { InFlight } from './in-flight.ts';

const SHARE = 3 / 4;

/**
 * Divides something scarce among callers. Each may hold three quarters of what the others leave, so there is room for a
 * newcomer however greedy the first few are. All strangers have one id, and so one share.
 */
export class Shares {
  readonly #byCaller = new InFlight<string, number>();
  #used = 0;

  /** The most that a caller can hold when there is no other. */
  static largest(total: number): number {
    return Math.ceil(total * SHARE);
  }

  get used(): number {
    return this.#used;
  }

  heldBy(caller: string): number {
    return this.#byCaller.get(caller) ?? 0;
  }

  /** False, with nothing taken, when that would pass the caller's share of `total`. */
  take(caller: string, amount: number, total: number): boolean {
    const held = this.heldBy(caller);
    if (held + amount > Shares.largest(total - (this.#used - held))) return false;
    this.#byCaller.set(caller, held + amount);
    this.#used += amount;
    return true;
  }

  giveBack(caller: string, amount: number): void {
    const held = this.heldBy(caller) - amount;
    if (held > 0) this.#byCaller.set(caller, held);
    else this.#byCaller.delete(caller);
    this.#used -= amount;
  }
}
