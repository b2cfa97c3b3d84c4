import { type CredentialFilter, deleteCredentials } from '../store/personal-credentials.ts';
import type { Store } from '../store/store.ts';
import { Audit } from './audit.ts';
import type { Identity } from './identity.ts';

/** Published with a caller's id when they connect or disconnect anything. A refresh is not announced. */
export const OWN_CREDENTIALS_CHANGED = 'own-credentials-changed';

/** Deletes callers' own credentials, in every process's memory too. Gives how many of them were connected. */
export async function removeCredentials(
  store: Store,
  filter: CredentialFilter,
  by: Identity,
  reason?: string,
): Promise<number> {
  const removed = (await deleteCredentials(store.db, filter)).filter((row) => row.connected_at !== null);
  for (const { caller_id } of removed) await store.bus.publish(OWN_CREDENTIALS_CHANGED, caller_id);
  for (const { caller, server, connection } of removed)
    await new Audit(store).record(by, 'credential.disconnected', `${server}/${connection}`, { caller, reason });
  return removed.length;
}
