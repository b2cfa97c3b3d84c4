import { Keyring } from '../base/keyring.ts';
import { openSqliteBackend } from '../store/sqlite-backend.ts';
import { Store } from '../store/store.ts';
import { storeError } from '../store/store-error.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import { FolderWorkspace } from './workspace/folder-workspace.ts';
import { followRotation } from './workspace/secret-in-use.ts';
import { generatedKeyring, openStateDir } from './workspace/state-dir.ts';
import type { Workspace } from './workspace/workspace.ts';

export interface Storage {
  workspace: Workspace;
  store: Store;
  /** Signs tokens and encrypts stored credentials. */
  keyring: Keyring;
}

/** Opens a workspace and its store without loading any server, which is all that some commands need. */
export async function openStorage(dir: string, processEnv: NodeJS.ProcessEnv = process.env): Promise<Storage> {
  const workspace = new FolderWorkspace(dir, processEnv);
  const env: Env = await workspace.env();
  if (env.PATCHBAY_DATABASE_URL) {
    const { openSharedStorage } = await import('./workspace/shared/open-shared.ts');
    return openSharedStorage(workspace, env, processEnv);
  }
  try {
    const stateDir = openStateDir(workspace.dir);
    const keyring = env.PATCHBAY_SECRET
      ? new Keyring(env.PATCHBAY_SECRET, env.PATCHBAY_PREVIOUS_SECRET)
      : generatedKeyring(stateDir);
    const store = await Store.open(
      () => openSqliteBackend(stateDir),
      (backend) => followRotation(keyring, backend),
    );
    return { workspace, keyring, store };
  } catch (error) {
    throw storeError(error, 'open its store');
  }
}
