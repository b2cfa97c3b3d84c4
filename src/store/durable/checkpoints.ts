import type { Db } from '../backend.ts';
import { type CheckpointRow, withDurableRuns } from './tables.ts';

const ROWS_PER_STATEMENT = 200;

export function listCheckpoints(db: Db, run: string): Promise<Omit<CheckpointRow, 'run'>[]> {
  return withDurableRuns(db).selectFrom('checkpoints').select(['name', 'value']).where('run', '=', run).execute();
}

/** Saves all of them, or none and gives false if the run now has another owner. */
export function saveCheckpoints(db: Db, run: string, owner: string, rows: CheckpointRow[]): Promise<boolean> {
  return withDurableRuns(db)
    .transaction()
    .execute(async (transaction) => {
      // The update locks the row, so a takeover either sees these checkpoints or makes this fail.
      const lock = transaction.updateTable('durable_runs').set({ owner }).where('id', '=', run);
      if (!(await lock.where('owner', '=', owner).executeTakeFirstOrThrow()).numUpdatedRows) return false;
      for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
        await transaction
          .insertInto('checkpoints')
          .values(rows.slice(start, start + ROWS_PER_STATEMENT))
          .onConflict((conflict) =>
            conflict.columns(['run', 'name']).doUpdateSet(({ ref }) => ({ value: ref('excluded.value') })),
          )
          .execute();
      }
      return true;
    });
}
