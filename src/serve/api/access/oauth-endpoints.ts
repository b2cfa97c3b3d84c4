import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { baseFor, METADATA_PATH, mcpPath, OWN_SCOPE } from '../../../access/addresses.ts';
import { LARGEST_FOR_STRANGERS, requestAddress, tooLarge } from '../../../access/oauth/strangers.ts';
import { issuesOwnTokens } from '../../../access/sign-in-schema.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { scopesAt, takesSignIn } from '../../mcp/refusals.ts';
import { clientAddress, countAttempt } from './attempts.ts';
import { authorizationServer } from './authorization-server.ts';

const AUTHORIZE = '/oauth/authorize';
/** Each of these stores something for a stranger. A hosted client registers many users from few addresses. */
const FROM_ONE_ADDRESS = { count: 300, periodMs: 10 * 60_000 };
const PROVIDER_PATHS = ['/oauth/*', '/.well-known/oauth-authorization-server', '/.well-known/openid-configuration'];

/** The addresses that OAuth fixes. Each is open to anyone, as the protocol requires. */
export function serveOAuth(app: FastifyInstance, runtime: Runtime): void {
  // Not at the bare path, which clients fall back to for any address that has no metadata of its own.
  for (const path of ['/mcp', '/s/:id/mcp']) {
    app.get<{ Params: { id?: string } }>(METADATA_PATH + path, async ({ params, host }, reply) => {
      const metadata = resourceMetadata(runtime, params.id, host);
      return reply.header('access-control-allow-origin', '*').send(metadata);
    });
  }
  // From the first hook, since the provider reads the body itself.
  const onRequest = (request: FastifyRequest, reply: FastifyReply) => handOver(runtime, request, reply);
  for (const url of PROVIDER_PATHS) app.route({ method: ['GET', 'POST', 'OPTIONS'], url, onRequest, handler() {} });
}

function resourceMetadata(runtime: Runtime, id: string | undefined, host: string): object {
  const { signIn } = runtime.settings;
  const servers = [signIn?.tokens?.issuer, issuesOwnTokens(signIn) && runtime.baseUrl].filter(Boolean);
  if (!takesSignIn(runtime, id))
    throw new PatchbayError('not_found', 'There is no MCP address here that takes a sign-in.');
  const scopes = scopesAt(runtime, id);
  return {
    resource: baseFor(runtime, host) + mcpPath(id),
    authorization_servers: servers,
    scopes_supported: scopes.length > 0 ? scopes : undefined,
    bearer_methods_supported: ['header'],
  };
}

async function handOver(runtime: Runtime, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const provider = await authorizationServer(runtime, request);
  const url = new URL(request.url, runtime.baseUrl);
  const address = clientAddress(runtime, request);
  const stores = /^\/oauth\/(authorize|register)\/?$/i.exec(url.pathname)?.[1];
  // Refused unread and uncounted, so that it costs the others at its address nothing.
  if (stores && Number(request.headers['content-length']) > LARGEST_FOR_STRANGERS) {
    const error = stores === 'register' ? 'invalid_client_metadata' : 'invalid_request';
    return reply.code(400).send({ error, error_description: tooLarge });
  }
  if (stores) await countAttempt(runtime, `oauth ${address}`, FROM_ONE_ADDRESS, 'requests to sign in');
  if (url.pathname === AUTHORIZE) request.raw.url = `${AUTHORIZE}?${withOwnScope(url.searchParams)}`;
  reply.hijack();
  reply.raw.setHeader('X-Content-Type-Options', 'nosniff');
  await requestAddress.run(address, () => provider.callback()(request.raw, reply.raw));
}

/** Clients ask for no scope, or for one that means nothing here; all of them want the one that there is. */
function withOwnScope(query: URLSearchParams): URLSearchParams {
  const asked = query.get('scope')?.split(' ').filter(Boolean) ?? [];
  query.set('scope', [...new Set([...asked, OWN_SCOPE])].join(' '));
  return query;
}
