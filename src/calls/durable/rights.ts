import { hasRole, type Identity } from '../../access/identity.ts';
import { mayReach, mayUse } from '../../access/rights.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Origin } from './tables.ts';

const REFUSED = 'The run did not go on, because ';
const refusal = (cause: string) => new PatchbayError('forbidden', `${REFUSED}${cause}.`);
export const credentialEnded = (): PatchbayError => refusal("its caller's credential no longer works");

/** The error that ends a run which was asked to stop for this reason. */
export const stoppedFor = (reason: string): PatchbayError =>
  new PatchbayError(reason.startsWith(REFUSED) ? 'forbidden' : 'cancelled', reason);

/** The caller as it stands today, or the reason why its run may not go on. Today's rules count, not those it began under. */
export async function identityToGoOn(
  { access, catalog, store }: Runtime,
  origin: Origin,
): Promise<Identity | PatchbayError> {
  const identity = await access.asItStands(origin.identity);
  if (!identity) return credentialEnded();
  if (origin.draft !== undefined) return identity;
  const server = catalog.servers.get(origin.server);
  if (!server || server.settings.disabled) return refusal(`the server "${origin.server}" was removed or disabled`);
  const began =
    server.version === origin.version ? undefined : await store.versions.get(server.id, origin.version ?? 0);
  if (began?.removed && began.source !== server.definition?.source)
    return refusal(`its server was deleted, and "${server.id}" is now another one`);
  const entry = catalog.composition.find(`${origin.server}/${origin.tool}`);
  const gone = { name: origin.tool, key: origin.tool };
  const allowed = origin.isTool
    ? (entry?.usableBy(identity) ?? mayUse(identity, server, gone))
    : mayReach(identity, server);
  return allowed ? identity : refusal(`its caller may no longer use ${origin.server}/${origin.tool}`);
}

/** Run ids are not secret and anonymous callers share one id, so those must show the run's handle instead. */
export function assertMayActOn(callerId: string, identity: Identity, action: string): void {
  if (hasRole(identity, 'admin') || (identity.role && identity.caller.id === callerId)) return;
  throw new PatchbayError('forbidden', `Only a run's own caller or an admin can ${action} it.`);
}
