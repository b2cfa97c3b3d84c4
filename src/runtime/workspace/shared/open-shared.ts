import { randomUUID } from 'node:crypto';
import { PatchbayError } from '../../../base/errors.ts';
import { Signer } from '../../../base/signer.ts';
import type { Backend } from '../../../store/backend.ts';
import { openPostgresBackend } from '../../../store/postgres/postgres-backend.ts';
import { ensureStoreIdentity } from '../../../store/shared-files.ts';
import { Store } from '../../../store/store.ts';
import type { Env } from '../../../workflow/definition/surroundings.ts';
import type { FolderWorkspace } from '../folder-workspace.ts';
import { SharedFiles } from './shared-files.ts';
import { SharedWorkspace } from './shared-workspace.ts';

export interface SharedStorage {
  workspace: SharedWorkspace;
  store: Store;
  secret: string;
  files: SharedFiles;
  /** Tells this database from others, whatever address it is reached by. */
  id: string;
}

/** Opens the database that PATCHBAY_DATABASE_URL names. It writes nothing to the folder. */
export async function openSharedStorage(
  folder: FolderWorkspace,
  { PATCHBAY_DATABASE_URL: url, PATCHBAY_SECRET: secret }: Env,
  processEnv: NodeJS.ProcessEnv,
): Promise<SharedStorage> {
  if (!url) {
    throw new PatchbayError(
      'missing_env',
      'PATCHBAY_DATABASE_URL is not set. Set it to the address of the shared PostgreSQL database, in the environment or in .env.',
    );
  }
  if (!secret) {
    throw new PatchbayError(
      'missing_env',
      'PATCHBAY_SECRET is not set. With PATCHBAY_DATABASE_URL, every replica and command needs the same one. For a new database, make one with "openssl rand -base64 32".',
    );
  }
  let id = '';
  const store = await Store.open(
    () => openPostgresBackend(url),
    async (backend) => {
      id = await identify(backend, new Signer(secret));
    },
  );
  const files = new SharedFiles(store, secret);
  return { workspace: new SharedWorkspace(folder, files, store.bus, processEnv), store, secret, files, id };
}

/** The first process to open a database signs its id. One that cannot verify that signature has another secret. */
async function identify(backend: Backend, signer: Signer): Promise<string> {
  const newId = randomUUID();
  const { id, secret_check } = await ensureStoreIdentity(backend, {
    id: newId,
    secret_check: signer.sign('store', newId),
  });
  if (signer.verify('store', secret_check) === id) return id;
  throw new PatchbayError(
    'unauthorized',
    'PATCHBAY_SECRET differs from the one that this database was set up with. Give every replica and command the same one.',
  );
}
