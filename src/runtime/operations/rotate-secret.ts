import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Audit } from '../../access/audit.ts';
import { localIdentity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { Keyring } from '../../base/keyring.ts';
import { Sealer } from '../../base/sealer.ts';
import { Signer } from '../../base/signer.ts';
import { CURRENT_MS } from '../../store/backend.ts';
import { deleteOAuthRows } from '../../store/oauth-items.ts';
import { replaceSealed, SEALED_COLUMNS, sealedRows, writeFingerprint } from '../../store/sealed-columns.ts';
import { signStoreIdentity } from '../../store/shared-files.ts';
import { isInUse } from '../../store/sqlite-process-locks.ts';
import { openStorage, type Storage } from '../open-storage.ts';
import { FolderWorkspace } from '../workspace/folder-workspace.ts';
import { fingerprintOf, SECRET_ROTATED } from '../workspace/secret-in-use.ts';
import { adoptNextSecret, generatedSecret, NEXT_SECRET, openStateDir } from '../workspace/state-dir.ts';

export interface Rotation {
  /** How many stored values were encrypted again. */
  resealed: number;
  /** How many open under neither secret, and so were lost before. */
  unreadable: number;
  /** Patchbay made the new secret itself, and has forgotten the old one. */
  generated: boolean;
}

/** Moves everything that is stored to the new secret. It can be run again, so one that was cut short loses nothing. */
export async function rotateSecret(dir: string, processEnv: NodeJS.ProcessEnv = process.env): Promise<Rotation> {
  const env = await new FolderWorkspace(dir, processEnv).env();
  const stateDir = env.PATCHBAY_SECRET || env.PATCHBAY_DATABASE_URL ? undefined : openStateDir(dir);
  if (stateDir) prepareNextSecret(stateDir);
  else if (!env.PATCHBAY_PREVIOUS_SECRET || env.PATCHBAY_PREVIOUS_SECRET === env.PATCHBAY_SECRET) {
    throw new PatchbayError(
      'missing_env',
      'Set PATCHBAY_SECRET to the new secret and PATCHBAY_PREVIOUS_SECRET to the old one, restart every process with both, then rotate.',
    );
  }
  const storage = await openStorage(dir, processEnv);
  try {
    await switchSecret(storage);
    // The other processes hear of it in this time, and seal nothing more under the old secret.
    if (!stateDir) await sleep(2 * CURRENT_MS);
    const counts = await resealAll(storage);
    if (stateDir) adoptNextSecret(stateDir);
    await new Audit(storage.store).record(localIdentity(), 'secret.rotated', 'PATCHBAY_SECRET', counts);
    return { ...counts, generated: !!stateDir };
  } finally {
    await storage.store.close();
  }
}

function prepareNextSecret(stateDir: string): void {
  if (isInUse(join(stateDir, 'processes'))) {
    throw new PatchbayError(
      'conflict',
      'Patchbay is running on this workspace, and would not know the new secret. Stop it, then rotate.',
    );
  }
  generatedSecret(stateDir, NEXT_SECRET);
}

async function switchSecret({ store: { backend, bus }, keyring }: Storage): Promise<void> {
  const [newest] = keyring.secrets;
  const signer = new Signer(new Keyring(newest));
  await backend.exclusively(async (transaction) => {
    await writeFingerprint(transaction, fingerprintOf(newest));
    if (backend.kind === 'postgres') await signStoreIdentity(transaction, (id) => signer.sign('store', id));
    // Whoever has the old secret could read this key, so a new one is made when it is next needed.
    await deleteOAuthRows(transaction, 'kind', 'SigningKey');
  });
  keyring.current = newest;
  await bus.publish(SECRET_ROTATED);
}

async function resealAll({ store: { db, backend }, keyring }: Storage): Promise<Omit<Rotation, 'generated'>> {
  const counts = { resealed: 0, unreadable: 0 };
  const newOnly = new Keyring(keyring.current);
  for (const place of SEALED_COLUMNS.filter(({ only = backend.kind }) => only === backend.kind)) {
    for await (const row of sealedRows(db, place)) {
      const [purpose, sealed = ''] = [place.purpose(row), row[place.column]];
      const sealer = new Sealer(newOnly, purpose);
      if ((await sealer.tryToOpen(sealed)) !== undefined) continue;
      const value = await new Sealer(keyring, purpose).tryToOpen(sealed);
      if (value !== undefined) await replaceSealed(db, place, row, await sealer.seal(value));
      counts[value === undefined ? 'unreadable' : 'resealed']++;
    }
  }
  return counts;
}
