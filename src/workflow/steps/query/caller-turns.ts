import type { Cancellation } from '../../../base/cancellation.ts';
import { Semaphore } from '../../../base/semaphore.ts';

/** Fewer than a pool's default size, so that one caller's slow statements leave connections for the others. */
const MOST_AT_ONCE = 7;

/** Has each caller's statements on one connection take turns. */
class CallerTurns {
  readonly #active = new Map<unknown, { semaphore: Semaphore; statements: number }>();

  async take<T>(caller: unknown, cancellation: Cancellation, work: () => Promise<T>): Promise<T> {
    const queue = this.#active.get(caller) ?? { semaphore: new Semaphore(MOST_AT_ONCE), statements: 0 };
    this.#active.set(caller, queue);
    queue.statements++;
    try {
      await queue.semaphore.acquire(cancellation);
      return await work().finally(() => queue.semaphore.release());
    } finally {
      if (--queue.statements === 0) this.#active.delete(caller);
    }
  }
}

const byDatabase = new WeakMap<object, CallerTurns>();

export function turnsOn(database: object): CallerTurns {
  const turns = byDatabase.get(database) ?? new CallerTurns();
  byDatabase.set(database, turns);
  return turns;
}
