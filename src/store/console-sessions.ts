import type { Db } from './backend.ts';
import { tryInsert } from './try-insert.ts';

interface SessionRow {
  hash: string;
  /** The nonce of the one-time link that began it. The column is unique, so a link works once on any replica. */
  link: string | null;
  expires_at: number;
  /** JSON; null after signing out, when the row stays so that its link stays used. */
  identity: string | null;
}

const tables = (db: Db) => db.withTables<{ console_sessions: SessionRow }>();

/** False if its link has been used. Also clears out the sessions that have expired. */
export async function insertSession(db: Db, row: SessionRow): Promise<boolean> {
  await tables(db).deleteFrom('console_sessions').where('expires_at', '<', Date.now()).execute();
  return tryInsert(tables(db).insertInto('console_sessions').values(row));
}

export async function clearSessionIdentity(db: Db, hash: string): Promise<void> {
  await tables(db).updateTable('console_sessions').set({ identity: null }).where('hash', '=', hash).execute();
}

/** JSON, while the session lasts. */
export async function findSessionIdentity(db: Db, hash: string): Promise<string | undefined> {
  const row = await tables(db)
    .selectFrom('console_sessions')
    .select('identity')
    .where('hash', '=', hash)
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  return row?.identity ?? undefined;
}
