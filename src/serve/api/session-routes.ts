import { z } from 'zod';
import { localIdentity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { checkPassword } from './access/attempts.ts';
import { route } from './route.ts';
import { endSession, startSession } from './sessions.ts';

const takesPasswords = ({ settings }: Runtime): boolean => settings.signIn?.passwords ?? true;

export const sessionRoutes = [
  route('GET /api/session', {
    role: 'public',
    handle: ({ identity: { caller, role } }) => ({
      user: role ? { caller, role, name: caller.name ?? caller.email ?? caller.id } : null,
    }),
  }),

  route('GET /api/session/ways', {
    role: 'public',
    async handle({ runtime }) {
      const oidc = runtime.settings.signIn?.oidc;
      return {
        password: takesPasswords(runtime) && (await runtime.access.accounts.anyExist()),
        provider: oidc ? (oidc.name ?? new URL(oidc.issuer).host) : null,
      };
    },
  }),

  route('POST /api/session', {
    role: 'public',
    body: z.union(
      [
        z.strictObject({ token: z.string() }),
        z.strictObject({ key: z.string() }),
        z.strictObject({ email: z.string().max(254), password: z.string().max(1000) }),
      ],
      'Send "key", "token", or "email" and "password"',
    ),
    async handle({ runtime, body, request, reply }) {
      if ('password' in body) {
        if (!takesPasswords(runtime))
          throw new PatchbayError('forbidden', 'Passwords are turned off here. Sign in through the provider.');
        const identity = await checkPassword(runtime, request, body.email, body.password);
        if (identity) return startSession(runtime, reply, identity);
        throw new PatchbayError('unauthorized', 'The email address or the password is wrong.');
      }
      if ('key' in body) {
        const identity = await runtime.access.authenticate(`Bearer ${body.key}`);
        if (identity.role === 'admin') return startSession(runtime, reply, identity);
        throw new PatchbayError('forbidden', 'This key can call tools, but it is not an admin key.');
      }
      const link = runtime.signer.verify<{ nonce: string; expires: number }>('console-link', body.token);
      if (link && link.expires > Date.now()) return startSession(runtime, reply, localIdentity(), link.nonce);
      throw new PatchbayError(
        'unauthorized',
        'This link has expired or is incomplete. Start "patchbay serve" again for a new one, or use an admin key.',
      );
    },
  }),

  route('DELETE /api/session', { role: 'public', handle: ({ runtime, reply }) => endSession(runtime, reply) }),
];
