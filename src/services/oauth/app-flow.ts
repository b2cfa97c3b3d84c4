import {
  type AuthorizationServerMetadata,
  exchangeAuthorization,
  OAuthError,
  refreshAuthorization,
  startAuthorization,
} from '@modelcontextprotocol/client';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { OAuthApp } from '../../workflow/connections/personal.ts';
import { AUTH_REQUEST_MS, type OAuthFlow } from './sign-in.ts';

/** These say nothing of the person's grant: the fault is the provider's, or is in the file's client id or secret. */
const NOT_THE_GRANT = ['server_error', 'temporarily_unavailable', 'too_many_requests', 'slow_down', 'invalid_client'];

/** Signs in at a provider whose addresses a connection states. */
export function appFlow(app: OAuthApp): OAuthFlow {
  const issuer = new URL(app.authorizationUrl).origin;
  const metadata: AuthorizationServerMetadata = {
    issuer,
    authorization_endpoint: app.authorizationUrl,
    token_endpoint: app.tokenUrl,
    response_types_supported: ['code'],
    token_endpoint_auth_methods_supported: [
      app.credentialsIn === 'body' ? 'client_secret_post' : 'client_secret_basic',
      'none',
    ],
  };
  const client = {
    metadata,
    clientInformation: { client_id: app.clientId, client_secret: app.clientSecret },
    fetchFn: (url: string | URL, init?: RequestInit) =>
      app.fetch(url, { ...init, signal: AbortSignal.timeout(AUTH_REQUEST_MS) }),
  };
  return {
    async authorize(grant, pending, redirectUrl) {
      const asked = { ...client, redirectUrl, scope: app.scopes?.join(' '), state: pending.state };
      const { authorizationUrl: url, codeVerifier } = await startAuthorization(issuer, asked);
      grant.redirectUrl = redirectUrl;
      pending.codeVerifier = codeVerifier;
      for (const [name, value] of Object.entries(app.params ?? {}))
        if (!url.searchParams.has(name)) url.searchParams.set(name, value);
      return url;
    },
    async exchange(grant, { codeVerifier = '' }, { code }) {
      const asked = { ...client, authorizationCode: code, codeVerifier, redirectUri: grant.redirectUrl ?? '' };
      grant.tokens = await exchangeAuthorization(issuer, asked).catch((error) => failed(app, 'give a token', error));
    },
    async refresh(grant) {
      const asked = { ...client, refreshToken: grant.tokens?.refresh_token ?? '' };
      grant.tokens = await refreshAuthorization(issuer, asked).catch((error) =>
        error instanceof OAuthError && !NOT_THE_GRANT.includes(error.code)
          ? undefined
          : failed(app, 'refresh your token', error),
      );
    },
  };
}

/** The provider's own words are left out, since they may repeat a token that nothing masks. */
function failed({ tokenUrl }: OAuthApp, what: string, error: unknown): never {
  const isOurs = error instanceof PatchbayError || Object(error).name === 'InsecureTokenEndpointError';
  const answer = error instanceof OAuthError ? `It answered "${error.code}".` : 'Its answer holds no token.';
  const cause = `${new URL(tokenUrl).origin} did not ${what}. ${isOurs ? messageOf(error) : answer}`;
  const remedy = 'Try again, or have an admin check "auth.personal" of the connection.';
  throw new PatchbayError('upstream_error', `${cause} ${remedy}`);
}
