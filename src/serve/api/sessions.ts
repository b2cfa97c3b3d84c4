import { hash, randomBytes } from 'node:crypto';
import type {} from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { clearSessionIdentity, findSessionIdentity, insertSession } from '../../store/console-sessions.ts';
import { clientAddress } from './access/attempts.ts';

const LIFETIME_MS = 14 * 86_400_000;

/** Browsers share cookies among the ports of a host, so each workspace names its own. */
export const cookieName = ({ signer }: Runtime): string => `patchbay_${signer.sign('cookie-name', 0).slice(-8)}`;

export function cookieOptions({ baseUrl }: Runtime, { headers }: FastifyRequest, lifeMs: number) {
  const secure = (headers.origin ?? baseUrl).startsWith('https:');
  return { path: '/', httpOnly: true, sameSite: 'lax', secure, maxAge: lifeMs / 1000 } as const;
}

const sessionHash = (runtime: Runtime, request: FastifyRequest): string | undefined => {
  const token = request.cookies[cookieName(runtime)];
  return token && hash('sha256', token);
};

/** Signs this browser in. The cookie is a random token, and only its hash is stored. */
export async function startSession(
  runtime: Runtime,
  reply: FastifyReply,
  identity: Identity,
  link?: string,
): Promise<void> {
  const token = randomBytes(32).toString('base64url');
  const isNew = await insertSession(runtime.store.db, {
    hash: hash('sha256', token),
    link: link ?? null,
    expires_at: Date.now() + LIFETIME_MS,
    identity: JSON.stringify(identity),
  });
  if (!isNew) {
    throw new PatchbayError(
      'unauthorized',
      'This link has been used. Start "patchbay serve" again for a new one, or use an admin key.',
    );
  }
  reply.setCookie(cookieName(runtime), token, cookieOptions(runtime, reply.request, LIFETIME_MS));
  await runtime.access.audit.record(identity, 'session.started', clientAddress(runtime, reply.request));
}

export async function endSession(runtime: Runtime, reply: FastifyReply): Promise<void> {
  await clearSessionIdentity(runtime.store.db, sessionHash(runtime, reply.request) ?? '');
  reply.clearCookie(cookieName(runtime), { path: '/' });
}

/** Who this browser is signed in as, if anyone. */
export async function sessionIdentity(runtime: Runtime, request: FastifyRequest): Promise<Identity | undefined> {
  const digest = sessionHash(runtime, request);
  const stored = digest && (await findSessionIdentity(runtime.store.db, digest));
  return stored ? runtime.access.currentIdentity(JSON.parse(stored)) : undefined;
}
