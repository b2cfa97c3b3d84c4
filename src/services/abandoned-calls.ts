const MOST_KEPT = 1000;

/** Cancelled requests that the service has not answered. It may have stopped them, or it may still be at work. */
export class AbandonedCalls {
  readonly #callers = new Map<unknown, string | undefined>();
  #lostCount = false;

  /** `caller` is `undefined` for one that cannot be told from others. */
  add(id: number, caller: string | undefined): void {
    if (this.#callers.size < MOST_KEPT) this.#callers.set(id, caller);
    else this.#lostCount = true;
  }

  answered(id: unknown): void {
    this.#callers.delete(id);
  }

  anyOfAnother(caller: string | undefined): boolean {
    return this.#lostCount || [...this.#callers.values()].some((other) => other === undefined || other !== caller);
  }
}
