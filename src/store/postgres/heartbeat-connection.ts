import { EventEmitter } from 'node:events';
import type pg from 'pg';
import type { PatchbayError } from '../../base/errors.ts';
import { storeError } from '../store-error.ts';
import { drop, newClient, prepareSession } from './connections.ts';

/** The database's clock, in milliseconds. Replicas' own clocks may disagree. */
export const NOW = '(extract(epoch from clock_timestamp()) * 1000)::bigint';
export const CHANNEL = 'patchbay';

/** Often, since the answer to a heartbeat also shows that notifications still arrive. */
const BEAT_MS = 250;
const RECONNECT_MS = 200;

const BEAT = `
  insert into processes (tag, seen_at, connected_at) values ($1, ${NOW}, ${NOW})
  on conflict (tag) do update set seen_at = excluded.seen_at,
    connected_at = case when $2 then excluded.connected_at else processes.connected_at end
  returning seen_at`;

interface HeartbeatEvents {
  notified: [payload: string];
  /** Every notification sent before a heartbeat has arrived. Its time is given by this process's clock and the database's. */
  answered: [sentAt: number, databaseTime: number];
  /** Notifications may have been missed. */
  reconnected: [];
  down: [];
}

/** The one connection that stays open: it listens, shows that this process is alive, and tells when the database is not. */
export class HeartbeatConnection extends EventEmitter<HeartbeatEvents> {
  /** Set from a failed attempt to connect again until one succeeds. */
  failure: PatchbayError | undefined;
  readonly #url: string;
  readonly #tag: string;
  #client: pg.Client | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(url: string, processTag: string) {
    super();
    this.#url = url;
    this.#tag = processTag;
  }

  async connect(): Promise<void> {
    const client = newClient(this.#url);
    client.on('error', () => this.replace(client));
    client.on('notification', ({ payload = '' }) => this.emit('notified', payload));
    try {
      await client.connect();
      await prepareSession(client);
      // A heartbeat that a crash loses is not missed, so it need not wait for the disk.
      await client.query(`set synchronous_commit = off; listen ${CHANNEL}`);
      if (!this.#closed) await client.query(BEAT, [this.#tag, true]);
    } catch (error) {
      drop(client);
      throw error;
    }
    if (this.#closed) return drop(client);
    this.#client = client;
    this.failure = undefined;
    this.#keepBeating(client);
  }

  /** Gives up a connection that may have missed something, and makes another. */
  replace(client = this.#client): void {
    if (!client || client !== this.#client) return;
    this.#client = undefined;
    clearTimeout(this.#timer);
    drop(client);
    void this.#reconnect();
  }

  /** Others then know at once that this process has gone. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    const client = this.#client;
    this.#client = undefined;
    await client
      ?.query('delete from processes where tag = $1', [this.#tag])
      .then(() => client.end())
      .catch(() => drop(client));
  }

  #keepBeating(client: pg.Client): void {
    if (client !== this.#client) return;
    this.#timer = setTimeout(() => {
      const sentAt = performance.now();
      client.query(BEAT, [this.#tag, false]).then(
        ({ rows }) => {
          if (client === this.#client) this.emit('answered', sentAt, rows[0].seen_at);
          this.#keepBeating(client);
        },
        () => this.replace(client),
      );
    }, BEAT_MS);
  }

  async #reconnect(): Promise<void> {
    try {
      await this.connect();
      if (!this.#closed) this.emit('reconnected');
    } catch (error) {
      if (this.#closed) return;
      this.failure = storeError(error, 'reach its database');
      this.emit('down');
      this.#timer = setTimeout(() => void this.#reconnect(), RECONNECT_MS);
    }
  }
}
