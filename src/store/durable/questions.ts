import type { Db } from '../backend.ts';
import { type QuestionRow, withDurableRuns } from './tables.ts';

const ROWS_PER_STATEMENT = 100;

const select = (db: Db) => withDurableRuns(db).selectFrom('questions');

/** A question that is stored already stays as it is, with its answer. */
export async function insertQuestions(db: Db, rows: QuestionRow[]): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    await withDurableRuns(db)
      .insertInto('questions')
      .values(rows.slice(start, start + ROWS_PER_STATEMENT))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

export function getQuestion(db: Db, run: string, key: string): Promise<QuestionRow | undefined> {
  return select(db).selectAll().where('run', '=', run).where('key', '=', key).executeTakeFirst();
}

export function listQuestions(db: Db, run: string): Promise<Pick<QuestionRow, 'key' | 'status' | 'expires_at'>[]> {
  return select(db).select(['key', 'status', 'expires_at']).where('run', '=', run).execute();
}

/** Those that can still be answered, of one run or of all; oldest first. */
export function listOpenQuestions(db: Db, run?: string): Promise<QuestionRow[]> {
  let query = select(db).selectAll().where('status', '=', 'open');
  if (run !== undefined) query = query.where('run', '=', run);
  return query.where('expires_at', '>', Date.now()).orderBy('asked_at').orderBy('key').execute();
}

/** Those of `keys` that have been answered or closed. */
export function listSettledQuestions(
  db: Db,
  run: string,
  keys: string[],
): Promise<Pick<QuestionRow, 'key' | 'answer' | 'answered_by'>[]> {
  const settled = select(db).where('run', '=', run).where('key', 'in', keys).where('status', '<>', 'open');
  return settled.select(['key', 'answer', 'answered_by']).execute();
}

/** A compare-and-set, so that of two answers only one counts: false if the question is no longer open. */
export async function updateOpenQuestion(
  db: Db,
  run: string,
  key: string,
  changes: Partial<QuestionRow>,
): Promise<boolean> {
  const update = withDurableRuns(db)
    .updateTable('questions')
    .set(changes)
    .where('run', '=', run)
    .where('key', '=', key);
  return (await update.where('status', '=', 'open').executeTakeFirstOrThrow()).numUpdatedRows > 0;
}
