import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

export const LARGE_BYTES = 32_768;
/** Not `octet_length`: any SQLite that deletes a row must know the functions in its indexes. */
export const SQLITE_BYTES = 'length(cast(head as blob)) + length(cast(body as blob))';

/** Tells what each caller's large records take without reading them. PostgreSQL has had such an index from the start. */
export const recordShares: Migration = {
  name: 'record-shares',
  async up(db, kind) {
    if (kind !== 'sqlite') return;
    await sql
      .raw(`create index large_runs on runs (caller_id, ${SQLITE_BYTES}) where ${SQLITE_BYTES} > ${LARGE_BYTES}`)
      .execute(db);
  },
};
