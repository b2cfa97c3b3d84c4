import { ANONYMOUS, hasRole, type Identity } from '../../../access/identity.ts';
import type { Caller } from '../../../base/caller.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { maskedPlaces } from './masked-values.ts';

/**
 * Whom an admin's debug run acts as: a key, an account or nobody, with the rights that they have today. `recorded` is a
 * record's caller, which brings the claims of the token that it used.
 */
export async function debugCaller(
  { access }: Runtime,
  admin: Identity,
  id: string,
  recorded?: Caller,
): Promise<Identity> {
  if (!hasRole(admin, 'admin')) throw new PatchbayError('forbidden', 'Only an admin can debug as another caller.');
  if (id === ANONYMOUS.caller.id) return { ...ANONYMOUS, actor: admin.caller };
  const caller = recorded?.id === id ? recorded : undefined;
  const known = await access.identityOf(id);
  if (!known && (!caller || /^(key|user):/.test(id)))
    throw new PatchbayError(
      'not_found',
      `The caller ${caller?.name ?? id} has been revoked or disabled. Choose another.`,
    );
  const role = id.startsWith('local:') ? 'admin' : 'caller';
  const identity = known ?? { caller: caller as Caller, role };
  const claims = caller?.claims ?? identity.caller.claims;
  const chosen = { ...identity, actor: admin.caller, caller: { ...identity.caller, claims } };
  if (maskedPlaces(chosen.caller).length > 0)
    throw new PatchbayError(
      'invalid_request',
      "The record hides part of this caller's details. Choose another caller.",
    );
  // A client's token never has the role of the person who let it in.
  return claims.client_id ? { ...chosen, role: 'caller' } : chosen;
}
