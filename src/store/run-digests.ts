import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { HEAVY_BYTES, heavyTurn } from '../base/heavy-turn.ts';
import type { Db } from './backend.ts';
import type { RunRecord, RunStatus } from './run-record.ts';
import { skimBody } from './run-row.ts';
import { NOT_OK } from './run-slices.ts';

/** A range of ids, and how many runs were in it when it was read. Its digest holds while those counts do. */
export interface Span {
  from_id: string;
  /** The first id after it. */
  to_id: string;
  runs: number;
  unfinished: number;
}

/** A record as it is stored, with as much of its body as `skimBody` gives. */
export interface ScannedRun {
  id: string;
  server: string;
  tool: string;
  status: RunStatus;
  duration_ms: number | null;
  caller_id: string;
  parent: string | null;
  bytes: number;
  head: Partial<RunRecord>;
  body: Partial<RunRecord>;
}

const AT_ONCE = { rows: 500, bytesOfEach: 8192 };
const COUNTED_AT_ONCE = 100_000;

const digests = (db: Db) => db.withTables<{ run_digests: Span & { digest: string } }>();
const between = (db: Db, from: string, to: string) =>
  db.selectFrom('runs').where('id', '>=', from).where('id', '<', to);

export interface StoredSpan extends Span {
  /** False once a run in it has been removed, has ended, or was recorded late. */
  isCurrent: boolean;
  /** Empty unless it was asked for. */
  digest: string;
}

/** The first stored spans that lie wholly between two ids. Checking them reads only indexes. */
export async function storedSpans(
  db: Db,
  { from, to = '~', limit, withDigests }: { from: string; to?: string; limit: number; withDigests?: boolean },
): Promise<StoredSpan[]> {
  const inSpan = sql`from runs where id >= from_id and id < to_id`;
  const rows = await digests(db)
    .selectFrom('run_digests')
    .select([
      'from_id',
      'to_id',
      'runs',
      'unfinished',
      sql<string>`${sql.raw(withDigests ? 'digest' : "''")}`.as('digest'),
    ])
    .select(sql<number>`(select count(*) ${inSpan})`.as('runs_now'))
    .select(
      sql<number>`(select count(*) ${inSpan} and status in ('running', 'waiting') and ${NOT_OK})`.as('unfinished_now'),
    )
    .where('from_id', '>=', from)
    .where('to_id', '<=', to)
    .orderBy('from_id')
    .limit(limit)
    .execute();
  return rows.map(({ runs_now, unfinished_now, ...span }) => ({
    ...span,
    isCurrent: runs_now === span.runs && unfinished_now === span.unfinished,
  }));
}

export async function insertDigest(db: Db, span: Span, digest: string): Promise<void> {
  await digests(db)
    .insertInto('run_digests')
    .values({ ...span, digest })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Those that begin in a range. */
export async function deleteDigests(db: Db, from: string, to: string): Promise<void> {
  await digests(db).deleteFrom('run_digests').where('from_id', '>=', from).where('from_id', '<', to).execute();
}

/** Whether the records from this id on reach either amount. */
export async function reaches(
  db: Db,
  from: string,
  { runs, bytes }: { runs: number; bytes: number },
): Promise<boolean> {
  const sizes = between(db, from, '~').select(sql`octet_length(body)`.as('size')).orderBy('id').limit(runs);
  const found = await db
    .selectFrom(sizes.as('sizes'))
    .select([sql<number>`count(*)`.as('runs'), sql<number>`coalesce(sum(size), 0)`.as('bytes')])
    .executeTakeFirstOrThrow();
  return found.runs >= runs || found.bytes >= bytes;
}

/** Where the last so many runs of a range begin, if it has more than that. */
export async function startOfLast(db: Db, runs: number, from: string, to: string): Promise<string | undefined> {
  const before = await between(db, from, to)
    .select('id')
    .orderBy('id', 'desc')
    .limit(1)
    .offset(runs)
    .executeTakeFirst();
  return before && idAfter(before.id);
}

/** In slices, with calls served between. */
export async function countBetween(db: Db, from: string, to: string): Promise<number> {
  for (let count = 0, end = to; ; count += COUNTED_AT_ONCE) {
    const start = await startOfLast(db, COUNTED_AT_ONCE, from, end);
    if (start === undefined) {
      const rest = between(db, from, end).select(sql<number>`count(*)`.as('runs'));
      return count + (await rest.executeTakeFirstOrThrow()).runs;
    }
    end = start;
    await setImmediate();
  }
}

export async function newestRunId(db: Db): Promise<string | undefined> {
  return (await db.selectFrom('runs').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst())?.id;
}

/** Oldest first, a few at a time. A long record is read by itself, so that only one is in memory. */
export async function* scanRuns(db: Db, from: string, to: string): AsyncGenerator<ScannedRun[]> {
  const bodyIfShort = sql<string | null>`case when octet_length(body) <= ${sql.lit(AT_ONCE.bytesOfEach)} then body end`;
  for (let next = from; ; ) {
    const rows = await between(db, next, to)
      .select(['id', 'server', 'tool', 'status', 'duration_ms', 'caller_id', 'parent', 'head', bodyIfShort.as('body')])
      .orderBy('id')
      .limit(AT_ONCE.rows)
      .execute();
    // Most runs of one caller have the same head.
    const heads = new Map<string, ScannedRun['head']>();
    let batch: ScannedRun[] = [];
    for (const row of rows) {
      const { id, server, tool, status, duration_ms, caller_id, parent } = row;
      const text = row.body ?? (await bodyOf(db, id));
      if (text === undefined) continue;
      if (text.length >= HEAVY_BYTES) await heavyTurn();
      const head = heads.get(row.head) ?? JSON.parse(row.head);
      heads.set(row.head, head);
      const body = skimBody(text);
      batch.push({ id, server, tool, status, duration_ms, caller_id, parent, bytes: text.length, head, body });
      if (row.body !== null) continue;
      yield batch;
      batch = [];
    }
    yield batch;
    if (rows.length < AT_ONCE.rows) return;
    next = idAfter(rows.at(-1)?.id ?? to);
  }
}

/** Sorts after this id and before any later one. */
export const idAfter = (id: string): string => `${id}!`;

async function bodyOf(db: Db, id: string): Promise<string | undefined> {
  return (await db.selectFrom('runs').select('body').where('id', '=', id).executeTakeFirst())?.body;
}
