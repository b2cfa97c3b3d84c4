import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { PatchbayError } from '../base/errors.ts';
import type { Site } from './addresses.ts';
import { personIn, textsIn } from './claims.ts';
import { badToken, type KnownToken, pathsOf } from './known-token.ts';
import { discoverProvider, providerUnreachable } from './provider-discovery.ts';
import type { TokenSettings } from './sign-in-schema.ts';

const ALGORITHMS = ['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => family + bits));
const CLOCK_TOLERANCE_SECONDS = 5;
/** A token is checked again after this, so that it stops when the provider withdraws the key that signed it. */
const RECHECK_MS = 10 * 60_000;
const RETRY_DISCOVERY_MS = 2000;

/** Verifies the access tokens of a company's identity provider against the keys that it publishes. */
export class ProviderTokens {
  readonly #site: Site;
  readonly #settings: TokenSettings;
  #keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(site: Site, settings: TokenSettings) {
    this.#site = site;
    this.#settings = settings;
  }

  async verify(token: string): Promise<KnownToken> {
    // What differs from one of a person's tokens to the next is left out, so that their cached steps outlast a refresh.
    const { exp = 0, iat: _iat, nbf: _nbf, jti: _jti, ...claims } = await this.#claimsOf(token);
    // It would be bound to a key of the client's, which nothing here checks.
    if (claims.cnf) throw badToken('The token is sender-constrained, and only plain bearer tokens are accepted.');
    const scopes = textsIn(claims.scope ?? claims.scp).flatMap((text) => text.split(' ').filter(Boolean));
    const caller = { id: `token:${claims.sub}`, ...personIn(claims, this.#settings), scopes, claims };
    const { audience } = this.#settings;
    return {
      identity: {
        caller,
        role: 'caller',
        fromProvider: true,
        expiresAt: Math.min(exp * 1000, Date.now() + RECHECK_MS),
      },
      paths: audience && textsIn(claims.aud).includes(audience) ? undefined : pathsOf(this.#site, claims.aud),
    };
  }

  async #claimsOf(token: string): Promise<JWTPayload> {
    const options = {
      issuer: this.#settings.issuer,
      algorithms: [...ALGORITHMS, 'EdDSA', 'Ed25519'],
      requiredClaims: ['exp', 'sub', 'aud'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    };
    try {
      return (await jwtVerify(token, this.#keyFor, options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error;
      throw badToken(
        error.code === 'ERR_JWT_EXPIRED' ? 'The token has expired.' : `The token is not valid: ${error.message}.`,
      );
    }
  }

  /** A provider that is away says nothing about the token, so the client is not sent to sign in again. */
  readonly #keyFor: JWTVerifyGetKey = async (header, token) => {
    this.#keys ??= this.#findKeys();
    try {
      return await (await this.#keys)(header, token);
    } catch (error) {
      const isTokens = error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
      throw isTokens || error instanceof PatchbayError ? error : providerUnreachable(this.#settings.issuer, error);
    }
  };

  async #findKeys(): Promise<JWTVerifyGetKey> {
    const { issuer, jwksUri } = this.#settings;
    try {
      return createRemoteJWKSet(new URL(jwksUri ?? (await discoverProvider(issuer)).serverMetadata().jwks_uri ?? ''));
    } catch (error) {
      setTimeout(() => {
        this.#keys = undefined;
      }, RETRY_DISCOVERY_MS).unref();
      throw error;
    }
  }
}
