import { type Expression, sql } from 'kysely';
import type { Db } from './backend.ts';

/** Only a PostgreSQL store has it. `content` is a file's text as JSON, or a secret, encrypted. */
export const withSharedFiles = (db: Db) => db.withTables<{ shared_files: { name: string; content: string } }>();

/** The `content` of a server's file, or null. */
export const sharedServerFile = (id: string | Expression<unknown>) =>
  sql<string | null>`(select content from shared_files where name = 'servers/' || ${id} || '.yaml')`;
