import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

export const CLIENT = { client_id: 'company-client', client_secret: 'company-client-secret' };

/**
 * A company's identity provider on loopback: a real OpenID provider that signs in whoever `person` is. `sign` makes
 * tokens with its key that it would never issue itself.
 */
export async function startCompanyProvider() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair('ES256', { extractable: true });
  const company = { issuer, stop, person: {}, requests: [] };
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: 'company' }] },
    clients: [
      {
        ...CLIENT,
        application_type: 'native',
        redirect_uris: ['http://localhost/api/session/oidc/callback'],
        grant_types: ['authorization_code', 'client_credentials'],
        token_endpoint_auth_method: 'client_secret_post',
        id_token_signed_response_alg: 'ES256',
      },
    ],
    claims: { email: ['email', 'email_verified'], profile: ['name', 'groups'] },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => company.person }),
    extraTokenClaims: () => ({ email: company.person.email, groups: company.person.groups }),
    ttl: Object.fromEntries(
      ['AccessToken', 'ClientCredentials', 'Grant', 'IdToken', 'Interaction', 'Session'].map((kind) => [kind, 600]),
    ),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_context, audience) => ({
          audience,
          scope: 'tools orders:read orders:write',
          accessTokenFormat: 'jwt',
          jwt: { sign: { alg: 'ES256' } },
        }),
      },
    },
  });
  server.on('request', async (request, response) => {
    company.requests.push(request.url);
    if (!request.url.startsWith('/interaction/')) return provider.callback()(request, response);
    const grant = new provider.Grant({ accountId: company.person.sub, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid email profile');
    const result = { login: { accountId: company.person.sub }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });

  company.issue = async (resource, scope = 'tools') => {
    const body = new URLSearchParams({ ...CLIENT, grant_type: 'client_credentials', resource, scope });
    return (await (await fetch(`${issuer}/token`, { method: 'POST', body })).json()).access_token;
  };
  company.claims = (aud, claims = {}) => ({
    iss: issuer,
    sub: 'someone',
    aud,
    scope: 'tools',
    exp: Math.floor(Date.now() / 1000) + 600,
    ...claims,
  });
  company.sign = (aud, claims, key = privateKey) =>
    new SignJWT(company.claims(aud, claims)).setProtectedHeader({ alg: 'ES256', kid: 'company' }).sign(key);
  company.tokenSettings = `signIn:\n  tokens:\n    issuer: ${issuer}\n    scopes: [tools]\n`;
  company.oidcSettings = `signIn:
  oidc:
    issuer: ${issuer}
    name: Acme
    clientId: ${CLIENT.client_id}
    clientSecret: ${CLIENT.client_secret}
`;
  return company;
}
