import { performance } from 'node:perf_hooks';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import type { Limits } from '../../base/limits.ts';
import type { Log } from '../../base/log.ts';
import { isUnfinished } from '../../store/durable/records.ts';
import {
  deleteDigests,
  idAfter,
  insertDigest,
  newestRunId,
  reaches,
  type Span,
  type StoredSpan,
  scanRuns,
  storedSpans,
} from '../../store/run-digests.ts';
import type { Store } from '../../store/store.ts';
import { Digest } from './digest.ts';

// Calls do no work for Insights. Records are summed up afterwards, a span of ids at a time, and each span's digest is
// stored. A report adds up the stored digests in its period, and reads only the records at its two ends.

/** Small enough that a report can read a few spans in full. */
const FULL_SPAN = { runs: 5000, bytes: 8 * 2 ** 20 };
const SPANS_AT_ONCE = 10;
const LOOK_EVERY_MS = 5000;
/** Runs also end and are removed while no new one comes. */
const CHECK_EVERY_MS = 60_000;
/** While calls keep coming, it rests this many times as long as it worked. */
const REST_FACTOR = 100;

export interface DigestSources {
  store: Store;
  limits: Limits;
  log: Log;
}

/** The digest of the runs between two ids. */
export async function digestBetween(sources: DigestSources, from: string, to: string): Promise<Digest> {
  const total = new Digest();
  let cursor = from;
  async function readUpTo(end: string, replacesSpan = false): Promise<void> {
    while (cursor < end) {
      const read = await readSpan(sources, cursor, end, setImmediate);
      if (read.isFull || replacesSpan) await save(sources, read);
      total.addStored(read.digest);
      cursor = read.span.to_id;
    }
  }
  for await (const span of spansBetween(sources.store, from, to)) {
    if (span.from_id < cursor) continue;
    await readUpTo(span.from_id);
    if (span.isCurrent) total.addStored(span.digest);
    else await readUpTo(span.to_id, true);
    cursor = span.to_id;
  }
  await readUpTo(to);
  return total;
}

/** PostgreSQL checks the next spans while this process adds up the last ones. */
async function* spansBetween({ db }: Store, from: string, to: string): AsyncGenerator<StoredSpan> {
  const pageFrom = (id: string) => storedSpans(db, { from: id, to, limit: SPANS_AT_ONCE, withDigests: true });
  for (let spans = await pageFrom(from); spans.length > 0; ) {
    const next = pageFrom(spans.at(-1)?.to_id ?? to);
    // Its failure is thrown below, unless the reader has stopped by then.
    next.catch(() => {});
    await setImmediate();
    yield* spans;
    spans = await next;
  }
}

/** Keeps the stored digests up to date, in time that calls leave over, until the signal aborts. */
export async function keepDigests(sources: DigestSources, signal: AbortSignal): Promise<void> {
  let checked = { at: 0, newest: undefined as string | undefined };
  while (!signal.aborted) {
    try {
      const newest = await newestRunId(sources.store.db);
      if (newest !== checked.newest || Date.now() - checked.at > CHECK_EVERY_MS) {
        await updateDigests(sources, restful(sources.store, signal));
        checked = { at: Date.now(), newest };
      }
    } catch (error) {
      if (!signal.aborted) sources.log.debug(`Records could not be summed up for Insights: ${messageOf(error)}`);
    }
    await sleep(LOOK_EVERY_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

export async function updateDigests(sources: DigestSources, pause: () => Promise<unknown>): Promise<void> {
  const { db } = sources.store;
  for (let cursor = ''; cursor !== '~'; await pause()) {
    const [span, next] = await storedSpans(db, { from: cursor, limit: 2 });
    if (span?.from_id === cursor && span.isCurrent) {
      // Two processes may have cut the same runs into different spans.
      if (next && next.from_id < span.to_id) await deleteDigests(db, next.from_id, span.to_id);
      cursor = span.to_id;
      continue;
    }
    if (!span && !(await reaches(db, cursor, FULL_SPAN))) return;
    const read = await readSpan(sources, cursor, span?.from_id === cursor ? span.to_id : (span?.from_id ?? '~'), pause);
    if (span || read.isFull) await save(sources, read);
    cursor = read.span.to_id;
  }
}

interface ReadSpan {
  span: Span;
  digest: string;
  isFull: boolean;
}

/** Reads records up to `to`, or until there are enough for a span. */
async function readSpan(
  { store, limits }: DigestSources,
  from: string,
  to: string,
  pause: () => Promise<unknown>,
): Promise<ReadSpan> {
  const digest = new Digest();
  const span = { from_id: from, to_id: to, runs: 0, unfinished: 0 };
  let bytes = 0;
  for await (const runs of scanRuns(store.db, from, to)) {
    for (const run of runs) {
      digest.addRun(run, limits.result);
      bytes += run.bytes;
      if (isUnfinished(run.status)) span.unfinished++;
    }
    span.runs += runs.length;
    const last = runs.at(-1);
    if (last && (span.runs >= FULL_SPAN.runs || bytes >= FULL_SPAN.bytes))
      return { span: { ...span, to_id: idAfter(last.id) }, digest: digest.toStored(), isFull: true };
    await pause();
  }
  return { span, digest: digest.toStored(), isFull: false };
}

/** In place of any that begin in its range. A report is right without it, so a full disk does not fail one. */
async function save({ store: { db }, log }: DigestSources, { span, digest }: ReadSpan): Promise<void> {
  try {
    await deleteDigests(db, span.from_id, span.to_id);
    if (span.runs > 0) await insertDigest(db, span, digest);
  } catch (error) {
    log.debug(`A digest for Insights could not be stored: ${messageOf(error)}`);
  }
}

/** A pause that is long while calls keep coming, on any replica, and short while none do. */
function restful({ db }: Store, signal: AbortSignal): () => Promise<void> {
  let workingSince = performance.now();
  let newest: string | undefined;
  return async () => {
    const before = newest;
    newest = await newestRunId(db);
    const restMs = newest === before ? 1 : (performance.now() - workingSince) * REST_FACTOR;
    await sleep(restMs, undefined, { signal, ref: false });
    workingSince = performance.now();
  };
}
