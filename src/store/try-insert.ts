import type { InsertQueryBuilder, InsertResult } from 'kysely';

/** Runs an insert. False, with nothing written, if a unique column already has the row's value. */
export async function tryInsert<Tables, Table extends keyof Tables>(
  insert: InsertQueryBuilder<Tables, Table, InsertResult>,
): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await insert
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  return !!numInsertedOrUpdatedRows;
}
