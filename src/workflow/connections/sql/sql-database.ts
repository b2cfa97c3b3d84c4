import type { Allowance } from '../../../base/byte-budget.ts';
import type { Cancellation } from '../../../base/cancellation.ts';
import type { JsonText } from '../../../base/json-text.ts';
import type { OpenConnection } from '../connection.ts';
import type { Hiding } from './explore/hiding.ts';
import type { CollectedTable, TableTerms } from './explore/table-collector.ts';

export type Row = Record<string, unknown>;
/** `parsed` gives the list in either case. */
export type Rows = Row[] | JsonText<Row[]>;

/** One statement in the database's own placeholder syntax, with its values. */
export interface Query {
  text: string;
  values: unknown[];
  /** Without it, the database is told to refuse any change. */
  write: boolean;
  /** Is charged for the rows as they arrive. */
  allowance?: Allowance;
  /** Marks a caller's own statement, which has no values, and whose rows come back as `table`. */
  table?: TableTerms;
}

export interface QueryResult {
  rows: Rows;
  changes: number;
  table?: CollectedTable;
}

/** An open transaction, on a connection that nobody else uses meanwhile. One thing is asked of it at a time. */
export interface Session {
  /** Cancelling stops the query by giving up the connection, which ends the transaction. */
  query(query: Query, cancellation: Cancellation): Promise<QueryResult>;
  /** Runs our own transaction control, such as a savepoint. */
  command(text: string): Promise<void>;
  commit(cancellation: Cancellation): Promise<void>;
  /** Rolls back whatever is not committed, and gives the connection back. It never fails. */
  end(): Promise<void>;
}

export interface SqlDatabase extends OpenConnection {
  /** What the connection's settings keep from callers' own statements. */
  hiding?: Hiding;
  /** Runs one statement by itself. Nothing that it sets is seen by the next. */
  query(query: Query, cancellation: Cancellation): Promise<QueryResult>;
  /** Has the database resolve a statement's tables and columns, without running it. */
  prepare(query: Query, cancellation: Cancellation): Promise<void>;
  begin(write: boolean, cancellation: Cancellation): Promise<Session>;
}

/** A database, or a transaction in one. */
export type Queryable = Pick<SqlDatabase, 'query'>;

declare module '../connection.ts' {
  interface ConnectionTypes {
    sql: SqlDatabase;
  }
}
