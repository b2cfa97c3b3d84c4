import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { RESTART_TOPIC, serviceOf } from '../../../services/hosted-service.ts';
import { baseUrlOf } from '../base-url.ts';
import { route } from '../route.ts';

function find(runtime: Runtime, id: string) {
  const server = runtime.catalog.servers.get(id);
  const [service, settings] = [serviceOf(server), server?.definition?.service];
  if (service && settings) return { service, settings };
  throw new PatchbayError('not_found', `"${id}" is not a hosted service, or is disabled.`);
}

async function authorizerOf(runtime: Runtime, id: string) {
  const settings = find(runtime, id).settings.resolve();
  if (!settings.url) throw new PatchbayError('invalid_request', `"${id}" has no "url", so there is no sign-in.`);
  if (settings.personal)
    throw new PatchbayError('invalid_request', `Each caller signs in to "${id}" for themselves, under My account.`);
  const { Authorizer } = await import('../../../services/oauth/authorizer.ts');
  return new Authorizer(id, settings, runtime);
}

export const serviceRoutes = [
  route('GET /api/services/:id', {
    role: 'viewer',
    async handle({ runtime, params: { id } }) {
      const { service } = find(runtime, id);
      const { connection } = service;
      // A service whose settings cannot be read says why in its health.
      const authorizer = await authorizerOf(runtime, id).catch(() => undefined);
      return {
        health: service.health(),
        history: service.state.history,
        connection: connection && {
          transport: connection.transport.kind,
          protocolVersion: connection.client.getNegotiatedProtocolVersion(),
          serverInfo: connection.client.getServerVersion(),
          pid: connection.transport.pid ?? undefined,
        },
        signIn: (await authorizer?.state()) ?? 'none',
      };
    },
  }),

  route('GET /api/services/:id/logs', {
    role: 'viewer',
    query: z.object({ after: z.coerce.number().int().nonnegative().default(0) }),
    handle({ runtime, params, query }) {
      const { log } = find(runtime, params.id).service.state;
      // A new version of the service numbers its lines afresh.
      return log.after(query.after > log.count ? 0 : query.after);
    },
  }),

  route('POST /api/services/:id/restart', {
    role: 'editor',
    async handle({ runtime, identity, params: { id } }) {
      find(runtime, id);
      await runtime.store.bus.publish(RESTART_TOPIC, id);
      await runtime.access.audit.record(identity, 'service.restarted', id);
    },
  }),

  route('POST /api/services/:id/oauth', {
    role: 'admin',
    async handle(context) {
      const { id } = context.params;
      const authorizer = await authorizerOf(context.runtime, id);
      const url = await authorizer.beginSignIn(`${baseUrlOf(context)}/api/services/${id}/oauth/callback`);
      await context.runtime.access.audit.record(context.identity, 'service.connecting', id);
      return { url };
    },
  }),

  route('DELETE /api/services/:id/oauth', {
    role: 'admin',
    async handle({ runtime, identity, params: { id } }) {
      await (await authorizerOf(runtime, id)).signOut();
      await runtime.access.audit.record(identity, 'service.disconnected', id);
      await runtime.store.bus.publish(RESTART_TOPIC, id);
    },
  }),

  // The browser comes here from another site, without the console's cookie. `state` is the proof.
  route('GET /api/services/:id/oauth/callback', {
    role: 'public',
    query: z.object({ state: z.string(), code: z.string().optional(), iss: z.string().optional() }),
    async handle({ runtime, params: { id }, query, reply }) {
      const authorizer = await authorizerOf(runtime, id).catch(() => {
        throw new PatchbayError('expired', 'No such sign-in has been begun.');
      });
      await authorizer.finishSignIn(query);
      await runtime.store.bus.publish(RESTART_TOPIC, id);
      await reply.redirect(`/services/${id}`, 303);
    },
  }),
];
