import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import type { Limits } from '../../base/limits.ts';
import type { Log } from '../../base/log.ts';
import { isUnfinished } from '../../store/durable/records.ts';
import {
  countBetween,
  deleteDigests,
  idAfter,
  insertDigest,
  type Span,
  type StoredSpan,
  scanRuns,
  startOfLast,
  storedSpans,
} from '../../store/run-digests.ts';
import type { Store } from '../../store/store.ts';
import { Digest } from './digest.ts';

// Calls do no work for Insights. Records are summed up afterwards, a span of ids at a time, and each span's digest is
// stored. A report adds up the stored digests in its period, and reads only the records at its two ends.

/** Small enough that a report can read a few spans in full. */
export const FULL_SPAN = { runs: 5000, bytes: 8 * 2 ** 20 };
const SPANS_AT_ONCE = 10;
/** So that a report gets further than the last one did, however slow the machine is. */
const LEAST_SPANS_READ = 2;

export interface DigestSources {
  store: Store;
  limits: Limits;
  log: Log;
}

/**
 * The digest of the runs between two ids. Those that have not been summed up are read newest first until the deadline,
 * a time by `performance.now()`, and the rest are only counted. What was read is stored, so the next call gets further.
 */
export async function digestBetween(
  sources: DigestSources,
  from: string,
  to: string,
  deadline: number,
): Promise<{ digest: Digest; read: number; unread: number }> {
  const { db } = sources.store;
  const total = { digest: new Digest(), read: 0, unread: 0 };
  const gaps: { start: string; end: string; isStale?: boolean }[] = [];
  let summedTo = from;
  for await (const span of spansBetween(sources.store, from, to)) {
    if (span.from_id < summedTo) continue;
    if (span.from_id > summedTo) gaps.push({ start: summedTo, end: span.from_id });
    summedTo = span.to_id;
    if (span.isCurrent) {
      total.digest.addStored(span.digest);
      total.read += span.runs;
    } else gaps.push({ start: span.from_id, end: span.to_id, isStale: true });
  }
  if (summedTo < to) gaps.push({ start: summedTo, end: to });

  for (let spansRead = 0; spansRead < LEAST_SPANS_READ || performance.now() < deadline; ) {
    const gap = gaps.pop();
    if (!gap) break;
    const start = (await startOfLast(db, FULL_SPAN.runs, gap.start, gap.end)) ?? gap.start;
    const read = await readSpan(sources, start, gap.end, setImmediate);
    const { to_id: end, runs } = read.span;
    if (start > gap.start) gaps.push({ ...gap, end: start });
    if (end < gap.end) gaps.push({ ...gap, start: end });
    // A short span at either end of the period is of no use to the next report, whose ends will have moved.
    if (read.isFull || gap.isStale || (start > from && end < to)) await saveSpan(sources, read);
    total.digest.addStored(read.digest);
    total.read += runs;
    if (runs > 0) spansRead++;
  }
  for (const { start, end } of gaps) total.unread += await countBetween(db, start, end);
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

export interface ReadSpan {
  span: Span;
  digest: string;
  isFull: boolean;
}

/** Reads records up to `to`, or until there are enough for a span. */
export async function readSpan(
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
export async function saveSpan({ store: { db }, log }: DigestSources, { span, digest }: ReadSpan): Promise<void> {
  try {
    await deleteDigests(db, span.from_id, span.to_id);
    if (span.runs > 0) await insertDigest(db, span, digest);
  } catch (error) {
    log.debug(`A digest for Insights could not be stored: ${messageOf(error)}`);
  }
}
