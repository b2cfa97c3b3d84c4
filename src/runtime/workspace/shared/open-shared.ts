import { randomUUID } from 'node:crypto';
import { PatchbayError } from '../../../base/errors.ts';
import { Keyring } from '../../../base/keyring.ts';
import { envFileName } from '../../../base/paths.ts';
import { Signer } from '../../../base/signer.ts';
import type { Backend } from '../../../store/backend.ts';
import { openPostgresBackend } from '../../../store/postgres/postgres-backend.ts';
import { ensureStoreIdentity } from '../../../store/shared-files.ts';
import { Store } from '../../../store/store.ts';
import type { Env } from '../../../workflow/definition/surroundings.ts';
import type { FolderWorkspace } from '../folder-workspace.ts';
import { followRotation } from '../secret-in-use.ts';
import { SharedFiles } from './shared-files.ts';
import { SharedWorkspace } from './shared-workspace.ts';

export interface SharedStorage {
  workspace: SharedWorkspace;
  store: Store;
  keyring: Keyring;
  files: SharedFiles;
  /** Tells this database from others, whatever address it is reached by. */
  id: string;
}

/** Opens the database that PATCHBAY_DATABASE_URL names. It writes nothing to the folder. */
export async function openSharedStorage(
  folder: FolderWorkspace,
  { PATCHBAY_DATABASE_URL: url, PATCHBAY_SECRET: secret, PATCHBAY_PREVIOUS_SECRET: previous }: Env,
  processEnv: NodeJS.ProcessEnv,
): Promise<SharedStorage> {
  if (!url) {
    throw new PatchbayError(
      'missing_env',
      `PATCHBAY_DATABASE_URL is not set. Set it to the address of the shared PostgreSQL database, in the environment or in ${envFileName()}.`,
    );
  }
  if (!secret) {
    throw new PatchbayError(
      'missing_env',
      'PATCHBAY_SECRET is not set. With PATCHBAY_DATABASE_URL, every replica and command needs the same one. For a new database, make one with "openssl rand -base64 32".',
    );
  }
  const keyring = new Keyring(secret, previous);
  let id = '';
  const store = await Store.open(
    () => openPostgresBackend(url),
    async (backend) => {
      await followRotation(keyring, backend);
      id = await identify(backend, keyring);
    },
  );
  const files = new SharedFiles(store, keyring);
  return { workspace: new SharedWorkspace(folder, files, store.bus, processEnv), store, keyring, files, id };
}

/** The first process to open a database signs its id. One that cannot verify that signature has another secret. */
async function identify(backend: Backend, keyring: Keyring): Promise<string> {
  const signer = new Signer(keyring);
  const newId = randomUUID();
  const { id, secret_check } = await ensureStoreIdentity(backend, {
    id: newId,
    secret_check: signer.sign('store', newId),
  });
  const inUse = keyring.secrets.find((one) => new Signer(new Keyring(one)).verify('store', secret_check) === id);
  if (inUse) {
    keyring.current = inUse;
    return id;
  }
  throw new PatchbayError(
    'unauthorized',
    'PATCHBAY_SECRET differs from the one that this database was set up with. Give every replica and command the same one. To replace it, give the old one as PATCHBAY_PREVIOUS_SECRET.',
  );
}
