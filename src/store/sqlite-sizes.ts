import { setImmediate } from 'node:timers/promises';
import type Database from 'better-sqlite3';
import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { LARGE_BYTES, SQLITE_BYTES } from './migrations/record-shares.ts';
import type { CallerBytes, RecordSizes } from './record-sizes.ts';

export const PAGE_BYTES = 8192;
/** A row's other columns, and its entries in the indexes. */
const OVERHEAD = { row: 80, indexes: 40 };
const SAMPLE = { rows: 4000, stepsAtOnce: 2000 };
const USUAL_ROW_BYTES = 700;

/** It reads only the row's header. */
const BYTES = 'octet_length(head) + octet_length(body)';

/** A page holds whole rows, so rows of just over half a page take a page each. */
const roomFor = (bytes: string) =>
  sql.raw<number>(`(${OVERHEAD.indexes} + coalesce(
    ${PAGE_BYTES} / nullif(${PAGE_BYTES} / (${bytes} + ${OVERHEAD.row}), 0), ${bytes} + ${PAGE_BYTES / 8}))`);

export function sqliteSizes(db: Db, database: Database.Database): RecordSizes {
  const pragma = (name: string): number => Number(database.pragma(name, { simple: true }));
  const bytesInUse = (): number => (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
  return {
    ofRow: roomFor(BYTES),
    atMost: async () => bytesInUse(),
    async byCaller() {
      const large = await sql<CallerBytes>`
        select caller_id, sum(${roomFor(`(${SQLITE_BYTES})`)}) as bytes from runs indexed by large_runs
        where ${sql.raw(`${SQLITE_BYTES} > ${LARGE_BYTES}`)} group by caller_id`.execute(db);
      for (let stride = bytesInUse() / USUAL_ROW_BYTES / SAMPLE.rows / 2; ; stride /= 4) {
        const sample = await sampleOf(db, stride);
        if (stride < 2 || sample.length >= SAMPLE.rows) return [...large.rows, ...sample];
      }
    },
  };
}

/** The rows whose number divides by about `stride`, each standing for that many. Gaps in the numbers are skipped. */
async function sampleOf(db: Db, stride: number): Promise<CallerBytes[]> {
  // Callers that take turns must not fall in step with it.
  let step = Math.max(1, Math.floor(stride));
  while ([2, 3, 5, 7].some((factor) => step > factor && step % factor === 0)) step++;
  const every = sql.lit(step);
  const sample: CallerBytes[] = [];
  for (let after = 0; ; await setImmediate()) {
    const { rows } = await sql<CallerBytes & { at: number }>`
      with recursive visited (at) as (
        select ${sql.lit(after)} union all
        select (select min(rowid) from runs where rowid >= (at / ${every} + 1) * ${every}) from visited
        where at is not null limit ${sql.lit(SAMPLE.stepsAtOnce)})
      select at, caller_id, iif(${sql.raw(`${BYTES} > ${LARGE_BYTES}`)}, 0, ${roomFor(BYTES)} * ${every}) as bytes
      from visited cross join runs on runs.rowid = at where at > ${after} order by at`.execute(db);
    const last = rows.at(-1);
    if (!last) return sample;
    sample.push(...rows.filter(({ at }) => at % step === 0));
    after = last.at;
  }
}
