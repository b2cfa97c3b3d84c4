import type { TableTerms } from '../sql/explore/table-collector.ts';
import type { Row } from '../sql/sql-database.ts';

/**
 * `read` runs by itself on the kept read-only connection, and `write` on a connection of its own. `open` starts a
 * session, in which `query`, `change` and `command` run until `close`.
 */
export type Operation = 'read' | 'write' | 'open' | 'query' | 'change' | 'command' | 'close';

/** The channel carries JSON, so what JSON lacks is labelled. */
export type Parameter = null | string | number | boolean | { integer: string } | { real: string } | { base64: string };

/** With `table`, the reply's one row is the table. */
export type Request = [id: number, operation: Operation, text: string, values: Parameter[], table?: TableTerms];

/** The requests of one event-loop turn. Those sent before a stall was known carry an old `round`, and are dropped. */
export interface RequestBatch {
  round: number;
  requests: Request[];
}

export interface Failure {
  code: string;
  message: string;
}

/** Large rows go ahead of their reply as JSON text, in pieces. */
export interface Piece {
  id: number;
  json: string;
}

/** `rows` is `null` when they came in pieces. */
export type Reply = [id: number, rows: Row[] | null, changes: number, bytes: number] | [id: number, failure: Failure];

export interface ReplyBatch {
  replies: Reply[];
  /** The request that took so long that the others were left for another process. */
  stalled?: number;
}
