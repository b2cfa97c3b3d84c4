import { hash, randomBytes } from 'node:crypto';
import type {} from '@fastify/cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { clientAddress } from './access/attempts.ts';

const LIFETIME_MS = 14 * 86_400_000;

interface SessionRow {
  hash: string;
  /** The nonce of the one-time link that began it. The column is unique, so a link works once on any replica. */
  link: string | null;
  expires_at: number;
  /** JSON; null after signing out, when the row stays so that its link stays used. */
  identity: string | null;
}

const database = ({ store }: Runtime) => store.db.withTables<{ console_sessions: SessionRow }>();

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
  const db = database(runtime);
  await db.deleteFrom('console_sessions').where('expires_at', '<', Date.now()).execute();
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('console_sessions')
    .values({
      hash: hash('sha256', token),
      link: link ?? null,
      expires_at: Date.now() + LIFETIME_MS,
      identity: JSON.stringify(identity),
    })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  if (!numInsertedOrUpdatedRows) {
    throw new PatchbayError(
      'unauthorized',
      'This link has been used. Start "patchbay serve" again for a new one, or use an admin key.',
    );
  }
  reply.setCookie(cookieName(runtime), token, cookieOptions(runtime, reply.request, LIFETIME_MS));
  await runtime.access.audit.record(identity, 'session.started', clientAddress(runtime, reply.request));
}

export async function endSession(runtime: Runtime, reply: FastifyReply): Promise<void> {
  const digest = sessionHash(runtime, reply.request) ?? '';
  await database(runtime).updateTable('console_sessions').set({ identity: null }).where('hash', '=', digest).execute();
  reply.clearCookie(cookieName(runtime), { path: '/' });
}

/** Who this browser is signed in as, if anyone. */
export async function sessionIdentity(runtime: Runtime, request: FastifyRequest): Promise<Identity | undefined> {
  const digest = sessionHash(runtime, request);
  if (!digest) return undefined;
  const row = await database(runtime)
    .selectFrom('console_sessions')
    .select('identity')
    .where('hash', '=', digest)
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  return row?.identity ? runtime.access.asItStands(JSON.parse(row.identity)) : undefined;
}
