import type { Socket } from 'node:net';
import type { TableRead } from '../explore/table-collector.ts';
import type { Verdict } from '../failures.ts';
import type { RowCollector } from '../row-collector.ts';
import type { Query } from '../sql-database.ts';

export const CONNECT_TIMEOUT_MS = 10_000;

/** Lets a driver write each row as it arrives. It never throws: past a limit, it drops the connection. */
export type RowSink = (write: (rows: RowCollector) => void) => void;

/** One connection to a database server. Its methods fail with the driver's own errors. */
export interface DriverConnection {
  readonly socket: Socket;
  /** Runs our own SQL. */
  command(text: string): Promise<void>;
  /**
   * Runs one statement by itself, read-only, in one round trip once it has been prepared. True means that it has left
   * nothing in the session, which then needs no `reset`.
   */
  read(query: Query, sink: RowSink): Promise<boolean>;
  /** After a read has lost its connection: whether that had died while idle, so that the read never started. */
  diedIdle(): boolean;
  /** Comes before a write outside a transaction. Its round trip shows whether the server is there. */
  ready(): Promise<void>;
  /** Runs exactly one statement, and gives the number of rows that it changed. */
  query(query: Query, sink: RowSink): Promise<number>;
  /** Like `query`, for a read inside a transaction that may write. A savepoint is open around it. */
  guardedQuery(query: Query, sink: RowSink): Promise<number>;
  /** Runs a caller's own statement, and keeps nothing that it did. It gives what `read` does. */
  readTable(read: TableRead): Promise<boolean>;
  /** Parses and resolves a statement, and runs nothing. */
  prepare(text: string): Promise<void>;
  begin(write: boolean): Promise<void>;
  /** Rolls back, and forgets every setting, variable, lock and temporary table. */
  reset(): Promise<void>;
  /** Asks the server, over another connection, to stop what this one is running. */
  interrupt(): Promise<void>;
  /** Says goodbye on an idle connection, so that the server logs no fault. */
  end(): void;
}

export interface Driver {
  connect(): Promise<DriverConnection>;
  /** What the server said against a statement. Undefined for an error that means that the connection is gone. */
  refusal(error: unknown): { code: string; message: string; verdict: Verdict } | undefined;
  /** Whether waiting cannot cure a failure to connect, as with a wrong password. */
  isPermanent(error: unknown): boolean;
}
