import { setImmediate } from 'node:timers/promises';
import type Database from 'better-sqlite3';
import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { LARGE_BYTES, SQLITE_BYTES } from './migrations/record-shares.ts';
import type { CallerBytes, RecordSizes } from './record-sizes.ts';

export const PAGE_BYTES = 8192;
/** A row's other columns, and its entries in the indexes. */
const OVERHEAD = { row: 80, indexes: 120 };
const SAMPLE = { windows: 4000, rows: 8000 };

/** It reads only the row's header. */
const BYTES = 'octet_length(head) + octet_length(body)';

/** A page holds whole rows, so rows of just over half a page take a page each. */
const roomFor = (bytes: string) =>
  sql.raw<number>(`(${OVERHEAD.indexes} + coalesce(
    ${PAGE_BYTES} / nullif(${PAGE_BYTES} / (${bytes} + ${OVERHEAD.row}), 0), ${bytes} + ${PAGE_BYTES / 8}))`);

export function sqliteSizes(db: Db, database: Database.Database): RecordSizes {
  const pragma = (name: string): number => Number(database.pragma(name, { simple: true }));
  return {
    ofRow: roomFor(BYTES),
    atMost: async () => (pragma('page_count') - pragma('freelist_count')) * pragma('page_size'),
    async byCaller() {
      const large = await sql<CallerBytes>`
        select caller_id, sum(${roomFor(`(${SQLITE_BYTES})`)}) as bytes from runs indexed by large_runs
        where ${sql.raw(`${SQLITE_BYTES} > ${LARGE_BYTES}`)} group by caller_id`.execute(db);
      return [...large.rows, ...(await sampleSmall(db))];
    },
  };
}

/** Reads evenly spaced windows of row numbers. Removed rows leave gaps, so the windows widen until they hold enough. */
async function sampleSmall(db: Db): Promise<CallerBytes[]> {
  const { rows: ends } = await sql<{ first: number | null; last: number }>`
    select (select min(rowid) from runs) as first, (select max(rowid) from runs) as last`.execute(db);
  const { first = null, last = 0 } = ends[0] ?? {};
  if (first === null) return [];
  const stride = Math.ceil((last - first + 1) / SAMPLE.windows);
  for (let width = Math.min(3, stride); ; width = Math.min(width * 3, stride)) {
    await setImmediate();
    const { rows } = await sql<CallerBytes & { seen: number }>`
      with recursive windows (start) as (
        select ${first} union all select start + ${stride} from windows where start + ${stride} <= ${last})
      select caller_id, count(*) as seen,
        total(${roomFor(BYTES)}) filter (where ${sql.raw(BYTES)} <= ${LARGE_BYTES}) * ${stride / width} as bytes
      from windows cross join runs where runs.rowid >= start and runs.rowid < start + ${width}
      group by caller_id`.execute(db);
    if (width === stride || rows.reduce((sum, { seen }) => sum + seen, 0) >= SAMPLE.rows) return rows;
  }
}
