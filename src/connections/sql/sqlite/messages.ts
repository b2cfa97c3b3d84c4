import type { Row } from '../sql-database.ts';

/**
 * `read` runs by itself on the kept read-only connection, and `write` on a connection of its own. `open` starts a
 * session, in which `query`, `change` and `command` run until `close`.
 */
export type Operation = 'read' | 'write' | 'open' | 'query' | 'change' | 'command' | 'close';

export type Request = [id: number, operation: Operation, text: string, values: unknown[]];

/** The requests of one event-loop turn. Those sent before a stall was known carry an old `round`, and are dropped. */
export interface RequestBatch {
  round: number;
  requests: Request[];
}

export interface Failure {
  code: string;
  message: string;
}

export type Reply = [id: number, rows: Row[], changes: number] | [id: number, failure: Failure];

export interface ReplyBatch {
  replies: Reply[];
  /** The request that took so long that the others were left for another process. */
  stalled?: number;
}
