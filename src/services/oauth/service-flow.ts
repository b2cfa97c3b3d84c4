import {
  type AuthOptions,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { hostOf, isPrivateHost } from '../../workflow/connections/http/private-address.ts';
import type { ServiceSettings } from '../../workflow/definition/service-schema.ts';
import { notSent } from '../transport.ts';
import { grantProvider } from './grant-provider.ts';
import type { Grant } from './grant-store.ts';
import { AUTH_REQUEST_MS, type OAuthFlow, type Pending, type SignInAnswer } from './sign-in.ts';

/** Signs in to a remote MCP server, which says itself where its provider is. */
export class ServiceFlow implements OAuthFlow {
  readonly #settings: ServiceSettings;
  readonly #url: string;
  readonly #send: FetchLike;

  constructor(settings: ServiceSettings, send: FetchLike) {
    this.#settings = settings;
    this.#url = settings.url ?? '';
    this.#send = send;
  }

  async authorize(grant: Grant, pending: Pending, redirectUrl: string): Promise<URL | undefined> {
    if (grant.redirectUrl !== redirectUrl && !this.#settings.oauth?.clientId) grant.client = undefined;
    grant.redirectUrl = redirectUrl;
    const sent: URL[] = [];
    await this.#auth(grant, { pending, sendTo: (url) => sent.push(url) }, { forceReauthorization: true });
    return sent[0];
  }

  async exchange(grant: Grant, pending: Pending, { code, iss }: SignInAnswer): Promise<void> {
    await this.#auth(grant, { pending, sendTo() {} }, { authorizationCode: code, iss });
  }

  async refresh(grant: Grant): Promise<void> {
    if ((await this.#auth(grant)) === 'REDIRECT' && grant.tokens)
      throw notSent('Its token has expired, and the authorization server did not give a new one.');
  }

  async #auth(grant: Grant, signIn?: Parameters<typeof grantProvider>[2], options?: Partial<AuthOptions>) {
    const { oauth = {} } = this.#settings;
    const { scope, resourceMetadataUrl } = grant.challenge ?? {};
    const provider: OAuthClientProvider = grantProvider(grant, oauth, signIn);
    return auth(provider, {
      serverUrl: this.#url,
      scope: oauth.scope ?? scope,
      resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
      fetchFn: (url, init) => this.#authFetch(url, init),
      ...options,
    }).catch((error) => {
      if (error instanceof PatchbayError && error.retry) throw notSent(error.message);
      throw new PatchbayError('upstream_error', `Signing in to the service failed: ${messageOf(error)}`);
    });
  }

  /** The service chooses these addresses, so one on the internet must not send us into the private network. */
  async #authFetch(url: string | URL, init: RequestInit | undefined): Promise<Response> {
    const [host, own] = [hostOf(String(url)), hostOf(this.#url)];
    const isPrivate = (name: string): Promise<boolean> => isPrivateHost(name).catch(() => false);
    if (host !== own && !(await isPrivate(own)) && (await isPrivate(host)))
      throw new PatchbayError('blocked_address', `It names the private address ${host} for signing in.`);
    return this.#send(url, { ...init, redirect: 'manual', signal: AbortSignal.timeout(AUTH_REQUEST_MS) });
  }
}

/** Scopes add up, so that signing in for one tool does not lose another. */
export function noteChallenge(grant: Grant, response: Response): void {
  const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  grant.challenge = {
    scope: computeScopeUnion(grant.challenge?.scope, grant.tokens?.scope, scope),
    resourceMetadataUrl: resourceMetadataUrl?.href ?? grant.challenge?.resourceMetadataUrl,
  };
}
