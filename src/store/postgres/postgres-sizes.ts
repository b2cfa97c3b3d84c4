import { sql } from 'kysely';
import type { Db } from '../backend.ts';
import { IS_LARGE_RUN } from '../migrations/replicas.ts';
import type { CallerBytes, RecordSizes } from '../record-sizes.ts';

const SAMPLED_PAGES = 1000;
/** A row's header and its entries in the indexes. */
const OVERHEAD = 220;

const ofRow = sql.raw<number>(`(pg_column_size(head) + pg_column_size(body) + ${OVERHEAD})`);

export function postgresSizes(db: Db): RecordSizes {
  const figure = async (expression: string): Promise<number> =>
    (await sql<{ figure: number }>`select ${sql.raw(expression)} as figure`.execute(db)).rows[0]?.figure ?? 0;
  return {
    ofRow,
    // The files of a table do not shrink as rows go.
    atMost: () => figure("pg_total_relation_size('runs')"),
    async byCaller() {
      const pages = await figure("pg_relation_size('runs') / current_setting('block_size')::int");
      const share = Math.min(1, SAMPLED_PAGES / pages);
      const { rows } = await sql<CallerBytes>`
        select caller_id, sum(${ofRow})::float8 as bytes from runs where ${IS_LARGE_RUN} group by caller_id
        union all
        select caller_id, sum(${ofRow}) / ${share}::float8 from runs tablesample system (${share * 100}) repeatable (0)
        where not ${IS_LARGE_RUN} group by caller_id`.execute(db);
      return rows;
    },
  };
}
