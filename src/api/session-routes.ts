import { z } from 'zod';
import { localIdentity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import { route } from './route.ts';
import { endSession, startSession } from './sessions.ts';

export const sessionRoutes = [
  route('GET /api/session', {
    role: 'public',
    handle: ({ identity: { caller, role } }) => ({
      user: role ? { caller, role, name: caller.name ?? caller.email ?? caller.id } : null,
    }),
  }),

  route('POST /api/session', {
    role: 'public',
    body: z.union(
      [z.strictObject({ token: z.string() }), z.strictObject({ key: z.string() })],
      'Send either "key" or "token"',
    ),
    async handle({ runtime, body, reply }) {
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
