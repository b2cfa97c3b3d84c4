import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { ErrorData } from '../base/errors.ts';
import type { Backend, Db } from './backend.ts';
import { removeOldConversations } from './conversation-tables.ts';
import { firstIdAt } from './run-id.ts';
import { NOT_OK } from './run-slices.ts';
import { endOfTick, tickOf } from './run-ticks.ts';

export interface Retention {
  ageMs: number;
  bytes: number;
}

/** Small enough that calls are served between deletions. */
const DELETED_AT_ONCE = { rows: 250, bytes: 8 * 2 ** 20 };
const ROW_OVERHEAD = 300;

const INTERRUPTED: ErrorData = {
  code: 'interrupted',
  message: 'Patchbay stopped during this run. A write that had begun may have happened: check before calling again.',
};

/** Marks the unfinished runs of dead processes as interrupted. Those of living ones are left alone. */
export async function recoverRuns({ db, isAlive }: Backend): Promise<void> {
  const running = db.selectFrom('runs').where('status', '=', 'running').where(NOT_OK);
  for (const { owner } of await running.select('owner').distinct().execute()) {
    if (owner === null || (await isAlive(owner))) continue;
    for (const { id, head } of await running.select(['id', 'head']).where('owner', '=', owner).execute()) {
      await db
        .updateTable('runs')
        .set({ status: 'interrupted', owner: null, head: JSON.stringify({ ...JSON.parse(head), error: INTERRUPTED }) })
        .where('id', '=', id)
        .where('owner', '=', owner)
        .execute();
    }
  }
}

/** Removes finished runs, oldest first, until none is too old and the store is small enough. */
export async function applyRetention(backend: Backend, retention: Retention, stopped: () => boolean): Promise<void> {
  const { db } = backend;
  await removeOldConversations(db, Date.now() - retention.ageMs, stopped);
  await removeOldest(db, Date.now() - retention.ageMs, Infinity, stopped);
  while (!stopped()) {
    const excess = await backend.bytesOver(retention.bytes);
    // What a record frees is only estimated, so half is removed and the store is measured again.
    if (excess === 0 || !(await removeOldest(db, Date.now(), excess / 2, stopped))) return;
  }
}

/** Removes about this many bytes of runs that began before a time. False when there were too few. */
async function removeOldest(db: Db, before: number, bytes: number, stopped: () => boolean): Promise<boolean> {
  const finished = sql<boolean>`status not in ('running', 'waiting')`;
  let [left, after] = [bytes, ''];
  for (; left > 0; await setImmediate()) {
    const oldest = await db
      .selectFrom('runs')
      .select(['id', sql<number>`octet_length(head) + octet_length(body) + ${sql.lit(ROW_OVERHEAD)}`.as('size')])
      .where('id', '>', after)
      .where('id', '<', firstIdAt(before))
      .where(finished)
      .orderBy('id')
      .limit(DELETED_AT_ONCE.rows)
      .execute();
    if (oldest.length === 0 || stopped()) break;
    const first = after;
    let taken = 0;
    for (const { id, size } of oldest) {
      if (taken >= Math.min(left, DELETED_AT_ONCE.bytes)) break;
      taken += size;
      after = id;
    }
    // From the start of its tick: a series committed since the last round must not lose its holder alone.
    await db.deleteFrom('runs').where('id', '>', tickOf(first)).where('id', '<=', after).where(finished).execute();
    left -= taken;
  }
  // What is left of the last tick may have lost the run that it followed.
  const restOfTick = db
    .updateTable('runs')
    .where('id', '>', after)
    .where('id', '<', endOfTick(tickOf(after)));
  if (after) await restOfTick.set({ follows: 0 }).where('follows', '=', 1).execute();
  return left <= 0;
}
