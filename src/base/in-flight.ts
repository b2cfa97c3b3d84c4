const LEAST_LIFE = 100;

/**
 * A map for things that come and go with every call. V8 links each outgrown table of a Map to the next, so once one is
 * in the old generation it keeps all later entries alive through every minor collection. Moving to a new Map
 * now and then ends that chain. A plain Map takes 11% more CPU time a call on a mix of API and SQLite tools.
 */
export class InFlight<Key, Value> {
  #entries = new Map<Key, Value>();
  #added = 0;

  get size(): number {
    return this.#entries.size;
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key);
  }

  set(key: Key, value: Value): void {
    if (++this.#added > LEAST_LIFE + this.#entries.size * 4) {
      this.#entries = new Map(this.#entries);
      this.#added = 0;
    }
    this.#entries.set(key, value);
  }

  delete(key: Key): boolean {
    return this.#entries.delete(key);
  }

  clear(): void {
    this.#entries = new Map();
  }

  keys(): IterableIterator<Key> {
    return this.#entries.keys();
  }

  /** Oldest first. */
  values(): IterableIterator<Value> {
    return this.#entries.values();
  }
}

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
