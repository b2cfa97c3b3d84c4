import type { z } from 'zod';
import type { Limits } from '../../base/limits.ts';
import type { ConnectionHealth } from './connection-health.ts';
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
  /** Has a credential masked in whatever leaves Patchbay. A `passing` one is soon replaced. */
  addSecret(value: string, options?: { passing?: boolean }): void;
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
  readonly health: ConnectionHealth;
  /** Opens it on first use. Throws `missing_env` when a variable that it needs is unset. */
  get(): ConnectionTypes[Type];
}
