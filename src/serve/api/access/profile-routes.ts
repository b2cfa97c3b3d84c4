import { z } from 'zod';
import { OAuthItems } from '../../../access/oauth/items.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { route } from '../route.ts';
import { startSession } from '../sessions.ts';
import { checkPassword } from './attempts.ts';

/** What anyone who is signed in may see and change about themselves. */
export const profileRoutes = [
  route('GET /api/profile', {
    role: 'caller',
    async handle({ runtime: { access, store, baseUrl }, identity: { caller } }) {
      const account = (await access.accounts.list()).find(({ id }) => caller.id === `user:${id}`);
      return {
        hasPassword: account?.hasPassword ?? false,
        address: `${baseUrl}/mcp`,
        clients: await new OAuthItems(store).clientsOf(caller.id),
      };
    },
  }),

  route('PUT /api/profile/password', {
    role: 'caller',
    body: z.strictObject({ current: z.string().max(1000), password: z.string() }),
    async handle({ runtime, identity, body, request, reply }) {
      const { id, email = '' } = identity.caller;
      const proven = id.startsWith('user:') && (await checkPassword(runtime, request, email, body.current));
      if (!proven) throw new PatchbayError('invalid_request', 'The current password is wrong.');
      await runtime.access.accounts.update(email, { password: body.password }, identity);
      // The change has ended every session of the account, this one too.
      const renewed = await runtime.access.identityOf(id);
      if (renewed) await startSession(runtime, reply, renewed);
    },
  }),

  route('DELETE /api/profile/clients/:id', {
    role: 'caller',
    async handle({ runtime, identity, params }) {
      const items = new OAuthItems(runtime.store);
      const client = (await items.clientsOf(identity.caller.id)).find(({ id }) => id === params.id);
      if (!client) throw new PatchbayError('not_found', 'No such client is connected to your account.');
      await items.removeGrant(client.id);
      await runtime.access.audit.record(identity, 'client.disconnected', client.name);
    },
  }),
];
