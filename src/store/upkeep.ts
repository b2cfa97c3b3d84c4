import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { ErrorData } from '../base/errors.ts';
import { parseJson, writeJson } from '../base/exact-json.ts';
import { describeWrites, type Write } from '../base/writes.ts';
import type { Backend } from './backend.ts';
import { removeOldConversations } from './conversation-tables.ts';
import { firstIdAt } from './run-id.ts';
import { firstRunsBy, NOT_OK, runsBy } from './run-slices.ts';
import { hasCurrentSpans } from './run-spans.ts';
import { scriptWrites } from './script-writes.ts';

export interface Retention {
  ageMs: number;
  bytes: number;
}

/** How many records were removed for size, by the id of their caller. */
export type Removed = Map<string, number>;

const STRANGERS = 'anonymous';
/** The part of the size that strangers' records may take when the others leave no room. It comes on top. */
const STRANGERS_SHARE = 1 / 20;
/** Small enough that calls are served between deletions. */
const DELETED_AT_ONCE = { rows: 250, bytes: 8 * 2 ** 20 };

const FINISHED = sql<boolean>`status not in ('running', 'waiting')`;

const INTERRUPTED: ErrorData = {
  code: 'interrupted',
  message: 'Patchbay stopped during this run. A write that had begun may have happened: check before calling again.',
};

const withWritesListed = (writes: Write[]): ErrorData =>
  writes.length === 0
    ? INTERRUPTED
    : { ...INTERRUPTED, message: `${INTERRUPTED.message}\n${describeWrites(writes)}`, details: { writes } };

/** Marks the unfinished runs of dead processes as interrupted. Those of living ones are left alone. */
export async function recoverRuns({ db, isAlive }: Backend): Promise<void> {
  const running = db.selectFrom('runs').where('status', '=', 'running').where(NOT_OK);
  for (const { owner } of await running.select('owner').distinct().execute()) {
    if (owner === null || (await isAlive(owner))) continue;
    for (const { id, head } of await running.select(['id', 'head']).where('owner', '=', owner).execute()) {
      const error = withWritesListed(await scriptWrites(db, id));
      await db
        .updateTable('runs')
        .set({ status: 'interrupted', owner: null, head: writeJson({ ...parseJson(head), error }) })
        .where('id', '=', id)
        .where('owner', '=', owner)
        .execute();
    }
  }
}

/** Removes the finished runs that are too old, and then the oldest of each caller who is past their share of the size. */
export async function applyRetention(backend: Backend, retention: Retention, stopped: () => boolean): Promise<Removed> {
  const tooOld = Date.now() - retention.ageMs;
  await removeOldConversations(backend.db, tooOld, stopped);
  await removeOldest(backend, { before: firstIdAt(tooOld) }, stopped);

  const removed: Removed = new Map();
  const atMost = await backend.sizes.atMost();
  if (atMost <= retention.bytes) return removed;
  // On a full disk, the runs that the spans hold already are removed, which makes room for the rest.
  await hasCurrentSpans(backend.db);
  const used = await bytesByCaller(backend, atMost);
  for (const [caller, share] of sharesOf(used, retention.bytes)) {
    const bytes = (used.get(caller) ?? 0) - share;
    const count = bytes >= 1 ? await removeOldest(backend, { caller, bytes }, stopped) : 0;
    if (count > 0) removed.set(caller, count);
  }
  return removed;
}

async function bytesByCaller({ sizes }: Backend, atMost: number): Promise<Map<string, number>> {
  const measured = await sizes.byCaller();
  // The figures are estimates, which must not add up to more than is there.
  const scale = Math.min(1, atMost / measured.reduce((sum, { bytes }) => sum + bytes, 0));
  const used = new Map<string, number>();
  for (const { caller_id: id, bytes } of measured) used.set(id, (used.get(id) ?? 0) + bytes * scale);
  return used;
}

/** Callers have equal shares, and what one leaves unused is shared by the others. Strangers get what they all leave. */
function sharesOf(used: Map<string, number>, size: number): Map<string, number> {
  const callers = [...used].filter(([id]) => id !== STRANGERS).sort(([, a], [, b]) => a - b);
  const shares = new Map<string, number>();
  let room = size;
  for (const [index, [id, bytes]] of callers.entries()) {
    const share = Math.min(bytes, room / (callers.length - index));
    shares.set(id, share);
    room -= share;
  }
  return shares.set(STRANGERS, Math.max(room, size * STRANGERS_SHARE));
}

/** Removes finished runs, oldest first, until they have freed the bytes. Gives their number. */
async function removeOldest(
  { db, sizes }: Backend,
  { before = '~', caller, bytes = Infinity }: { before?: string; caller?: string; bytes?: number },
  stopped: () => boolean,
): Promise<number> {
  let [left, from, count] = [bytes, '', 0];
  for (; left > 0 && from < before && !stopped(); await setImmediate()) {
    const range = { from, before, oldestFirst: true };
    const next =
      caller === undefined
        ? { runs: runsBy(db, undefined, range), ids: range }
        : await firstRunsBy(db, ['caller_id', caller], range);
    if (!next) break;
    const oldest = await next.runs
      .select(['id', sizes.ofRow.as('size')])
      .where(FINISHED)
      .limit(DELETED_AT_ONCE.rows)
      .execute();
    if (oldest.length === 0) {
      from = next.ids.before;
      continue;
    }
    const ids: string[] = [];
    let freed = 0;
    for (const { id, size } of oldest) {
      if (freed >= Math.min(left, DELETED_AT_ONCE.bytes)) break;
      from = id;
      ids.push(id);
      freed += size;
    }
    await db.deleteFrom('runs').where('id', 'in', ids).where(FINISHED).execute();
    left -= freed;
    count += ids.length;
  }
  return count;
}
