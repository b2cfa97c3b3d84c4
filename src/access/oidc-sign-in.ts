import * as client from 'openid-client';
import { messageOf, PatchbayError } from '../base/errors.ts';
import type { Vouched } from './accounts.ts';
import { personIn } from './claims.ts';
import { discoverProvider } from './provider-discovery.ts';
import type { OidcSettings } from './sign-in-schema.ts';

export interface PendingSignIn {
  pkceCodeVerifier: string;
  expectedState: string;
  expectedNonce: string;
}

const discovered = new WeakMap<OidcSettings, client.Configuration>();

async function providerOf(settings: OidcSettings): Promise<client.Configuration> {
  const { issuer, clientId, clientSecret } = settings;
  const provider = discovered.get(settings) ?? (await discoverProvider(issuer, clientId, clientSecret));
  discovered.set(settings, provider);
  return provider;
}

export async function beginSignIn(
  settings: OidcSettings,
  callback: string,
): Promise<{ url: string; pending: PendingSignIn }> {
  const pending = {
    pkceCodeVerifier: client.randomPKCECodeVerifier(),
    expectedState: client.randomState(),
    expectedNonce: client.randomNonce(),
  };
  const url = client.buildAuthorizationUrl(await providerOf(settings), {
    redirect_uri: callback,
    scope: settings.scopes.join(' '),
    code_challenge: await client.calculatePKCECodeChallenge(pending.pkceCodeVerifier),
    code_challenge_method: 'S256',
    state: pending.expectedState,
    nonce: pending.expectedNonce,
  });
  return { url: url.href, pending };
}

export async function finishSignIn(settings: OidcSettings, returned: URL, pending: PendingSignIn): Promise<Vouched> {
  const claims = await claimsFrom(await providerOf(settings), returned, pending).catch((error) => {
    const cause = error.error_description ?? error.error ?? messageOf(error);
    throw new PatchbayError('unauthorized', `The provider did not sign you in (${cause}). Try again.`);
  });
  const { email, name, groups } = personIn(claims, settings);
  if (!email || !(settings.trustEmail || String(claims.email_verified) === 'true')) {
    const remedy = 'If its users cannot choose their own address, an admin can set "signIn.oidc.trustEmail".';
    throw new PatchbayError('forbidden', `The provider gave no verified email address. ${remedy}`);
  }
  return { subject: `${settings.issuer} ${claims.sub}`, email, name, groups };
}

/** Many providers keep the ID token small, and give the rest at their userinfo endpoint. */
async function claimsFrom(provider: client.Configuration, returned: URL, pending: PendingSignIn) {
  const { pkceCodeVerifier, expectedState, expectedNonce } = pending;
  const checks = { pkceCodeVerifier, expectedState, expectedNonce };
  const tokens = await client.authorizationCodeGrant(provider, returned, checks);
  const stated = tokens.claims() as client.IDToken;
  if (!provider.serverMetadata().userinfo_endpoint) return stated;
  return { ...(await client.fetchUserInfo(provider, tokens.access_token, stated.sub)), ...stated };
}
