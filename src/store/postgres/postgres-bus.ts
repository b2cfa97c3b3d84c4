import { EventEmitter } from 'node:events';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { type Bus, CURRENT_MS, type Db, RESYNC } from '../backend.ts';
import { EVENTS_KEPT_MS, withEvents } from '../event-table.ts';
import { CHANNEL, type HeartbeatConnection, NOW } from './heartbeat-connection.ts';

/** A message is stamped before it is committed, so one from just before a break may not have been announced yet. */
const COMMIT_MARGIN_MS = 5000;
/** When the listening connection has not answered for this long, messages are read from the table instead. */
const SILENT_MS = 450;
const WATCH_MS = 150;
const ANSWER_MS = 10_000;

function inTime(work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, ANSWER_MS).unref();
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Messages go through a table and NOTIFY announces them, so they may be large, and a break in listening loses none. */
export class PostgresBus implements Bus {
  readonly #db;
  readonly #heartbeat: HeartbeatConnection;
  readonly #origin: string;
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  readonly #handled = new LRUCache<number, true>({ max: 10_000 });
  #firstId = 0;
  #deliveries: Promise<void> = Promise.resolve();
  /** Every message from before this moment has been delivered: by this process's clock, and by the database's. */
  #delivered = { until: 0, databaseTime: 0 };
  /** Set from a break in listening until what was missed has been read. */
  #broken = false;
  #reading = false;
  #watch: NodeJS.Timeout | undefined;

  constructor(db: Db, heartbeat: HeartbeatConnection, origin: string) {
    this.#db = withEvents(db);
    this.#heartbeat = heartbeat;
    this.#origin = origin;
    heartbeat.on('notified', (payload) => this.#onNotice(payload));
    heartbeat.on('answered', (until, databaseTime) =>
      this.#inOrder(async () => {
        if (!this.#broken) this.#delivered = { until, databaseTime };
      }),
    );
    heartbeat.on('reconnected', () => this.#inOrder(() => this.#resync()));
  }

  async start(): Promise<void> {
    const until = performance.now();
    const { rows } = await sql<{ last: number | null; now: number }>`
      select max(id) as last, ${sql.raw(NOW)} as now from events`.execute(this.#db);
    this.#firstId = (rows[0]?.last ?? 0) + 1;
    this.#delivered = { until, databaseTime: rows[0]?.now ?? 0 };
    await this.#heartbeat.connect();
    this.#watch = setInterval(() => this.#readIfSilent(), WATCH_MS).unref();
  }

  stop(): void {
    clearInterval(this.#watch);
  }

  get currentUntil(): number {
    return this.#delivered.until + CURRENT_MS;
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

  /** A read that fails, or gets no answer, is made good like a lost connection. */
  #inOrder(work: () => Promise<void>, done?: () => void): void {
    this.#deliveries = this.#deliveries
      .then(() => inTime(work()))
      .catch(() => {
        this.#broken = true;
        this.#heartbeat.replace();
      })
      .finally(done);
  }

  async #deliver(id: number): Promise<void> {
    if (this.#handled.has(id)) return;
    const event = await this.#db.selectFrom('events').selectAll().where('id', '=', id).executeTakeFirst();
    if (this.#handled.has(id)) return;
    this.#handled.set(id, true);
    if (event) this.#listeners.emit(event.topic, JSON.parse(event.payload));
  }

  #readIfSilent(): void {
    if (this.#reading || this.#heartbeat.failure || performance.now() - this.#delivered.until < SILENT_MS) return;
    this.#reading = true;
    const done = (): void => {
      this.#reading = false;
    };
    this.#inOrder(() => this.#readMissed(), done);
  }

  async #resync(): Promise<void> {
    this.#listeners.emit(RESYNC, null);
    await this.#readMissed();
    this.#broken = false;
  }

  async #readMissed(): Promise<void> {
    const until = performance.now();
    const since = this.#delivered.databaseTime - COMMIT_MARGIN_MS;
    const { rows } = await sql<{ now: number; missed: number[] | null }>`
      select ${sql.raw(NOW)} as now, json_agg(id order by id) as missed from events
      where id >= ${this.#firstId} and created_at > ${since} and origin <> ${this.#origin}`.execute(this.#db);
    const { now = 0, missed } = rows[0] ?? {};
    // The oldest may have been removed by now.
    if (now - since > EVENTS_KEPT_MS) this.#listeners.emit(RESYNC, null);
    for (const id of missed ?? []) await this.#deliver(id);
    this.#delivered = { until, databaseTime: now };
  }
}
