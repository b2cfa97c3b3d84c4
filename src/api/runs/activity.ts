import { setImmediate } from 'node:timers/promises';
import { type Expression, type SqlBool, sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Db } from '../../store/backend.ts';
import { firstIdAt } from '../../store/run-id.ts';
import type { RunStatus } from '../../store/run-record.ts';
import { NOT_OK } from '../../store/runs.ts';

const HOUR_MS = 3_600_000;
const HOURS = 24;
const SAMPLE = 200;
const SLICE_ROWS = 10_000;
const FAILED: RunStatus[] = ['error', 'interrupted'];
/** An answer is kept this many times as long as it took to get, so open consoles take a small share of the store. */
const KEEP_FACTOR = 100;

export interface Hour {
  calls: number;
  errors: number;
  /** Of the hour's latest 200 calls. */
  medianMs: number | null;
}

const caches = new WeakMap<Db, LRUCache<string, Hour[]>>();

/** A server's last 24 hours by the clock, oldest first. */
export async function activityOf(db: Db, server: string): Promise<Hour[]> {
  const cache = caches.get(db) ?? new LRUCache<string, Hour[]>({ max: 2000 });
  caches.set(db, cache);
  const kept = cache.get(server);
  if (kept) return kept;
  const began = performance.now();
  const hours = await readHours(db, server);
  cache.set(server, hours, { ttl: Math.ceil(Math.min(60_000, (performance.now() - began) * KEEP_FACTOR)) });
  return hours;
}

const runsBetween = (db: Db, fromId: string, toId: string) =>
  db.selectFrom('runs').where('id', '>=', fromId).where('id', '<', toId);

/** Counts a slice at a time, so that calls are served between slices. */
async function countRuns(db: Db, matches: Expression<SqlBool>, fromId: string, toId: string): Promise<number> {
  for (let counted = 0, from = fromId; ; counted += SLICE_ROWS, await setImmediate()) {
    const rest = runsBetween(db, from, toId).where(matches);
    const next = await rest.select('id').orderBy('id').limit(1).offset(SLICE_ROWS).executeTakeFirst();
    if (!next)
      return counted + Number((await rest.select(db.fn.countAll().as('count')).executeTakeFirstOrThrow()).count);
    from = next.id;
  }
}

async function countHour(db: Db, server: string, fromId: string, toId: string): Promise<Omit<Hour, 'medianMs'>> {
  let errors = 0;
  for (const status of FAILED) {
    // `server || ''` keeps the database on the small index of failures, and off the server's.
    errors += await countRuns(db, sql`${NOT_OK} and status = ${status} and server || '' = ${server}`, fromId, toId);
  }
  return { calls: await countRuns(db, sql`server = ${server}`, fromId, toId), errors };
}

/** Walks back over the hours that have runs. A busy hour is counted in the indexes, without reading its rows. */
async function readHours(db: Db, server: string): Promise<Hour[]> {
  const hours: Hour[] = Array.from({ length: HOURS }, () => ({ calls: 0, errors: 0, medianMs: null }));
  const first = Math.floor(Date.now() / HOUR_MS) - HOURS + 1;
  const startOf = (hour: number): string => firstIdAt((first + hour) * HOUR_MS);

  for (let end = HOURS; end > 0; await setImmediate()) {
    const latest = await runsBetween(db, startOf(0), startOf(end))
      .where('server', '=', server)
      .select(['id', 'status', 'duration_ms'])
      .orderBy('id', 'desc')
      .limit(SAMPLE)
      .execute();
    const newest = latest[0];
    if (!newest) break;
    const hour = hours.findLastIndex((_, index) => startOf(index) <= newest.id);
    const sample = latest.filter(({ id }) => id >= startOf(hour));
    const durations = sample.flatMap((run) => run.duration_ms ?? []).sort((a, b) => a - b);
    const counts =
      sample.length < SAMPLE
        ? { calls: sample.length, errors: sample.filter(({ status }) => FAILED.includes(status)).length }
        : await countHour(db, server, startOf(hour), startOf(hour + 1));
    hours[hour] = { ...counts, medianMs: durations[Math.floor(durations.length / 2)] ?? null };
    end = hour;
  }
  return hours;
}
