import { setImmediate } from 'node:timers/promises';
import type { ErrorData } from '../base/errors.ts';
import type { Backend } from './backend.ts';
import { removeOldConversations } from './conversation-tables.ts';
import { firstIdAt } from './run-id.ts';
import { NOT_OK } from './runs.ts';

export interface Retention {
  ageMs: number;
  bytes: number;
}

/** Small enough that calls are served between deletions. */
const DELETED_AT_ONCE = 250;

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
  const removeOldest = async (before: number, count: number): Promise<boolean> => {
    const oldest = db
      .selectFrom('runs')
      .select('id')
      .where('id', '<', firstIdAt(before))
      .where('status', 'not in', ['running', 'waiting'])
      .orderBy('id')
      .limit(count);
    const { numDeletedRows } = await db.deleteFrom('runs').where('id', 'in', oldest).executeTakeFirstOrThrow();
    await setImmediate();
    return numDeletedRows > 0 && !stopped();
  };
  while (await removeOldest(Date.now() - retention.ageMs, DELETED_AT_ONCE));
  // Starting with one keeps a few very large records from taking many others with them.
  for (let count = 1; (await backend.usedBytes()) > retention.bytes; count = Math.min(count + 1, DELETED_AT_ONCE)) {
    if (!(await removeOldest(Date.now(), count))) return;
  }
}
