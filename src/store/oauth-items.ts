import type { Db } from './backend.ts';
import { tryInsert } from './try-insert.ts';

export interface OAuthRow {
  /** A hash, since the id of a code or a token is the credential itself. */
  id: string;
  kind: string;
  payload: string;
  grant_id: string | null;
  /** The caller that it acts for, or the stranger that it is stored for. */
  lookup: string | null;
  consumed_at: number | null;
  expires_at: number | null;
}

const tables = (db: Db) => db.withTables<{ oauth_items: OAuthRow }>();

const unexpired = (db: Db) =>
  tables(db)
    .selectFrom('oauth_items')
    .selectAll()
    .where((where) => where.or([where('expires_at', 'is', null), where('expires_at', '>', Date.now())]));

export const findOAuthRow = (db: Db, id: string): Promise<OAuthRow | undefined> =>
  unexpired(db).where('id', '=', id).executeTakeFirst();

/** One caller's rows of a kind, the last to expire first. */
export const listOAuthRowsOf = (db: Db, kind: string, callerId: string): Promise<OAuthRow[]> =>
  unexpired(db).where('kind', '=', kind).where('lookup', '=', callerId).orderBy('expires_at', 'desc').execute();

export const listOAuthRowsContaining = (db: Db, kind: string, text: string): Promise<OAuthRow[]> =>
  unexpired(db).where('kind', '=', kind).where('payload', 'like', `%${text}%`).execute();

/** Also clears out whatever has expired. */
export async function upsertOAuthRow(db: Db, { id, kind, ...columns }: Omit<OAuthRow, 'consumed_at'>): Promise<void> {
  await tables(db).deleteFrom('oauth_items').where('expires_at', '<', Date.now()).execute();
  await tables(db)
    .insertInto('oauth_items')
    .values({ id, kind, ...columns })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(columns))
    .execute();
}

/** Does nothing if the id is taken. */
export async function insertOAuthRow(db: Db, row: Pick<OAuthRow, 'id' | 'kind' | 'payload'>): Promise<void> {
  await tryInsert(tables(db).insertInto('oauth_items').values(row));
}

export async function updateOAuthRow(db: Db, id: string, columns: Partial<OAuthRow>): Promise<void> {
  await tables(db).updateTable('oauth_items').set(columns).where('id', '=', id).execute();
}

/** True for just one of any number of requests, on any number of replicas. */
export async function consumeOAuthRow(db: Db, id: string): Promise<boolean> {
  const { numUpdatedRows } = await tables(db)
    .updateTable('oauth_items')
    .set({ consumed_at: Date.now() })
    .where('id', '=', id)
    .where('consumed_at', 'is', null)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export async function deleteOAuthRows(db: Db, by: 'id' | 'kind' | 'grant_id' | 'lookup', value: string): Promise<void> {
  await tables(db).deleteFrom('oauth_items').where(by, '=', value).execute();
}

/** The `lookup` of a row that is stored for someone who has not signed in. */
export const strangerAt = (address: string): string => `stranger ${address}`;

/** Removes the excess from whichever address holds the most, so that a flood pushes out only its own rows. */
export async function trimStrangersRows(db: Db, kind: string, most: number): Promise<void> {
  const theirs = tables(db).selectFrom('oauth_items').where('kind', '=', kind).where('lookup', 'like', strangerAt('%'));
  const shares = await theirs
    .select(({ fn }) => ['lookup', fn.countAll().as('held'), fn.min('expires_at').as('oldest')])
    .groupBy('lookup')
    .orderBy('held', 'desc')
    .orderBy('oldest')
    .execute();
  const excess = shares.reduce((sum, { held }) => sum + Number(held), -most);
  if (excess <= 0) return;
  const oldest = theirs
    .select('id')
    .where('lookup', '=', shares[0]?.lookup ?? '')
    .orderBy('expires_at')
    .limit(excess);
  await tables(db).deleteFrom('oauth_items').where('id', 'in', oldest).execute();
}
