import { setTimeout as sleep } from 'node:timers/promises';
import { PatchbayError } from '../base/errors.ts';
import type { Backend, Db } from './backend.ts';
import { migrations } from './migrations/all.ts';

/** SQLite keeps no queue for its lock, so another process gets it only in such a gap. */
const TURN_MS = 5;

export interface Migration {
  name: string;
  /**
   * For changing many rows. Each call is committed by itself, and gives the `after` for the next unless it was the last.
   * A process that was killed begins again at `''`, so a batch must leave alone what has been done.
   */
  batch?(db: Db, after: string): Promise<string | undefined>;
  /** Runs after the last batch, in the transaction that notes the migration as applied. */
  up?(db: Db, kind: Backend['kind']): Promise<void>;
}

/** Brings the store up to date in transactions, which processes that start together take in turn. */
export async function migrate(backend: Backend): Promise<void> {
  const reached = new Map<string, string>();
  const advance = async (db: Db): Promise<'done' | 'more'> => {
    await backend.prepare?.(db);
    for (const { name, batch, up } of await pendingIn(db)) {
      const after = await batch?.(db, reached.get(name) ?? '');
      if (after !== undefined) {
        reached.set(name, after);
        return 'more';
      }
      await up?.(db, backend.kind);
      await db.insertInto('migrations').values({ name }).execute();
    }
    return 'done';
  };
  while ((await backend.exclusively(advance)) === 'more') await sleep(TURN_MS);
}

async function pendingIn(db: Db): Promise<Migration[]> {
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
  return migrations.filter((migration) => !applied.includes(migration.name));
}
