import type { Kysely } from 'kysely';
import type { Tables } from './tables.ts';

export type Db = Kysely<Tables>;

/** Carries messages to every process that shares the store, this one included. */
export interface Bus {
  /** Listeners in this process are called before it returns. The payload is JSON. */
  publish(topic: string, payload?: unknown): Promise<void>;
  /** Returns the function that stops listening. */
  subscribe<Payload>(topic: string, listener: (payload: Payload) => void): () => void;
}

/** What differs between the databases. Queries are written once, on `db`. */
export interface Backend {
  readonly kind: 'sqlite' | 'postgres';
  readonly db: Db;
  readonly bus: Bus;
  /** This process, as the owner of the runs that it has in progress. */
  readonly processTag: string;
  /** Runs in one transaction while no other process does the same. */
  exclusively<Result>(work: (transaction: Db) => Promise<Result>): Promise<Result>;
  /** Called once the tables exist. */
  start(): Promise<void>;
  isAlive(processTag: string): Promise<boolean>;
  usedBytes(): Promise<number>;
  close(): Promise<void>;
}
