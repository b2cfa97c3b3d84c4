import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { PatchbayError } from '../../base/errors.ts';
import type { Db } from '../../store/backend.ts';
import { copyTables, tablesOf } from '../../store/copy-tables.ts';
import { openSqliteBackend, sqliteFile } from '../../store/sqlite-backend.ts';
import { isInUse } from '../../store/sqlite-process-locks.ts';
import { Store } from '../../store/store.ts';
import { keptSecret, stateDirOf } from '../workspace/state-dir.ts';

/** Two stores number these each in their own way, so they cannot be merged. */
const SIGNS_OF_USE = ['runs', 'versions', 'keys'] as const;

/** Refuses a move that would lose something, before the shared database has been opened and so given its secret. */
export function assertMovable(dir: string, secret: string | undefined, newSecret: boolean): void {
  const stateDir = stateDirOf(dir);
  if (!existsSync(sqliteFile(stateDir))) {
    throw new PatchbayError('not_found', `${dir} has no embedded store to move. "patchbay push" copies its files.`);
  }
  if (isInUse(join(stateDir, 'processes'))) {
    throw new PatchbayError(
      'conflict',
      'Patchbay is running on this workspace, and its next records would be left behind. Stop it, then move.',
    );
  }
  const kept = keptSecret(stateDir);
  if (kept === undefined || kept === secret || newSecret) return;
  throw new PatchbayError(
    'invalid_request',
    `The store's sign-ins and waiting runs are encrypted with the secret in ${join(stateDir, 'secret')}. Set PATCHBAY_SECRET to that, or add --new-secret to give them up.`,
  );
}

/** Copies the embedded store into an empty shared one, whole or not at all. The embedded one stays as it is. */
export async function moveStore(dir: string, shared: Store): Promise<Record<string, number>> {
  const embedded = await Store.open(() => openSqliteBackend(stateDirOf(dir)));
  try {
    const tables = await tablesOf(embedded.db);
    return await shared.backend.exclusively(async (db) => {
      for (const table of SIGNS_OF_USE) {
        if (!(await db.selectFrom(table).select(sql`1`.as('one')).limit(1).executeTakeFirst())) continue;
        throw new PatchbayError(
          'conflict',
          `The shared database is in use already (it has ${table}), so nothing was moved. Move into a new database, before any replica starts.`,
        );
      }
      const counts = await copyTables(tables, embedded.db, db);
      await continueSequences(db);
      // The planner would otherwise take the tables for empty until the database next looks at them.
      for (const { name } of tables) await sql`analyze ${sql.table(name)}`.execute(db);
      return counts;
    });
  } finally {
    await embedded.close();
  }
}

/** Rows came with their own numbers, so each counter must go on from the highest. */
async function continueSequences(db: Db): Promise<void> {
  const { rows } = await sql<{ table_name: string; column_name: string }>`
    select table_name, column_name from information_schema.columns
    where table_schema = current_schema() and (column_default like 'nextval%' or is_identity = 'YES')`.execute(db);
  for (const { table_name: table, column_name: column } of rows) {
    await sql`
      select setval(pg_get_serial_sequence(${table}, ${column}), max(${sql.ref(column)})) from ${sql.table(table)}
    `.execute(db);
  }
}
