import type { z } from 'zod';
import type { Limits } from '../base/limits.ts';
import type { HttpClient } from './http/http-client.ts';
import type { SqlDatabase } from './sql/sql-database.ts';

/** What steps get from each type of connection. */
export interface ConnectionTypes {
  http: HttpClient;
  sql: SqlDatabase;
}

/** An open connection. Opening is cheap: drivers load and sockets connect on first use. */
export interface OpenConnection {
  /** Reaches the other side without changing anything. Gives a sentence on what it found, or throws. */
  test(): Promise<string>;
  close(): Promise<void>;
}

export interface ConnectionSurroundings {
  /** The connection's name in its file, for messages. */
  name: string;
  /** Relative paths start here. */
  workspaceDir: string;
  limits: Limits;
  /**
   * Has a credential masked in records, logs, errors and the connection's replies. A `passing` one is soon replaced.
   * A `doubtful` one may be an ordinary value, so replies keep it.
   */
  addSecret(value: string, options?: { passing?: boolean; doubtful?: boolean }): void;
}

/** One kind of entry under `connections`, told apart by its key: `http`, `sqlite`, `postgres` or `mysql`. */
export interface ConnectionKind<Type extends keyof ConnectionTypes = keyof ConnectionTypes, Settings = unknown> {
  key: string;
  type: Type;
  summary: string;
  /** The whole entry. It checks the file as written, and again once the expressions in it are evaluated. */
  settings: z.ZodType<Settings>;
  open(settings: Settings, surroundings: ConnectionSurroundings): ConnectionTypes[Type];
}

/** A file's named connection. */
export interface Connection<Type extends keyof ConnectionTypes = keyof ConnectionTypes> {
  readonly name: string;
  readonly kind: ConnectionKind<Type>;
  /** Opens it on first use. Throws `missing_env` when a variable that it needs is unset. */
  get(): ConnectionTypes[Type];
  /** Masks the connection's own credentials in what the other side sent back. */
  withoutCredentials<Value>(reply: Value): Value;
}
