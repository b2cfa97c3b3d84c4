import type { FastifyRequest } from 'fastify';
import type Provider from 'oidc-provider';
import { issuesOwnTokens } from '../../../access/sign-in-schema.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';

const loaded = new WeakMap<Runtime, Promise<Provider>>();

/** The built-in authorization server, loaded on first use, with this request made ready for it. */
export async function authorizationServer(runtime: Runtime, { raw }: FastifyRequest): Promise<Provider> {
  if (!issuesOwnTokens(runtime.settings.signIn))
    throw new PatchbayError('not_found', 'Patchbay issues no tokens here. See "signIn" in patchbay.yaml.');
  // It builds its addresses from the request, and they must be the public ones whatever a proxy or a client sent.
  const { protocol, host, pathname } = new URL(runtime.baseUrl);
  Object.assign(raw.headers, { 'x-forwarded-proto': protocol.slice(0, -1), 'x-forwarded-host': host });
  Object.assign(raw, { originalUrl: undefined, baseUrl: pathname.replace(/\/$/, '') });
  const provider =
    loaded.get(runtime) ??
    import('../../../access/oauth/provider.ts').then(({ createProvider }) => createProvider(runtime));
  loaded.set(runtime, provider);
  return provider.catch((error) => {
    loaded.delete(runtime);
    throw error;
  });
}
