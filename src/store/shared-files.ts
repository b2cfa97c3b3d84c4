import { type Expression, sql } from 'kysely';
import type { Backend, Db } from './backend.ts';

// Only a PostgreSQL store has these tables.

interface SharedFileRow {
  name: string;
  /** A file's text as JSON, or a secret, encrypted. */
  content: string;
}

export interface StoreIdentity {
  id: string;
  /** The id, signed with the secret that the database was set up with. */
  secret_check: string;
}

const withSharedTables = (db: Db) => db.withTables<{ shared_files: SharedFileRow; shared_identity: StoreIdentity }>();

/** The `content` of a server's file, or null. */
export const sharedServerFile = (id: string | Expression<unknown>) =>
  sql<string | null>`(select content from shared_files where name = 'servers/' || ${id} || '.yaml')`;

/** Those whose names start with `prefix`, in order. */
export function listSharedFiles(db: Db, prefix: string): Promise<SharedFileRow[]> {
  const files = withSharedTables(db).selectFrom('shared_files').selectAll();
  return files.where('name', 'like', `${prefix}%`).orderBy('name').execute();
}

/** `null` removes the file. */
export async function replaceSharedFile(transaction: Db, name: string, content: string | null): Promise<void> {
  const db = withSharedTables(transaction);
  await db.deleteFrom('shared_files').where('name', '=', name).execute();
  if (content !== null) await db.insertInto('shared_files').values({ name, content }).execute();
}

/** The database's identity, which becomes `proposed` if it has none yet. */
export function ensureStoreIdentity(backend: Backend, proposed: StoreIdentity): Promise<StoreIdentity> {
  return backend.exclusively(async (transaction) => {
    const db = withSharedTables(transaction);
    const known = await db.selectFrom('shared_identity').selectAll().executeTakeFirst();
    if (!known) await db.insertInto('shared_identity').values(proposed).execute();
    return known ?? proposed;
  });
}

export async function signStoreIdentity(transaction: Db, sign: (id: string) => string): Promise<void> {
  const db = withSharedTables(transaction);
  const { id } = await db.selectFrom('shared_identity').select('id').executeTakeFirstOrThrow();
  await db
    .updateTable('shared_identity')
    .set({ secret_check: sign(id) })
    .execute();
}
