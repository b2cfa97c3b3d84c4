import type { OAuthClientProvider } from '@modelcontextprotocol/client';
import type { ServiceSettings } from '../../workflow/definition/service-schema.ts';
import type { Grant } from './grant-store.ts';

/** A grant as the SDK's OAuth flow reads and changes it. */
export function grantProvider(
  grant: Grant,
  { clientId, clientSecret, clientMetadataUrl, scope, grant: type }: NonNullable<ServiceSettings['oauth']>,
  /** Given only while a person is signing in. */
  signIn?: { pending: NonNullable<Grant['pending']>; sendTo(url: URL): void },
): OAuthClientProvider {
  const unattended = type === 'client_credentials';
  const { redirectUrl } = grant;
  const pending: Partial<Grant['pending']> = signIn?.pending ?? {};
  return {
    redirectUrl: unattended ? undefined : redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: 'Patchbay',
      redirect_uris: redirectUrl ? [redirectUrl] : [],
      grant_types: unattended ? [type] : ['authorization_code', 'refresh_token'],
      scope,
    },
    sdkLogger: {},
    // The stored issuer keeps the file's secret from going to another authorization server than the first.
    clientInformation: () =>
      clientId ? { ...grant.client, client_id: clientId, client_secret: clientSecret } : grant.client,
    saveClientInformation: (client) => {
      grant.client = clientId ? { ...client, client_secret: undefined } : client;
    },
    tokens: () => grant.tokens,
    saveTokens: (tokens) => {
      grant.tokens = tokens;
    },
    state: () => pending.state ?? '',
    codeVerifier: () => pending.codeVerifier ?? '',
    saveCodeVerifier: (codeVerifier) => {
      pending.codeVerifier = codeVerifier;
    },
    discoveryState: () => pending.discovery,
    saveDiscoveryState: (discovery) => {
      pending.discovery = discovery;
    },
    redirectToAuthorization: (url) => signIn?.sendTo(url),
    invalidateCredentials: (what) => {
      if (what === 'all' || what === 'tokens') grant.tokens = undefined;
      if ((what === 'all' || what === 'client') && !clientId) grant.client = undefined;
    },
    prepareTokenRequest: unattended
      ? (asked) => new URLSearchParams({ grant_type: type, ...(asked && { scope: asked }) })
      : undefined,
  };
}
