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
