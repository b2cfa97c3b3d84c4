import { EventEmitter } from 'node:events';
import pg from 'pg';
import type { PatchbayError } from '../../base/errors.ts';
import { storeError } from '../store-error.ts';
import { clientConfig, drop, prepareSession } from './connections.ts';

/** The database's clock, in milliseconds. Replicas' own clocks may disagree. */
export const NOW = '(extract(epoch from clock_timestamp()) * 1000)::bigint';
export const CHANNEL = 'patchbay';

const BEAT_MS = 1000;
const RECONNECT_MS = 200;
const ANSWER_MS = 10_000;

const BEAT = `
  insert into processes (tag, seen_at, connected_at) values ($1, ${NOW}, ${NOW})
  on conflict (tag) do update set seen_at = excluded.seen_at,
    connected_at = case when $2 then excluded.connected_at else processes.connected_at end
  returning seen_at`;

interface LinkEvents {
  notified: [payload: string];
  /** Notifications since this time, by the database's clock, may have been missed. */
  reconnected: [since: number];
  down: [];
}

/** The one connection that stays open: it listens, shows that this process is alive, and tells when the database is not. */
export class Link extends EventEmitter<LinkEvents> {
  /** Set from a failed attempt to connect again until one succeeds. */
  failure: PatchbayError | undefined;
  readonly #url: string;
  readonly #tag: string;
  #client: pg.Client | undefined;
  #timer: NodeJS.Timeout | undefined;
  #seenAt = 0;
  #closed = false;

  constructor(url: string, processTag: string) {
    super();
    this.#url = url;
    this.#tag = processTag;
  }

  async connect(): Promise<void> {
    const client = new pg.Client({ ...clientConfig(this.#url), query_timeout: ANSWER_MS });
    client.on('error', () => this.replace(client));
    client.on('notification', ({ payload = '' }) => this.emit('notified', payload));
    try {
      await client.connect();
      await prepareSession(client);
      // A heartbeat that a crash loses is not missed, so it need not wait for the disk.
      await client.query(`set synchronous_commit = off; listen ${CHANNEL}`);
      if (!this.#closed) await this.#beat(client, true);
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

  async #beat(client: pg.Client, isNew: boolean): Promise<void> {
    this.#seenAt = (await client.query(BEAT, [this.#tag, isNew])).rows[0].seen_at;
  }

  #keepBeating(client: pg.Client): void {
    if (client !== this.#client) return;
    this.#timer = setTimeout(() => {
      this.#beat(client, false).then(
        () => this.#keepBeating(client),
        () => this.replace(client),
      );
    }, BEAT_MS);
  }

  async #reconnect(): Promise<void> {
    const since = this.#seenAt;
    try {
      await this.connect();
      if (!this.#closed) this.emit('reconnected', since);
    } catch (error) {
      if (this.#closed) return;
      this.failure = storeError(error, 'reach its database');
      this.emit('down');
      this.#timer = setTimeout(() => void this.#reconnect(), RECONNECT_MS);
    }
  }
}
