import { randomBytes } from 'node:crypto';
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
import { serviceFetch } from '../remote/service-fetch.ts';
import type { ServiceHost } from '../service-host.ts';
import { notSent } from '../transport.ts';
import { grantProvider } from './grant-provider.ts';
import { type Grant, GrantStore } from './grant-store.ts';

const SIGN_IN_MS = 10 * 60_000;
const AUTH_REQUEST_MS = 20_000;
const SIGN_IN = 'Open the service in the console and press "Sign in".';

/** `needed`: the service wants a sign-in, or a wider one, that nobody has given. */
export type SignInState = 'none' | 'needed' | 'connected';

/** Puts credentials on the requests to one remote service: its `headers`, or an OAuth token that is kept fresh. */
export class Authorizer {
  readonly #settings: ServiceSettings;
  readonly #url: string;
  readonly #host: ServiceHost;
  readonly #grants: GrantStore;
  readonly #send: FetchLike;
  #token: Promise<string | undefined> | undefined;

  constructor(id: string, settings: ServiceSettings, host: ServiceHost) {
    this.#settings = settings;
    this.#url = settings.url ?? '';
    this.#host = host;
    this.#grants = new GrantStore(id, this.#url, host);
    this.#send = serviceFetch(host.limits);
  }

  /** For one connection, which starts from the stored token. */
  newFetch(): FetchLike {
    this.#token = undefined;
    return async (url, init) => {
      const headers = new Headers([...new Headers(this.#settings.headers), ...new Headers(init?.headers)]);
      if (headers.has('authorization')) return this.#send(url, { ...init, headers });
      const send = (token: string | undefined): Promise<Response> => {
        if (token) headers.set('authorization', `Bearer ${token}`);
        return this.#send(url, { ...init, headers });
      };
      this.#token ??= this.#grants.read().then((grant) => this.#tokenOf(grant));
      const token = await this.#token;
      let response = await send(token);
      if (response.status === 401) response = await send(await this.#renew(token, response));
      if (response.status === 403) await this.#noteMissingScope(response);
      return response;
    };
  }

  async state(): Promise<SignInState> {
    const { tokens, challenge, lacksScope } = await this.#grants.read();
    if (this.#settings.oauth?.grant === 'client_credentials' || !(tokens || challenge)) return 'none';
    return tokens && !lacksScope ? 'connected' : 'needed';
  }

  /** Gives the address where a person signs in, and is then sent back to `redirectUrl`. */
  beginSignIn(redirectUrl: string): Promise<string> {
    return this.#grants.change(async (grant) => {
      if (grant.redirectUrl !== redirectUrl && !this.#settings.oauth?.clientId) grant.client = undefined;
      grant.redirectUrl = redirectUrl;
      grant.pending = { state: randomBytes(32).toString('base64url'), expiresAt: Date.now() + SIGN_IN_MS };
      const sent: URL[] = [];
      const signIn = { pending: grant.pending, sendTo: (url: URL) => sent.push(url) };
      await this.#auth(grant, signIn, { forceReauthorization: true });
      if (sent[0]?.protocol === 'https:' || sent[0]?.protocol === 'http:') return sent[0].href;
      throw new PatchbayError('upstream_error', 'The service has no web page to sign in at.');
    });
  }

  /** `answer` is the query that the person came back with. It counts once, and only for the sign-in begun last. */
  async finishSignIn(answer: Record<string, string | undefined>): Promise<void> {
    const pendingIn = ({ pending }: Grant): NonNullable<Grant['pending']> => {
      if (pending && pending.state === answer.state && pending.expiresAt > Date.now()) return pending;
      throw new PatchbayError('expired', `This sign-in was used already, or is too old. ${SIGN_IN}`);
    };
    // Anyone can send such a request, so a false one must not take the grant's turn.
    pendingIn(await this.#grants.read());
    await this.#grants.change(async (grant) => {
      const pending = pendingIn(grant);
      grant.pending = undefined;
      if (!answer.code) throw new PatchbayError('declined', `The sign-in was refused. ${SIGN_IN}`);
      await this.#auth(grant, { pending, sendTo() {} }, { authorizationCode: answer.code, iss: answer.iss });
      grant.lacksScope = false;
    });
  }

  async signOut(): Promise<void> {
    await this.#grants.change(async (grant) => Object.assign(grant, { tokens: undefined, client: undefined }));
  }

  /** Whoever has their turn first refreshes the token. The others, in any process, find the new one stored. */
  async #renew(refused: string | undefined, response: Response): Promise<string> {
    await response.body?.cancel();
    const known = await this.#token;
    if (known && known !== refused) return known;
    const token = await this.#grants.change(async (grant) => {
      if (grant.tokens && grant.tokens.access_token !== refused) return this.#tokenOf(grant);
      noteChallenge(grant, response);
      if (!grant.tokens?.refresh_token && this.#settings.oauth?.grant !== 'client_credentials')
        grant.tokens = undefined;
      else if ((await this.#auth(grant)) === 'REDIRECT' && grant.tokens)
        throw notSent('Its token has expired, and the authorization server did not give a new one.');
      return this.#tokenOf(grant);
    });
    this.#token = Promise.resolve(token);
    if (token) return token;
    throw new PatchbayError(
      'unauthorized',
      `It needs a sign-in (HTTP 401). ${SIGN_IN} If it takes a key, set "headers".`,
    );
  }

  async #noteMissingScope(response: Response): Promise<void> {
    const { error, scope } = extractWWWAuthenticateParams(response);
    if (error !== 'insufficient_scope') return;
    await response.body?.cancel();
    await this.#grants.change(async (grant) => {
      noteChallenge(grant, response);
      grant.lacksScope = true;
    });
    throw new PatchbayError('forbidden', `The service needs a sign-in with the scope "${scope}". ${SIGN_IN}`);
  }

  #tokenOf({ tokens, client }: Grant): string | undefined {
    const { secrets } = this.#host;
    secrets.add(client?.client_secret ?? '');
    for (const token of [tokens?.access_token, tokens?.refresh_token]) secrets.addPassing(token ?? '', this);
    return tokens?.access_token;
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
function noteChallenge(grant: Grant, response: Response): void {
  const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  grant.challenge = {
    scope: computeScopeUnion(grant.challenge?.scope, grant.tokens?.scope, scope),
    resourceMetadataUrl: resourceMetadataUrl?.href ?? grant.challenge?.resourceMetadataUrl,
  };
}
