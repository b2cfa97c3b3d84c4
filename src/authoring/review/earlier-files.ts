import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { openStorage } from '../../runtime/open-storage.ts';
import { listKnownServers } from '../../store/server-history.ts';
import { sqliteFile } from '../../store/sqlite-backend.ts';
import type { Snapshot } from './scratch-runtime.ts';

export interface EarlierFiles {
  servers: Map<string, string>;
  /** The text of patchbay.yaml, where it is known. */
  settings?: string;
}

/** The text that each server last went live with. A workspace that has never run has none, and gets no store. */
export async function liveFiles({ dir, env }: Snapshot): Promise<EarlierFiles> {
  const files = new Map<string, string>();
  if (!env.PATCHBAY_DATABASE_URL && !existsSync(sqliteFile(join(dir, '.patchbay')))) return { servers: files };
  const { store, workspace } = await openStorage(dir, env);
  try {
    for (const { id } of await listKnownServers(store.db)) {
      const live = await store.versions.lastGood(id);
      if (live) files.set(id, live.source);
    }
    // Only a shared database has settings apart from the folder's.
    const shared = env.PATCHBAY_DATABASE_URL && files.size > 0;
    return { servers: files, settings: shared ? await workspace.settings() : undefined };
  } finally {
    await store.close();
  }
}

/** The files as a git commit has them, for a fresh clone, which knows nothing of what is live. */
export async function committedFiles(dir: string, commit: string): Promise<EarlierFiles> {
  const git = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)('git', args, { cwd: dir, maxBuffer: 2 ** 28 })).stdout;
  try {
    const listing = await git('ls-tree', '-z', '--end-of-options', commit, 'servers/', 'patchbay.yaml');
    const files = new Map<string, string>();
    for (const [, blob = '', id = ''] of listing.matchAll(/ blob (\w+)\tservers\/([a-z0-9-]+)\.yaml\0/g))
      files.set(id, await git('cat-file', 'blob', blob));
    const [, settings] = / blob (\w+)\tpatchbay\.yaml\0/.exec(listing) ?? [];
    return { servers: files, settings: settings ? await git('cat-file', 'blob', settings) : '' };
  } catch (error) {
    const reason = (Object(error).stderr || messageOf(error)).trim().replace(/^fatal: |\.$/g, '');
    throw new PatchbayError('not_found', `git cannot read "${commit}": ${reason}. Name a branch, tag or commit.`);
  }
}
