import { sql } from 'kysely';
import type { Db } from '../backend.ts';
import { IS_LARGE_RUN } from '../migrations/replicas.ts';

const SAMPLED_PAGES = 1000;
/** A row's header and its entries in the indexes. */
const OVERHEAD = 220;

const STORED_BYTES = sql.raw(
  `coalesce(sum(pg_column_size(head) + pg_column_size(body) + coalesce(pg_column_size(frame), 0) + ${OVERHEAD}), 0)`,
);

/**
 * The files of a table do not shrink as rows go, so past the limit the rows themselves are measured: the large ones
 * exactly, and the others, which vary little, from a sample.
 */
export async function recordBytesOver(db: Db, limit: number): Promise<number> {
  const files = await sql<{ total: number; pages: number }>`
    select pg_total_relation_size('runs') as total,
      pg_relation_size('runs') / current_setting('block_size')::int as pages`.execute(db);
  const { total = 0, pages = 0 } = files.rows[0] ?? {};
  if (total <= limit) return 0;
  const share = Math.min(1, SAMPLED_PAGES / pages);
  const { rows } = await sql<{ large: number; sampled: number }>`
    select (select ${STORED_BYTES} from runs where ${IS_LARGE_RUN}) as large,
      (select ${STORED_BYTES} from runs tablesample system (${share * 100}) repeatable (0)
        where not ${IS_LARGE_RUN}) as sampled`.execute(db);
  const { large = 0, sampled = 0 } = rows[0] ?? {};
  return Math.max(0, large + sampled / share - limit);
}
