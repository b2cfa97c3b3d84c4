import { EventEmitter } from 'node:events';
import { type Bus, CURRENT_MS, type Db, RESYNC } from './backend.ts';
import { EVENTS_KEPT_MS, withEvents } from './event-table.ts';

const POLL_MS = 200;

/** Processes that share the embedded store pass messages through a table that each of them polls. */
export class SqliteBus implements Bus {
  currentUntil = performance.now() + CURRENT_MS;
  readonly #db;
  readonly #origin: string;
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  #lastSeen = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(db: Db, origin: string) {
    this.#db = withEvents(db);
    this.#origin = origin;
  }

  async start(): Promise<void> {
    const last = await this.#db.selectFrom('events').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    this.#lastSeen = last?.id ?? 0;
    // A poll that fails is made good by the next one.
    this.#timer = setInterval(() => this.#poll().catch(() => {}), POLL_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  async publish(topic: string, payload: unknown = null): Promise<void> {
    this.#listeners.emit(topic, payload);
    const now = Date.now();
    const event = { origin: this.#origin, topic, payload: JSON.stringify(payload), created_at: now };
    await this.#db.insertInto('events').values(event).execute();
    await this.#db
      .deleteFrom('events')
      .where('created_at', '<', now - EVENTS_KEPT_MS)
      .execute();
  }

  subscribe<Payload>(topic: string, listener: (payload: Payload) => void): () => void {
    this.#listeners.on(topic, listener);
    return () => this.#listeners.off(topic, listener);
  }

  async #poll(): Promise<void> {
    const began = performance.now();
    const events = await this.#db
      .selectFrom('events')
      .selectAll()
      .where('id', '>', this.#lastSeen)
      .orderBy('id')
      .execute();
    // A process that was paused may find that some have been removed.
    if ((events[0]?.id ?? 0) > this.#lastSeen + 1) this.#listeners.emit(RESYNC, null);
    for (const { id, origin, topic, payload } of events) {
      this.#lastSeen = id;
      if (origin !== this.#origin) this.#listeners.emit(topic, JSON.parse(payload));
    }
    this.currentUntil = began + CURRENT_MS;
  }
}
