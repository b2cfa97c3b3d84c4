import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { kindOfFile, unpackFiles } from '../../store/backup-file.ts';
import { openSqliteBackend, sqliteFile } from '../../store/sqlite-backend.ts';
import { Store } from '../../store/store.ts';
import { openStateDir } from '../workspace/state-dir.ts';

/** Makes an empty folder into the workspace that a backup holds. If that fails, the folder is left empty. */
export async function restore(file: string, dir: string): Promise<void> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new PatchbayError('not_found', `There is no file ${file}.`);
  if (kindOfFile(file) !== 'backup') {
    throw new PatchbayError('invalid_request', `${file} is not a backup. Name a file that "patchbay backup" wrote.`);
  }
  mkdirSync(dir, { recursive: true });
  const before = readdirSync(dir);
  if (before.some((name) => join(dir, name) !== file)) {
    throw new PatchbayError('conflict', `${dir} is not empty, so nothing was restored. Name a new folder with --dir.`);
  }
  try {
    const stateDir = openStateDir(dir);
    copyFileSync(file, sqliteFile(stateDir));
    chmodSync(sqliteFile(stateDir), 0o600);
    unpackFiles(sqliteFile(stateDir), dir);
    mkdirSync(join(dir, 'servers'), { recursive: true });
    await (await Store.open(() => openSqliteBackend(stateDir))).close();
  } catch (error) {
    for (const name of readdirSync(dir)) if (!before.includes(name)) rmSync(join(dir, name), { recursive: true });
    if (error instanceof PatchbayError && error.code === 'store_unavailable') throw error;
    const remedy = 'Check that the backup is whole, and that the disk has room.';
    throw new PatchbayError('invalid_request', `${file} was not restored: ${messageOf(error)}. ${remedy}`);
  }
}
