import type { Generated } from 'kysely';
import type { Db } from './backend.ts';

export const EVENTS_KEPT_MS = 60_000;

interface EventRow {
  id: Generated<number>;
  origin: string;
  topic: string;
  /** JSON. */
  payload: string;
  created_at: number;
}

/** The table that carries the bus's messages between processes. */
export const withEvents = (db: Db) => db.withTables<{ events: EventRow }>();
