import type { FastifyRequest } from 'fastify';
import { ANONYMOUS, hasRole, type Identity, identityStamp } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { RouteRole } from './route.ts';
import { sessionIdentity } from './sessions.ts';

/** Finds who is asking, by the Authorization header or else the session cookie, and refuses a role that is too low. */
export async function admit(runtime: Runtime, request: FastifyRequest, role: RouteRole): Promise<Identity> {
  const { authorization } = request.headers;
  const identity = authorization
    ? await runtime.access.authenticate(authorization)
    : ((await sessionIdentity(runtime, request)) ?? ANONYMOUS);
  if (role !== 'public' && identity.role) refuseStalePage(request, identity);
  if (role !== 'public' && !hasRole(identity, role)) {
    if (identity.role)
      throw new PatchbayError('forbidden', `This needs the ${role} role, and yours is ${identity.role}.`);
    const key = role === 'caller' ? 'a key' : 'an admin key';
    throw new PatchbayError('unauthorized', `Sign in to the console, or send ${key} as "Authorization: Bearer <key>".`);
  }
  if (!authorization) refuseCrossSite(request);
  return identity;
}

/** Tabs share one cookie, so a console page says whom it was opened for. */
function refuseStalePage({ headers }: FastifyRequest, identity: Identity): void {
  const openedFor = headers['x-patchbay-user'];
  if (openedFor === undefined || openedFor === identityStamp(identity)) return;
  throw new PatchbayError('unauthorized', 'This page was opened under another sign-in or role. Reload it.');
}

/** A browser adds the cookie to requests that other pages make, but lets no other origin add a header of its own. */
function refuseCrossSite({ method, headers }: FastifyRequest): void {
  if (method === 'GET') return;
  if (headers['x-patchbay-console'] && (headers['sec-fetch-site'] ?? 'same-origin') === 'same-origin') return;
  throw new PatchbayError(
    'forbidden',
    'Only the console itself can make a change with its sign-in. From elsewhere, send a key.',
  );
}
