import { PatchbayError } from '../base/errors.ts';
import type { Backend, Db } from './backend.ts';
import { migrations } from './migrations/all.ts';

export interface Migration {
  name: string;
  up(db: Db, kind: Backend['kind']): Promise<void>;
}

/** Brings the store up to date in one transaction, which processes that start together take in turn. */
export function migrate(backend: Backend): Promise<void> {
  return backend.exclusively(async (db) => {
    await backend.prepare?.(db);
    await db.schema
      .createTable('migrations')
      .ifNotExists()
      .addColumn('name', 'text', (column) => column.primaryKey())
      .execute();
    const applied = (await db.selectFrom('migrations').select('name').execute()).map(({ name }) => name);
    const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
    if (unknown) {
      const cause = `The store was written by a newer release of Patchbay (it has the migration "${unknown}").`;
      throw new PatchbayError('store_unavailable', `${cause} It was left as it is. Upgrade patchbay-mcp to open it.`);
    }
    for (const { name, up } of migrations.filter((migration) => !applied.includes(migration.name))) {
      await up(db, backend.kind);
      await db.insertInto('migrations').values({ name }).execute();
    }
  });
}
