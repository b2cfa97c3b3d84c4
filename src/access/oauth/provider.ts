import Provider, { type ClientMetadata, type Configuration, errors } from 'oidc-provider';
import type { Keyring } from '../../base/keyring.ts';
import type { Log } from '../../base/log.ts';
import type { Signer } from '../../base/signer.ts';
import type { Store } from '../../store/store.ts';
import type { Access } from '../access.ts';
import { OWN_SCOPE, pathOfResource, type Site } from '../addresses.ts';
import { storeAdapter } from './adapter.ts';
import { GRANT_LIFE_MS, OAuthItems } from './items.ts';
import { fetchIfPublic } from './public-fetch.ts';
import { signingKey } from './signing-key.ts';

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const LIFETIMES = {
  Interaction: 30 * MINUTE,
  Session: 30 * MINUTE,
  AuthorizationCode: MINUTE,
  AccessToken: HOUR,
  IdToken: HOUR,
  RefreshToken: 30 * DAY,
  Grant: GRANT_LIFE_MS / 1000,
};
const ON = { enabled: true };
const OFF = { enabled: false };

export interface ProviderParts extends Site {
  store: Store;
  access: Access;
  keyring: Keyring;
  signer: Signer;
  log: Log;
}

/** The built-in authorization server. It keeps nothing in memory, so any replica serves any step. */
export async function createProvider(parts: ProviderParts): Promise<Provider> {
  const { baseUrl, store, access, keyring, signer, log } = parts;
  const items = new OAuthItems(store);
  const provider = new Provider(baseUrl, {
    adapter: (kind: string) => storeAdapter(items, kind),
    jwks: { keys: [await signingKey(items, keyring, signer)] },
    cookies: { keys: [signer.sign('oauth-cookies', 0)] },
    routes: {
      authorization: '/oauth/authorize',
      token: '/oauth/token',
      registration: '/oauth/register',
      revocation: '/oauth/revoke',
      jwks: '/oauth/jwks',
    },
    features: features(parts),
    ttl: LIFETIMES,
    scopes: [OWN_SCOPE, 'offline_access'],
    responseTypes: ['code'],
    pkce: { required: () => true },
    clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'],
    extraClientMetadata: {
      properties: ['software_id'],
      validator: (_context, _key, _value, client) => completeMetadata(client),
    },
    interactions: { url: (_context, { uid }) => `${baseUrl}/api/consent/${uid}` },
    findAccount: async (_context, id) =>
      (await access.identityOf(id)) && { accountId: id, claims: () => ({ sub: id }) },
    issueRefreshToken: (_context, client) => client.grantTypeAllowed('refresh_token'),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    // The host guard has judged the page's origin already.
    clientBasedCORS: () => true,
    fetch: fetchIfPublic,
    fetchResponseBodyLimits: { jwks_uri: 64 * 1024, sector_identifier_uri: 64 * 1024 },
    renderError(context, { error, error_description }) {
      context.type = 'text';
      context.body = `Patchbay cannot sign this client in.\n\n${error}: ${error_description ?? ''}\n\nStart again from the client.\n`;
    },
  });
  provider.proxy = true;
  provider.on('server_error', (_context, error) => log.error(`The authorization server failed: ${error.stack}`));
  return provider;
}

function features(site: Site): Configuration['features'] {
  return {
    devInteractions: OFF,
    dPoP: OFF,
    pushedAuthorizationRequests: OFF,
    rpInitiatedLogout: OFF,
    userinfo: OFF,
    registration: { ...ON, issueRegistrationAccessToken: false },
    clientIdMetadataDocument: { ...ON, ack: 'draft-03' },
    revocation: { ...ON, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
    resourceIndicators: {
      defaultResource: (_context, _client, granted) => granted ?? `${site.baseUrl}/mcp`,
      useGrantedResource: () => true,
      getResourceServerInfo(_context, resource) {
        if (!pathOfResource(site, resource))
          throw new errors.InvalidTarget(`resource must be an MCP address under ${site.baseUrl}`);
        return { scope: OWN_SCOPE, audience: resource, accessTokenFormat: 'opaque' };
      },
    },
  };
}

/** Fills in what MCP clients leave unsaid, and drops what they say that means nothing here. */
function completeMetadata(client: ClientMetadata): void {
  const redirects = Array.isArray(client.redirect_uris) ? client.redirect_uris : [];
  // Only a native client may use its own scheme, or any port on this machine.
  if (redirects.some((uri) => !String(uri).startsWith('https:'))) client.application_type = 'native';
  client.scope = undefined;
  if (Array.isArray(client.grant_types))
    client.grant_types = client.grant_types.filter((type) => ['authorization_code', 'refresh_token'].includes(type));
}
