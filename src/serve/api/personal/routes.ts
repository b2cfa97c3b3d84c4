import { z } from 'zod';
import { removeCredentials } from '../../../access/personal-credentials.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { listConnected, listOwn, pasteToken, slotFor } from '../../../runtime/operations/own-credentials.ts';
import { route } from '../route.ts';
import { linkRoutes } from './link-routes.ts';
import { beginInBrowser, callbackRoute } from './sign-in.ts';

export const personalRoutes = [
  route('GET /api/me/credentials', { role: 'caller', handle: ({ runtime, identity }) => listOwn(runtime, identity) }),

  route('PUT /api/me/credentials/:server/:connection', {
    role: 'caller',
    body: z.strictObject({ token: z.string() }),
    handle: ({ runtime, identity, params, body }) =>
      pasteToken(runtime, identity, slotFor(runtime, identity, params.server, params.connection), body.token),
  }),

  route('POST /api/me/credentials/:server/:connection/oauth', {
    role: 'caller',
    handle(context) {
      const { runtime, identity, params } = context;
      return beginInBrowser(context, slotFor(runtime, identity, params.server, params.connection), '/profile');
    },
  }),

  route('DELETE /api/me/credentials/:server/:connection', {
    role: 'caller',
    async handle({ runtime, identity, params: { server, connection } }) {
      const filter = { caller_id: identity.caller.id, server, connection };
      // Disconnecting twice is no fault, but a misspelt name is.
      if (!(await removeCredentials(runtime.store, filter, identity))) slotFor(runtime, identity, server, connection);
    },
  }),

  route('GET /api/credentials', { role: 'admin', handle: ({ runtime }) => listConnected(runtime) }),

  route('DELETE /api/credentials/:server/:connection/:caller', {
    role: 'admin',
    async handle({ runtime, identity, params: { server, connection, caller } }) {
      if (await removeCredentials(runtime.store, { caller_id: caller, server, connection }, identity)) return;
      throw new PatchbayError('not_found', `${caller} is not connected to ${server}/${connection}.`);
    },
  }),

  ...linkRoutes,
  callbackRoute,
];
