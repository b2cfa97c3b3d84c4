import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PatchbayError } from '../../base/errors.ts';
import { copyIntoEmptyPostgres } from '../../store/copy-store.ts';
import { openSqliteBackend, sqliteFile } from '../../store/sqlite-backend.ts';
import { isInUse } from '../../store/sqlite-process-locks.ts';
import { Store } from '../../store/store.ts';
import { keptSecret, stateDirOf } from '../workspace/state-dir.ts';

/** Refuses a move that would lose something, before the shared database has been opened and so given its secret. */
export function assertMovable(dir: string, secret: string | undefined, newSecret: boolean): void {
  const stateDir = stateDirOf(dir);
  if (!existsSync(sqliteFile(stateDir))) {
    throw new PatchbayError('not_found', `${dir} has no embedded store to move. "patchbay push" copies its files.`);
  }
  if (isInUse(join(stateDir, 'processes'))) {
    throw new PatchbayError(
      'conflict',
      'Patchbay is running on this workspace, and its next records would be left behind. Stop it, then move.',
    );
  }
  const kept = keptSecret(stateDir);
  if (kept === undefined || kept === secret || newSecret) return;
  throw new PatchbayError(
    'invalid_request',
    `The store's sign-ins and waiting runs are encrypted with the secret in ${join(stateDir, 'secret')}. Set PATCHBAY_SECRET to that, or add --new-secret to give them up.`,
  );
}

/** Copies the embedded store into an empty shared one, whole or not at all. The embedded one stays as it is. */
export async function moveStore(dir: string, shared: Store): Promise<Record<string, number>> {
  const embedded = await Store.open(() => openSqliteBackend(stateDirOf(dir)));
  try {
    return await copyIntoEmptyPostgres(embedded.db, shared.backend);
  } finally {
    await embedded.close();
  }
}
