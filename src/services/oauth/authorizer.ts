import { extractWWWAuthenticateParams, type FetchLike } from '@modelcontextprotocol/client';
import { PatchbayError } from '../../base/errors.ts';
import type { ServiceSettings } from '../../workflow/definition/service-schema.ts';
import { serviceFetch } from '../remote/service-fetch.ts';
import type { ServiceHost } from '../service-host.ts';
import { type Grant, type GrantStore, serviceGrants } from './grant-store.ts';
import { noteChallenge, ServiceFlow } from './service-flow.ts';
import { beginSignIn, finishSignIn, type SignInAnswer } from './sign-in.ts';

const SIGN_IN = 'Open the service in the console and press "Sign in".';

/** `needed`: the service wants a sign-in, or a wider one, that nobody has given. */
export type SignInState = 'none' | 'needed' | 'connected';

/** Puts credentials on the requests to one remote service: its `headers`, or an OAuth token that is kept fresh. */
export class Authorizer {
  readonly #settings: ServiceSettings;
  readonly #flow: ServiceFlow;
  readonly #host: ServiceHost;
  readonly #grants: GrantStore;
  readonly #send: FetchLike;
  #token: Promise<string | undefined> | undefined;

  constructor(id: string, settings: ServiceSettings, host: ServiceHost) {
    this.#settings = settings;
    this.#host = host;
    this.#grants = serviceGrants(id, settings.url ?? '', host);
    this.#send = serviceFetch(host.limits);
    this.#flow = new ServiceFlow(settings, this.#send);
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
  async beginSignIn(redirectUrl: string): Promise<string> {
    return (await beginSignIn(this.#grants, this.#flow, redirectUrl)).url;
  }

  finishSignIn(answer: SignInAnswer): Promise<void> {
    return finishSignIn(this.#grants, this.#flow, answer, SIGN_IN);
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
      else await this.#flow.refresh(grant);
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
}
