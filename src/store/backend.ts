import { type Kysely, SqliteAdapter } from 'kysely';
import type { PatchbayError } from '../base/errors.ts';
import type { RecordSizes } from './record-sizes.ts';
import type { Tables } from './tables.ts';

export type Db = Kysely<Tables>;

export const isSqlite = (db: Db): boolean => db.getExecutor().adapter instanceof SqliteAdapter;

/** Announced within a process when messages may have been lost, so that it drops or reads again what it has cached. */
export const RESYNC = 'bus-resync';

export const CURRENT_MS = 750;

/** Carries messages to every process that shares the store, this one included. */
export interface Bus {
  /** Listeners in this process are called before it returns. The payload is JSON. */
  publish(topic: string, payload?: unknown): Promise<void>;
  /** Returns the function that stops listening. */
  subscribe<Payload>(topic: string, listener: (payload: Payload) => void): () => void;
  /**
   * By `performance.now()`: until then, every message older than `CURRENT_MS` is known to have arrived. Past it, a
   * cache may be wrong.
   */
  readonly currentUntil: number;
}

/** What differs between the databases. Queries are written once, on `db`. */
export interface Backend {
  readonly kind: 'sqlite' | 'postgres';
  readonly db: Db;
  readonly bus: Bus;
  readonly sizes: RecordSizes;
  /** This process, as the owner of the runs that it has in progress. */
  readonly processTag: string;
  /** Why the database cannot be reached, while that is so. */
  outage(): PatchbayError | undefined;
  /** Runs in one transaction while no other process does the same. */
  exclusively<Result>(work: (transaction: Db) => Promise<Result>): Promise<Result>;
  /** Called before the migrations, in their transaction. */
  prepare?(transaction: Db): Promise<void>;
  /** Called once the tables exist. */
  start(): Promise<void>;
  /** Called after each commit of records. */
  afterCommit?(): void;
  isAlive(processTag: string): Promise<boolean>;
  /** Removes what the backend itself no longer needs, then does the work, unless another replica is at it. */
  tidy(work: () => Promise<void>): Promise<void>;
  close(): Promise<void>;
}
