import { PatchbayError } from '../base/errors.ts';
import type { ServerDefinition } from '../definition/load-server.ts';
import { hasRole, type Identity } from './identity.ts';

/** Asked before a file is saved, removed (`next` is then undefined) or run as a draft. */
export function assertMayPublish(
  identity: Identity,
  _next: ServerDefinition | undefined,
  _live: ServerDefinition | undefined,
): void {
  if (!hasRole(identity, 'admin')) throw new PatchbayError('forbidden', 'Only an admin can change a server.');
}
