import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { openStateDir, stateDirOf } from '../../src/runtime/workspace/state-dir.ts';
import { migrate } from '../../src/store/migrate.ts';
import { openSqliteBackend, sqliteFile } from '../../src/store/sqlite-backend.ts';

let emptyStore: Buffer | undefined;

/** Gives a workspace with no store a copy of a new one, because the migrations take longer than most tests. */
export async function addEmptyStore(dir) {
  if (!existsSync(dir) || existsSync(stateDirOf(dir))) return;
  const stateDir = openStateDir(dir);
  if (emptyStore) return writeFileSync(sqliteFile(stateDir), emptyStore);
  const backend = await openSqliteBackend(stateDir);
  await migrate(backend);
  await backend.close();
  emptyStore = readFileSync(sqliteFile(stateDir));
}
