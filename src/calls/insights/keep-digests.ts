import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import { deleteDigests, newestRunId, reaches, storedSpans } from '../../store/run-digests.ts';
import { type DigestSources, FULL_SPAN, readSpan, saveSpan } from './digests.ts';

const LOOK_EVERY_MS = 2000;
/** How often the older spans are checked too, since their runs also end and are removed. */
const CHECK_EVERY_MS = 60_000;
/**
 * A process is busy while other work takes this share of its time. The share is low because one caller, whose calls follow
 * each other, leaves a process waiting half of the time, and is held up by all that it does meanwhile.
 */
const BUSY = { share: 0.2, watchedMs: 20 };
/** A busy process rests this many times as long as it worked. */
const REST_FACTOR = 100;

/** Keeps the stored digests up to date, in time that calls leave over, until the signal aborts. */
export async function keepDigests(sources: DigestSources, signal: AbortSignal): Promise<void> {
  let checkedAt = 0;
  let summed = { upTo: '', newest: undefined as string | undefined };
  while (!signal.aborted) {
    try {
      const newest = await newestRunId(sources.store.db);
      const checksAll = Date.now() - checkedAt > CHECK_EVERY_MS;
      if (checksAll || newest !== summed.newest)
        summed = { upTo: await updateDigests(sources, restful(signal), checksAll ? '' : summed.upTo), newest };
      if (checksAll) checkedAt = Date.now();
    } catch (error) {
      if (!signal.aborted) sources.log.debug(`Records could not be summed up for Insights: ${messageOf(error)}`);
    }
    await sleep(LOOK_EVERY_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

/** Gives the id from which on there are too few runs for a span. */
export async function updateDigests(sources: DigestSources, pause: () => Promise<unknown>, from = ''): Promise<string> {
  const { db } = sources.store;
  for (let cursor = from; ; await pause()) {
    const [span, next] = await storedSpans(db, { from: cursor, limit: 2 });
    if (span?.from_id === cursor && span.isCurrent) {
      // Two processes may have cut the same runs into different spans.
      if (next && next.from_id < span.to_id) await deleteDigests(db, next.from_id, span.to_id);
      cursor = span.to_id;
      continue;
    }
    if (!span && !(await reaches(db, cursor, FULL_SPAN))) return cursor;
    const read = await readSpan(sources, cursor, span?.from_id === cursor ? span.to_id : (span?.from_id ?? '~'), pause);
    if (!span && !read.isFull) return cursor;
    await saveSpan(sources, read);
    cursor = read.span.to_id;
  }
}

/** A pause that is short while the process has time to spare, and long while it is busy. */
function restful(signal: AbortSignal): () => Promise<void> {
  let workingSince = performance.now();
  let isBusy = true;
  return async () => {
    const restsUntil = performance.now() + (performance.now() - workingSince) * REST_FACTOR;
    do {
      const before = performance.eventLoopUtilization();
      await sleep(isBusy ? BUSY.watchedMs : 1, undefined, { signal, ref: false });
      isBusy = performance.eventLoopUtilization(before).utilization >= BUSY.share;
    } while (isBusy && performance.now() < restsUntil);
    workingSince = performance.now();
  };
}
