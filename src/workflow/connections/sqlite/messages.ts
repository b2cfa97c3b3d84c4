import type { TableTerms } from '../sql/explore/table-collector.ts';
import type { ExactCell } from '../sql/row-collector.ts';

/** Replies have a pipe of their own, on which rows travel as the JSON that they are, with no second encoding. */
export const REPLY_PIPE = 3;

/**
 * `read` runs by itself on the kept read-only connection, and `write` on a connection of its own. `open` starts a
 * session, in which `query`, `change` and `command` run until `close`. `prepare` runs nothing.
 */
export type Operation = 'read' | 'write' | 'prepare' | 'open' | 'query' | 'change' | 'command' | 'close';

/** Requests are lines of JSON, so what JSON lacks is labelled. */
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

/** `bytes` is the size of its rows. An `ExactNumber` among the cells arrives as its digits. */
export type Reply =
  [id: number, bytes: number, changes: number, exactCells: ExactCell[]] | [id: number, failure: Failure];

export interface ReplyBatch {
  replies: Reply[];
  /** The request that took so long that the others were left for another process. */
  stalled?: number;
}
