import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from './store.ts';
import { tryInsert } from './try-insert.ts';

export type Release = () => void | Promise<void>;

interface SlotRow {
  key: string;
  slot: number;
  /** The process whose call holds it. */
  owner: string;
}

const RETRY_RELEASE_MS = 1000;

/** Counts the calls in progress: in memory for one process, and as rows in PostgreSQL for replicas. */
export class Slots {
  readonly #store: Store;
  readonly #inUse = new Map<string, number>();
  #closed = false;

  constructor(store: Store) {
    this.#store = store;
  }

  /** `undefined` when all are taken. */
  async take(key: string, most: number): Promise<Release | undefined> {
    const inUse = this.#inUse.get(key) ?? 0;
    if (inUse >= most) return undefined;
    this.#inUse.set(key, inUse + 1);
    const leave = (): void => {
      const left = (this.#inUse.get(key) ?? 1) - 1;
      if (left > 0) this.#inUse.set(key, left);
      else this.#inUse.delete(key);
    };
    if (this.#store.backend.kind !== 'postgres') return leave;
    let slot: number | undefined;
    try {
      slot = await this.#takeShared(key, most);
    } finally {
      if (slot === undefined) leave();
    }
    const taken = slot;
    return taken === undefined ? undefined : () => this.#releaseShared(key, taken).finally(leave);
  }

  close(): void {
    this.#closed = true;
  }

  async #takeShared(key: string, most: number): Promise<number | undefined> {
    const { backend } = this.#store;
    for (;;) {
      const held = await this.#db.selectFrom('call_slots').selectAll().where('key', '=', key).execute();
      if (held.length >= most) {
        if (await this.#freeAbandoned(held)) continue;
        return undefined;
      }
      const taken = new Set(held.map((row) => row.slot));
      // A random one, so that replicas seldom reach for the same.
      let slot = Math.floor(Math.random() * most);
      while (taken.has(slot)) slot = (slot + 1) % most;
      const insert = this.#db.insertInto('call_slots').values({ key, slot, owner: backend.processTag });
      if (await tryInsert(insert)) return slot;
    }
  }

  async #freeAbandoned(held: SlotRow[]): Promise<boolean> {
    const { backend } = this.#store;
    for (const owner of new Set(held.map((row) => row.owner))) {
      if (owner === backend.processTag || (await backend.isAlive(owner))) continue;
      await this.#db.deleteFrom('call_slots').where('owner', '=', owner).execute();
      return true;
    }
    return false;
  }

  /** While the database is away this goes on in the background: nobody else frees a living process's slot. */
  async #releaseShared(key: string, slot: number): Promise<void> {
    const row = { key, slot, owner: this.#store.backend.processTag };
    const release = this.#db.deleteFrom('call_slots').where((where) => where.and(row));
    await release.execute().catch(() => {
      if (!this.#closed) void sleep(RETRY_RELEASE_MS, 0, { ref: false }).then(() => this.#releaseShared(key, slot));
    });
  }

  get #db() {
    return this.#store.db.withTables<{ call_slots: SlotRow }>();
  }
}
