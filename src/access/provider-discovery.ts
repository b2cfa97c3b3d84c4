import { allowInsecureRequests, type Configuration, discovery } from 'openid-client';
import { messageOf, PatchbayError } from '../base/errors.ts';

const TIMEOUT_SECONDS = 5;

export function providerUnreachable(issuer: string, cause: unknown): PatchbayError {
  const fault = `The identity provider ${issuer} cannot be used (${messageOf(cause)}).`;
  return new PatchbayError('service_unavailable', `${fault} Check "signIn" in patchbay.yaml.`, {
    cause,
    retryAfterMs: 5000,
  });
}

/** Reads a provider's OpenID Connect metadata, or else its OAuth metadata. */
export function discoverProvider(issuer: string, clientId = 'patchbay', clientSecret?: string): Promise<Configuration> {
  // The settings allow plain http on this machine only.
  const execute = issuer.startsWith('http:') ? [allowInsecureRequests] : [];
  const by = (algorithm: 'oidc' | 'oauth2'): Promise<Configuration> =>
    discovery(new URL(issuer), clientId, clientSecret, undefined, { algorithm, execute, timeout: TIMEOUT_SECONDS });
  return by('oidc').catch((cause) => by('oauth2').catch(() => Promise.reject(providerUnreachable(issuer, cause))));
}
