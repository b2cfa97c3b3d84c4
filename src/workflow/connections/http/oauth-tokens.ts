import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../../base/errors.ts';
import { isPlainObject } from '../../../base/exact-json.ts';
import type { ConnectionSurroundings } from '../connection.ts';
import { unexpectedStatus } from './failures.ts';
import { basicCredentials } from './headers.ts';
import type { HeaderMap, HttpSender } from './http-client.ts';
import { formPairs } from './parameter-styles.ts';
import { encodeValue } from './percent-encoding.ts';
import { readBody } from './reply-body.ts';
import type { OAuthSettings } from './settings.ts';

const TIMEOUT_MS = 30_000;
const RENEW_EARLY_MS = 30_000;

/** The access token of one connection. However many calls wait for a new one, it is asked for once. */
export class OAuthTokens {
  readonly #settings: OAuthSettings;
  readonly #url: URL;
  readonly #sender: HttpSender;
  readonly #surroundings: ConnectionSurroundings;
  #token: string | undefined;
  #renewAt = 0;
  #renewal: Promise<string> | undefined;

  constructor(settings: OAuthSettings, url: URL, sender: HttpSender, surroundings: ConnectionSurroundings) {
    this.#settings = settings;
    this.#url = url;
    this.#sender = sender;
    this.#surroundings = surroundings;
    surroundings.addSecret(settings.clientSecret);
  }

  /** `refused` is a token that the API has turned down. A caller that gives up leaves the renewal to the others. */
  async get(cancellation: Cancellation, refused?: string): Promise<string> {
    if (this.#token === refused) this.#token = undefined;
    if (this.#token && Date.now() < this.#renewAt) return this.#token;
    this.#renewal ??= this.#renew().finally(() => {
      this.#renewal = undefined;
    });
    // Each step that fails writes its name on its error, so the waiting steps cannot share one.
    const own = this.#renewal.catch((thrown: unknown) => {
      const { code, message, retry, retryAfterMs } = toPatchbayError(thrown);
      throw new PatchbayError(code, message, { retry: retry && 'unsent', retryAfterMs });
    });
    return cancellation.race(own);
  }

  async #renew(): Promise<string> {
    const { name, limits } = this.#surroundings;
    const label = `The token request of connection "${name}"`;
    const cancellation = new Cancellation();
    const late = new PatchbayError('connection_failed', `${label} got no answer in 30s.`, { retry: 'unsent' });
    const timer = setTimeout(() => cancellation.cancel(late), TIMEOUT_MS).unref();
    const { origin, pathname, search } = this.#url;
    const reply = await this.#sender
      .send(
        { method: 'POST', origin, target: pathname + search, ...this.#form() },
        // No redirect is followed, because the body may hold the client secret.
        {
          cancellation,
          label,
          mostBytes: limits.reply,
          writes: false,
          privateAddresses: 'allow',
          isExpected: () => true,
        },
      )
      .finally(() => clearTimeout(timer));
    if (reply.status >= 300) throw unexpectedStatus(reply, label);
    const grant = readBody(reply, undefined, label);
    if (!isPlainObject(grant) || typeof grant.access_token !== 'string' || !grant.access_token) {
      throw new PatchbayError('upstream_error', `${label} gave no "access_token". Check "tokenUrl".`);
    }
    const lifeMs = Number(grant.expires_in) * 1000 || Number.POSITIVE_INFINITY;
    this.#surroundings.addSecret(grant.access_token, { passing: true });
    this.#renewAt = Date.now() + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 10);
    this.#token = grant.access_token;
    return grant.access_token;
  }

  #form(): { headers: HeaderMap; body: string } {
    const { clientId, clientSecret, scopes, params, credentialsIn } = this.#settings;
    const headers: HeaderMap = { 'content-type': 'application/x-www-form-urlencoded' };
    const fields = { grant_type: 'client_credentials', scope: scopes?.join(' ') || undefined, ...params };
    if (credentialsIn === 'body') {
      return { headers, body: formPairs({ ...fields, client_id: clientId, client_secret: clientSecret }).join('&') };
    }
    const basic = basicCredentials(encodeValue(clientId), encodeValue(clientSecret));
    this.#surroundings.addSecret(basic);
    return { headers: { ...headers, authorization: `Basic ${basic}` }, body: formPairs(fields).join('&') };
  }
}
