import { setImmediate } from 'node:timers/promises';
import type { Db } from '../backend.ts';
import { type DurableRunRow, withDurableRuns } from './tables.ts';

/** A sweep must delete more than webhooks can add between two, and still end soon. */
const DELETED = { atOnce: 250, batches: 40 };
const STATE_COLUMNS = [
  'id',
  'status',
  'owner',
  'caller_id',
  'task',
  'resumable',
  'round',
  'created_at',
  'updated_at',
  'due_at',
  'stop',
  'progress',
] as const;

/** A durable run's row without its large values. */
export type RunState = Pick<DurableRunRow, (typeof STATE_COLUMNS)[number]>;
export type RunStateChanges = Partial<DurableRunRow>;

const select = (db: Db) => withDurableRuns(db).selectFrom('durable_runs');
const unfinished = (db: Db) => select(db).where('status', '=', 'running');

const updateUnfinished = (db: Db, id: string, changes: RunStateChanges) =>
  withDurableRuns(db)
    .updateTable('durable_runs')
    .set({ ...changes, updated_at: Date.now() })
    .where('id', '=', id)
    .where('status', '=', 'running');

export async function insertRunState(db: Db, row: Omit<DurableRunRow, 'stop' | 'progress' | 'ending'>): Promise<void> {
  await withDurableRuns(db).insertInto('durable_runs').values(row).execute();
}

export function getRunState(db: Db, id: string): Promise<RunState | undefined> {
  return select(db).select(STATE_COLUMNS).where('id', '=', id).executeTakeFirst();
}

export async function getEncryptedValue(db: Db, id: string, column: 'origin' | 'ending'): Promise<string | null> {
  return (await select(db).select(column).where('id', '=', id).executeTakeFirstOrThrow())[column];
}

export function listUnfinishedRuns(db: Db): Promise<Pick<RunState, 'id' | 'stop'>[]> {
  return unfinished(db).select(['id', 'stop']).execute();
}

/** Unfinished runs that have an owner, or need one. */
export function listDueRuns(db: Db): Promise<RunState[]> {
  return unfinished(db).select(STATE_COLUMNS).where('due_at', '<=', Date.now()).execute();
}

export async function hasUnfinishedRuns(db: Db): Promise<boolean> {
  return !!(await unfinished(db).select('id').limit(1).executeTakeFirst());
}

/** Counts ended runs too, which are due for deletion. */
export async function hasDueRuns(db: Db): Promise<boolean> {
  return !!(await select(db).select('id').where('due_at', '<=', Date.now()).limit(1).executeTakeFirst());
}

/** A compare-and-set: false if the run has ended or has another owner. */
export async function updateIfOwnedBy(
  db: Db,
  id: string,
  owner: string | null,
  changes: RunStateChanges,
): Promise<boolean> {
  const update = updateUnfinished(db, id, changes).where('owner', owner === null ? 'is' : '=', owner);
  return (await update.executeTakeFirstOrThrow()).numUpdatedRows > 0;
}

export async function makeDue(db: Db, id: string, stop?: string): Promise<void> {
  await updateUnfinished(db, id, { due_at: 0, stop }).execute();
}

/** False if the run is past that round already. */
export async function advanceRound(db: Db, id: string, round: number): Promise<boolean> {
  const update = withDurableRuns(db)
    .updateTable('durable_runs')
    .set({ round: round + 1 });
  const { numUpdatedRows } = await update.where('id', '=', id).where('round', '=', round).executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export async function deleteCheckpointsAndQuestions(db: Db, ids: string[]): Promise<void> {
  for (const table of ['checkpoints', 'questions'] as const)
    await withDurableRuns(db).deleteFrom(table).where('run', 'in', ids).execute();
}

/** Deletes the ended runs whose results are no longer kept. */
export async function deleteExpiredRuns(db: Db): Promise<void> {
  const expired = select(db).where('due_at', '<=', Date.now()).where('status', '<>', 'running');
  for (let batch = 0; batch < DELETED.batches; batch++) {
    const ids = (await expired.select('id').limit(DELETED.atOnce).execute()).map(({ id }) => id);
    if (ids.length === 0) return;
    await deleteCheckpointsAndQuestions(db, ids);
    await withDurableRuns(db).deleteFrom('durable_runs').where('id', 'in', ids).execute();
    await setImmediate();
  }
}
