import { sql } from 'kysely';
import { PatchbayError } from '../base/errors.ts';
import type { Backend, Db } from './backend.ts';
import { copyTables, tablesOf } from './copy-tables.ts';

/** Two stores number these each in their own way, so they cannot be merged. */
const SIGNS_OF_USE = ['runs', 'versions', 'keys'] as const;

/** Copies one moment of a PostgreSQL store. `readMore` is given the same transaction, so it sees that moment too. */
export async function copyIntoSqlite(
  postgres: Db,
  sqlite: Db,
  readMore: (snapshot: Db) => Promise<void>,
): Promise<void> {
  const tables = await tablesOf(sqlite);
  const transaction = postgres.transaction().setIsolationLevel('repeatable read');
  await transaction.execute(async (snapshot) => {
    await copyTables(tables, snapshot, sqlite);
    await readMore(snapshot);
  });
}

/** Copies all of an embedded store or none of it. Gives the count of rows for each table. */
export async function copyIntoEmptyPostgres(sqlite: Db, postgres: Backend): Promise<Record<string, number>> {
  const tables = await tablesOf(sqlite);
  return postgres.exclusively(async (db) => {
    for (const table of SIGNS_OF_USE) {
      if (!(await db.selectFrom(table).select(sql`1`.as('one')).limit(1).executeTakeFirst())) continue;
      throw new PatchbayError(
        'conflict',
        `The shared database is in use already (it has ${table}), so nothing was moved. Move into a new database, before any replica starts.`,
      );
    }
    const counts = await copyTables(tables, sqlite, db);
    await continueSequences(db);
    // The planner would otherwise take the tables for empty until the database next looks at them.
    for (const { name } of tables) await sql`analyze ${sql.table(name)}`.execute(db);
    return counts;
  });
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
