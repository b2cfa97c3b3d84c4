import { z } from 'zod';
import { OWN_SCOPE, pathOfResource } from '../../../access/addresses.ts';
import { OAuthItems } from '../../../access/oauth/items.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { type RouteContext, route } from '../route.ts';
import { authorizationServer } from './authorization-server.ts';

/** The request for access that this browser began. Its cookie is sent only under /api/consent/<uid>. */
async function pendingRequest({ runtime, request, reply, params }: RouteContext<'uid'>) {
  const provider = await authorizationServer(runtime, request);
  const interaction = await provider.interactionDetails(request.raw, reply.raw).catch((error) => {
    if (error.name !== 'SessionNotFound') throw error;
  });
  const client = interaction?.uid === params.uid && (await provider.Client.find(String(interaction.params.client_id)));
  if (!interaction || !client)
    throw new PatchbayError(
      'expired',
      'This request has expired, or began in another browser. Start again from the client.',
    );
  const redirect = new URL(String(interaction.params.redirect_uri));
  return {
    provider,
    interaction,
    clientId: client.clientId,
    name: client.clientName?.slice(0, 100) || redirect.host,
    returnsTo: /^https?:$/.test(redirect.protocol) ? redirect.host : `${redirect.protocol}//${redirect.host}`,
    resources: [interaction.params.resource].flat().map(String),
  };
}

/** The step of the built-in authorization server where a person lets a client act for them. */
export const consentRoutes = [
  route('GET /api/consent/:uid', {
    role: 'public',
    async handle({ runtime, params, reply }) {
      await reply.redirect(`${runtime.baseUrl}/consent/${encodeURIComponent(params.uid)}`);
    },
  }),

  route('GET /api/consent/:uid/request', {
    role: 'caller',
    async handle(context) {
      const { runtime, identity } = context;
      const { clientId, name, returnsTo, resources } = await pendingRequest(context);
      const addresses = resources.map((url) => {
        const id = pathOfResource(runtime, url)?.split('/').at(-2) || undefined;
        const endpoint = runtime.catalog.endpoint(id);
        const isForAdmins = endpoint?.server?.access === 'admin';
        const client = isForAdmins ? identity : ({ ...identity, role: 'caller' } as const);
        const reachable = endpoint?.reachableBy(client) ?? false;
        const server = id && (reachable ? endpoint?.server?.name : id);
        return { url, server, reachable, isForAdmins: isForAdmins && reachable };
      });
      // A name is the client's own claim; only one that publishes its metadata has a host to vouch for it.
      return { name, publisher: URL.parse(clientId)?.host, returnsTo, addresses };
    },
  }),

  route('POST /api/consent/:uid/answer', {
    role: 'caller',
    body: z.strictObject({ allow: z.boolean() }),
    async handle(context) {
      const { runtime, identity, body, request, reply } = context;
      if (request.headers.authorization)
        throw new PatchbayError('forbidden', 'A client is let in by a person who is signed in, not by a key.');
      const { provider, interaction, clientId, name, returnsTo, resources } = await pendingRequest(context);
      const finish = async (result: Parameters<typeof provider.interactionResult>[2]) => ({
        next: await provider.interactionResult(request.raw, reply.raw, result, { mergeWithLastSubmission: false }),
      });
      if (!body.allow) return finish({ error: 'access_denied', error_description: 'The person said no.' });
      const accountId = identity.caller.id;
      const grant = new provider.Grant({ accountId, clientId });
      grant.addOIDCScope(String(interaction.params.scope));
      for (const resource of resources) grant.addResourceScope(resource, OWN_SCOPE);
      const grantId = await grant.save();
      await new OAuthItems(runtime.store).noteConsent(grantId, { accountId, clientId, name, returnsTo, resources });
      await runtime.access.audit.record(identity, 'client.connected', name, { returnsTo, resources });
      return finish({ login: { accountId, remember: false }, consent: { grantId } });
    },
  }),
];
