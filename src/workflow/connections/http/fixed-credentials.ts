import { unescape as percentDecode } from 'node:querystring';
import { credentialsIn } from '../../../base/credentials.ts';
import { extended } from '../../../base/extended.ts';
import type { ConnectionSurroundings } from '../connection.ts';
import { addCookie, basicCredentials, DEFAULT_HEADERS, setHeader } from './headers.ts';
import type { HeaderMap, HttpRequest } from './http-client.ts';
import { formPairs } from './parameter-styles.ts';
import { encodeCookieValue, encodeValue, withoutParameters, withQuery } from './percent-encoding.ts';
import type { HttpSettings } from './settings.ts';
import type { Credentials } from './transport.ts';

/** A connection's headers, query parameters and `auth`, apart from OAuth. A credential left empty is not sent. */
export class FixedCredentials implements Credentials {
  /** A step may replace these. */
  readonly #headers: HeaderMap = { ...DEFAULT_HEADERS };
  /** A step may not replace these. */
  readonly #authHeaders: HeaderMap = {};
  readonly #parameters: Map<string, string>;
  readonly #query: string;
  readonly #cookie: string | undefined;

  constructor({ headers, query, auth }: HttpSettings, address: URL, addSecret: ConnectionSurroundings['addSecret']) {
    this.#parameters = new Map(address.searchParams);
    for (const [name, value] of given(query)) this.#parameters.set(name, value);
    for (const [name, value] of given(headers)) setHeader(this.#headers, name, value.trim());
    for (const [name, value] of [...this.#parameters, ...given(headers)]) {
      for (const secret of credentialsIn(value, [name], false)) addSecret(secret);
    }
    // An API echoes its cookies one at a time.
    for (const [, name = '', value = ''] of this.#headers.cookie?.matchAll(/([^\s;=]+)=([^;]*)/g) ?? []) {
      for (const secret of credentialsIn(value, [name], true)) addSecret(secret);
    }

    const { username, password } = auth?.basic ?? {
      username: percentDecode(address.username),
      password: percentDecode(address.password),
    };
    if (username || password) {
      const basic = basicCredentials(username, password);
      // Some APIs take their key as the user name, with no password or a stand-in such as `X`.
      addSecret(password.length < 3 && username.length > password.length ? username : password);
      addSecret(basic);
      this.#authHeaders.authorization = `Basic ${basic}`;
    }
    const bearer = auth?.bearer?.trim();
    if (bearer) {
      addSecret(bearer);
      setHeader(this.#authHeaders, 'authorization', `Bearer ${bearer}`);
    }
    for (const key of [auth?.apiKey ?? []].flat()) {
      const value = key.value.trim();
      if (!value) continue;
      addSecret(value);
      if (key.in === 'header') setHeader(this.#authHeaders, key.name, value);
      else if (key.in === 'query') this.#parameters.set(key.name, value);
      else {
        addSecret(encodeCookieValue(value));
        addCookie(this.#headers, `${encodeValue(key.name)}=${encodeCookieValue(value)}`);
      }
    }
    this.#cookie = this.#headers.cookie;
    this.#query = formPairs(Object.fromEntries(this.#parameters)).join('&');
  }

  addTo(request: HttpRequest): HttpRequest {
    const headers = Object.assign(extended(this.#headers, request.headers), this.#authHeaders);
    if (this.#cookie && request.headers.cookie) headers.cookie = `${this.#cookie}; ${request.headers.cookie}`;
    let { target } = request;
    if (this.#query)
      target = withQuery(
        withoutParameters(target, (name) => this.#parameters.has(name)),
        this.#query,
      );
    return { method: request.method, origin: request.origin, target, headers, body: request.body };
  }

  removeFrom(target: string): string {
    return this.#query ? withoutParameters(target, (name, value) => this.#parameters.get(name) === value) : target;
  }
}

function given(values: HttpSettings['headers']): [string, string][] {
  return Object.entries(values ?? {}).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
}
