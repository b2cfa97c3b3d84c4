import type { Insertable } from 'kysely';
import type { Db } from './backend.ts';
import { tryInsert } from './try-insert.ts';

export interface AccountRow {
  id: string;
  email: string;
  name: string | null;
  role: string;
  group_names: string;
  password: string | null;
  /** JSON: who set the password, if not its owner. */
  issuers: string | null;
  subject: string | null;
  disabled: number;
  /** When the password was last changed or the account disabled. */
  valid_from: number;
  created_at: number;
  signed_in_at: number | null;
}

const tables = (db: Db) => db.withTables<{ accounts: AccountRow }>();
const all = (db: Db) => tables(db).selectFrom('accounts').selectAll();

export const listAccounts = (db: Db): Promise<AccountRow[]> => all(db).orderBy('email').execute();

export const hasAccounts = async (db: Db): Promise<boolean> => !!(await all(db).limit(1).executeTakeFirst());

export const findAccount = (db: Db, by: 'id' | 'email' | 'subject', value: string): Promise<AccountRow | undefined> =>
  all(db).where(by, '=', value).executeTakeFirst();

/** False if its email address is taken. */
export function insertAccount(db: Db, row: Insertable<AccountRow>): Promise<boolean> {
  return tryInsert(tables(db).insertInto('accounts').values(row));
}

export async function updateAccount(db: Db, id: string, columns: Partial<AccountRow>): Promise<void> {
  await tables(db).updateTable('accounts').set(columns).where('id', '=', id).execute();
}

export async function deleteAccount(db: Db, id: string): Promise<void> {
  await tables(db).deleteFrom('accounts').where('id', '=', id).execute();
}
