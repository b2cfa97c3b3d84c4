import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Db } from '../../store/backend.ts';
import { firstIdAt } from '../../store/run-id.ts';
import type { RunStatus } from '../../store/run-record.ts';
import { NOT_OK } from '../../store/runs.ts';

const HOUR_MS = 3_600_000;
const HOURS = 24;
const SAMPLE = 200;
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

/** Walks back over the hours that have runs. A busy hour is counted in the indexes, without reading its rows. */
async function readHours(db: Db, server: string): Promise<Hour[]> {
  const hours: Hour[] = Array.from({ length: HOURS }, () => ({ calls: 0, errors: 0, medianMs: null }));
  const first = Math.floor(Date.now() / HOUR_MS) - HOURS + 1;
  const startOf = (hour: number): string => firstIdAt((first + hour) * HOUR_MS);
  const between = (from: number, to: number) =>
    db.selectFrom('runs').where('id', '>=', startOf(from)).where('id', '<', startOf(to));
  const count = async (query: ReturnType<typeof between>): Promise<number> =>
    Number((await query.select(db.fn.countAll().as('count')).executeTakeFirstOrThrow()).count);

  for (let end = HOURS; end > 0; await setImmediate()) {
    const latest = await between(0, end)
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
    const isWhole = sample.length < SAMPLE;
    // `server || ''` keeps the database on the small index of failures, and off the server's.
    const failures = between(hour, hour + 1)
      .where(NOT_OK)
      .where('status', 'in', FAILED)
      .where(sql`server || ''`, '=', server);
    hours[hour] = {
      calls: isWhole ? sample.length : await count(between(hour, hour + 1).where('server', '=', server)),
      errors: isWhole ? sample.filter(({ status }) => FAILED.includes(status)).length : await count(failures),
      medianMs: durations[Math.floor(durations.length / 2)] ?? null,
    };
    end = hour;
  }
  return hours;
}
