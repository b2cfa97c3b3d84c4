import type { RunStatus } from './run-record.ts';

/** Times are milliseconds since 1970. */
export interface RunRow {
  id: string;
  server: string;
  /** The server that was called, when it only includes the tool. */
  called_on?: string | null;
  tool: string;
  status: RunStatus;
  started_at: number;
  duration_ms: number | null;
  caller_id: string;
  parent: string | null;
  conversation: string | null;
  /** The process that is running it; null once it has ended. */
  owner: string | null;
  /** JSON of the small fields; see run-row.ts. */
  head: string;
  /** JSON of `request`, `result` and `steps`. */
  body: string;
}

export interface NewRunRow extends RunRow {
  /** It is the only row that its run will ever have. */
  settled?: boolean;
}

export interface VersionRow {
  server: string;
  version: number;
  source: string;
  created_at: number;
  author: string | null;
  /** 1 when the file was deleted while this was its latest version. */
  removed: number;
}

export interface KeyRow {
  id: string;
  name: string;
  hash: string;
  /** JSON of what the key may do. */
  grants: string;
  created_at: number;
  expires_at: number | null;
  last_used_at: number | null;
  revoked_at: number | null;
}

/** A feature with tables of its own adds them with `db.withTables`. */
export interface Tables {
  runs: RunRow;
  versions: VersionRow;
  keys: KeyRow;
  migrations: { name: string };
}
