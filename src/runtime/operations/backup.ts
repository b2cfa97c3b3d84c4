import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { Keyring } from '../../base/keyring.ts';
import { kindOfFile, type PackedFile, packFiles, snapshot } from '../../store/backup-file.ts';
import { copyIntoSqlite } from '../../store/copy-store.ts';
import { openSqliteBackend, sqliteFile } from '../../store/sqlite-backend.ts';
import { Store } from '../../store/store.ts';
import type { Storage } from '../open-storage.ts';
import { FolderWorkspace } from '../workspace/folder-workspace.ts';
import { SharedFiles } from '../workspace/shared/shared-files.ts';
import { writeFolder } from '../workspace/shared/sync.ts';
import { stateDirOf } from '../workspace/state-dir.ts';

const SCRATCH = '.patchbay-backup-';
const NOT_WALKED = ['.patchbay', '.git', 'node_modules', '.venv'];
const SQLITE_SIDE_FILE = /-(wal|shm|journal)$/;

export interface BackupSummary {
  bytes: number;
  files: number;
  /** Links to folders, and whatever else is not a plain file. */
  leftOut: string[];
}

/** Writes the store, the workspace's files and its secrets to one file, which appears whole or not at all. */
export async function backUp({ store, workspace, keyring }: Storage, file: string): Promise<BackupSummary> {
  if (existsSync(file) && (!statSync(file).isFile() || kindOfFile(file) !== 'backup')) {
    throw new PatchbayError(
      'conflict',
      `${file} exists and is not a backup, so it was not replaced. Name another file.`,
    );
  }
  let scratch: string | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    scratch = mkdtempSync(join(dirname(file), SCRATCH));
    const copy = sqliteFile(scratch);
    const isShared = store.backend.kind === 'postgres';
    const folder = isShared ? join(scratch, 'workspace') : workspace.dir;
    if (isShared) await copyShared(store, keyring, scratch, folder);
    else snapshot(sqliteFile(stateDirOf(folder)), copy);

    const summary: BackupSummary = { bytes: 0, files: 0, leftOut: [] };
    const secretFile = { name: '.patchbay/secret', path: join(scratch, 'secret'), mode: 0o600 };
    writeFileSync(secretFile.path, keyring.current);
    packFiles(copy, [secretFile, ...filesIn(folder, '', scratch, summary)]);
    chmodSync(copy, 0o600);
    renameSync(copy, file);
    return { ...summary, bytes: statSync(file).size };
  } catch (error) {
    if (error instanceof PatchbayError) throw error;
    const cause = `No backup was written: ${messageOf(error)}.`;
    throw new PatchbayError('store_unavailable', `${cause} Check the disk's space and permissions.`);
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}

/** Makes an embedded store and a folder out of one moment of the shared database. */
async function copyShared(shared: Store, keyring: Keyring, stateDir: string, folder: string): Promise<void> {
  mkdirSync(join(folder, 'servers'), { recursive: true });
  const embedded = await Store.open(() => openSqliteBackend(stateDir));
  try {
    await copyIntoSqlite(shared.db, embedded.db, async (db) => {
      await writeFolder(new FolderWorkspace(folder, {}), await new SharedFiles(shared, keyring).read('', db));
    });
  } finally {
    await embedded.close();
  }
}

/** A SQLite database among the files may be in use, so a snapshot of it is packed in its place. */
function* filesIn(root: string, folder: string, scratch: string, summary: BackupSummary): Generator<PackedFile> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const name = folder + entry.name;
    const path = join(root, name);
    if (NOT_WALKED.includes(entry.name) || entry.name.startsWith(SCRATCH)) continue;
    if (SQLITE_SIDE_FILE.test(name) && existsSync(path.replace(SQLITE_SIDE_FILE, ''))) continue;
    const stats = statSync(path, { throwIfNoEntry: false });
    // Other links to folders are not followed, since they may lead anywhere, or in a circle.
    if (entry.isDirectory() || (name === 'servers' && stats?.isDirectory())) {
      yield* filesIn(root, `${name}/`, scratch, summary);
    } else if (!stats?.isFile()) {
      summary.leftOut.push(name);
    } else {
      const kind = kindOfFile(path);
      if (kind === 'backup') continue;
      const packed = kind === 'sqlite' ? join(scratch, `database-${summary.files}`) : path;
      if (kind === 'sqlite') snapshot(path, packed);
      summary.files++;
      yield { name, path: packed, mode: stats.mode };
    }
  }
}
