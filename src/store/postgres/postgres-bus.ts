import { EventEmitter } from 'node:events';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { type Bus, type Db, RESYNC } from '../backend.ts';
import { EVENTS_KEPT_MS, withEvents } from '../event-table.ts';
import { CHANNEL, type Link, NOW } from './link.ts';

/** A message is stamped before it is committed, so one from just before a break may not have been announced yet. */
const COMMIT_MARGIN_MS = 5000;

/** Messages go through a table and NOTIFY announces them, so they may be large, and a break in listening loses none. */
export class PostgresBus implements Bus {
  readonly #db;
  readonly #link: Link;
  readonly #origin: string;
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  readonly #handled = new LRUCache<number, true>({ max: 10_000 });
  #firstId = 0;
  #deliveries: Promise<void> = Promise.resolve();
  /** Set while messages from this time on may not have been delivered. */
  #missedSince: number | undefined;

  constructor(db: Db, link: Link, origin: string) {
    this.#db = withEvents(db);
    this.#link = link;
    this.#origin = origin;
    link.on('notified', (payload) => this.#onNotice(payload));
    link.on('reconnected', (since) => {
      this.#inOrder(() => this.#catchUp(since));
    });
  }

  async start(): Promise<void> {
    const last = await this.#db.selectFrom('events').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    this.#firstId = (last?.id ?? 0) + 1;
  }

  async publish(topic: string, payload: unknown = null): Promise<void> {
    this.#listeners.emit(topic, payload);
    await sql`
      with added as (
        insert into events (origin, topic, payload, created_at)
        values (${this.#origin}, ${topic}, ${JSON.stringify(payload)}, ${sql.raw(NOW)})
        returning id, origin, topic
      )
      select pg_notify(${CHANNEL}, concat_ws(' ', id, origin, topic)) from added`.execute(this.#db);
  }

  subscribe<Payload>(topic: string, listener: (payload: Payload) => void): () => void {
    this.#listeners.on(topic, listener);
    return () => this.#listeners.off(topic, listener);
  }

  async removeOld(): Promise<void> {
    const cutOff = sql.raw<number>(`${NOW} - ${EVENTS_KEPT_MS}`);
    await this.#db.deleteFrom('events').where('created_at', '<', cutOff).execute();
  }

  #onNotice(notice: string): void {
    const [, digits, origin, topic] = /^(\d+) (\S+) (.*)$/s.exec(notice) ?? [];
    if (topic === undefined || origin === this.#origin) return;
    const id = Number(digits);
    if (this.#listeners.listenerCount(topic) === 0) this.#handled.set(id, true);
    else this.#inOrder(() => this.#deliver(id));
  }

  /** A failed read is made good like a lost connection. */
  #inOrder(work: () => Promise<void>): void {
    this.#deliveries = this.#deliveries.then(work).catch(() => this.#link.replace());
  }

  async #deliver(id: number): Promise<void> {
    if (this.#handled.has(id)) return;
    const event = await this.#db.selectFrom('events').selectAll().where('id', '=', id).executeTakeFirst();
    this.#handled.set(id, true);
    if (event) this.#listeners.emit(event.topic, JSON.parse(event.payload));
  }

  async #catchUp(since: number): Promise<void> {
    this.#missedSince ??= since;
    this.#listeners.emit(RESYNC, null);
    const missed = await this.#db
      .selectFrom('events')
      .select('id')
      .where('id', '>=', this.#firstId)
      .where('created_at', '>', this.#missedSince - COMMIT_MARGIN_MS)
      .where('origin', '<>', this.#origin)
      .orderBy('id')
      .execute();
    for (const { id } of missed) await this.#deliver(id);
    this.#missedSince = undefined;
  }
}
