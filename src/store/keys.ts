import type { Insertable } from 'kysely';
import type { Db } from './backend.ts';
import type { KeyRow } from './tables.ts';
import { tryInsert } from './try-insert.ts';

// A revoked key keeps its row, and nothing here finds it.

const unrevoked = (db: Db) => db.selectFrom('keys').selectAll().where('revoked_at', 'is', null);

/** Oldest first. */
export const listKeys = (db: Db): Promise<KeyRow[]> => unrevoked(db).orderBy('created_at').execute();

export const findKey = (db: Db, by: 'id' | 'hash', value: string): Promise<KeyRow | undefined> =>
  unrevoked(db).where(by, '=', value).executeTakeFirst();

/** False if its name is taken. */
export function insertKey(db: Db, row: Insertable<KeyRow>): Promise<boolean> {
  return tryInsert(db.insertInto('keys').values(row));
}

/** False if no key has this name. */
export async function revokeKey(db: Db, name: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('keys')
    .set({ revoked_at: Date.now() })
    .where('name', '=', name)
    .where('revoked_at', 'is', null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export async function setKeyLastUsed(db: Db, id: string, time: number): Promise<void> {
  await db.updateTable('keys').set({ last_used_at: time }).where('id', '=', id).execute();
}

/** Does nothing if another process has changed the key's grants since the row was read. */
export async function replaceKeyGrants(db: Db, read: KeyRow, grants: string): Promise<void> {
  await db.updateTable('keys').set({ grants }).where('id', '=', read.id).where('grants', '=', read.grants).execute();
}
