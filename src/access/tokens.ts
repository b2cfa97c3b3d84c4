import { isDeepStrictEqual } from 'node:util';
import type { Store } from '../store/store.ts';
import { mcpPath, type Site } from './addresses.ts';
import type { Identity } from './identity.ts';
import { badToken, type KnownToken, pathsOf } from './known-token.ts';
import { OAuthItems } from './oauth/items.ts';
import type { ProviderTokens } from './provider-tokens.ts';
import { issuesOwnTokens, type SignInSettings } from './sign-in-schema.ts';

/** What decides whether a token is good. The functions give today's values, since files reload. */
export interface TokenRules {
  site: Site;
  signIn(): SignInSettings;
  /** The ids of the servers that are for admins only. */
  adminServers(): string[];
}

type FindIdentity = (callerId: string) => Promise<Identity | undefined>;

/** OAuth access tokens: the built-in server's, which are random text, and the company provider's, which are JWTs. */
export class Tokens {
  readonly #items: OAuthItems;
  readonly #rules: TokenRules;
  readonly #identityOf: FindIdentity;
  /** The settings under which tokens are accepted. */
  #signIn: SignInSettings;
  #provider: Promise<ProviderTokens> | undefined;

  constructor(store: Store, rules: TokenRules, identityOf: FindIdentity) {
    this.#items = new OAuthItems(store);
    this.#rules = rules;
    this.#identityOf = identityOf;
  }

  /** Takes up today's settings. True if they differ, so that no token accepted before can be trusted. */
  followSettings(): boolean {
    const signIn = this.#rules.signIn();
    const changed = this.#signIn !== signIn && !isDeepStrictEqual(this.#signIn, signIn);
    if (changed) this.#provider = undefined;
    this.#signIn = signIn;
    return changed;
  }

  async verify(token: string): Promise<KnownToken> {
    const settings = this.#signIn?.tokens;
    if (!settings || !token.includes('.')) return this.#ownToken(token);
    this.#provider ??= import('./provider-tokens.ts').then(
      ({ ProviderTokens }) => new ProviderTokens(this.#rules.site, settings),
    );
    return (await this.#provider).verify(token);
  }

  async #ownToken(token: string): Promise<KnownToken> {
    const item = issuesOwnTokens(this.#signIn) ? await this.#items.find('AccessToken', token) : undefined;
    const grant = item?.grantId ? await this.#items.find('Grant', item.grantId) : undefined;
    const person = grant?.accountId ? await this.#identityOf(grant.accountId) : undefined;
    if (!item || !person) throw badToken('The key or token is unknown, expired or revoked.');
    const paths = pathsOf(this.#rules.site, item.aud);
    // A client acts as an admin only if an admin connected it to a server that is for admins.
    const isForAdmins = this.#rules.adminServers().some((id) => paths.includes(mcpPath(id)));
    const identity: Identity = {
      ...person,
      caller: { ...person.caller, claims: { client_id: item.clientId } },
      grant: item.grantId,
      role: isForAdmins && person.role === 'admin' ? 'admin' : 'caller',
      expiresAt: Math.min((item.exp ?? 0) * 1000, person.expiresAt ?? Number.POSITIVE_INFINITY),
    };
    return { identity, paths };
  }
}
