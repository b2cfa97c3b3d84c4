import { hash, randomBytes } from 'node:crypto';
import { expect, onTestFinished, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { bearer, post, toolCall } from '../support/serve.ts';

export const PASSWORD = 'a long enough password';
export const REDIRECT = 'http://127.0.0.1:1456/callback';

/** As much of a browser as signing in needs: it keeps cookies, and follows no redirect by itself. */
export class Visitor {
  #cookies = new Map();

  /** `route` may send each request to another replica. */
  constructor(url, route = (address) => address) {
    this.url = url;
    this.route = route;
  }

  async send(method, path, body, headers = {}) {
    const response = await fetch(this.route(new URL(path, this.url).href), {
      method,
      redirect: 'manual',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: {
        cookie: [...this.#cookies].map((pair) => pair.join('=')).join('; '),
        'x-patchbay-console': '1',
        ...(body !== undefined && { 'content-type': `application/${typeof body === 'string' ? 'yaml' : 'json'}` }),
        ...headers,
      },
    });
    for (const cookie of response.headers.getSetCookie()) this.#cookies.set(...cookie.split(';')[0].split('='));
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    const { status, headers: got } = response;
    return { status, headers: got, location: got.get('location'), body: isJson ? JSON.parse(text) : text };
  }

  signIn(email, password = PASSWORD, headers = {}) {
    return this.send('POST', '/api/session', { email, password }, headers);
  }

  async user() {
    return (await this.send('GET', '/api/session')).body.user;
  }
}

export const addAccount = ({ runtime }, email, fields = {}) =>
  runtime.access.accounts.create(email, { password: PASSWORD, ...fields }, localIdentity());

/** Makes an account, and gives a visitor who is signed in to it. */
export async function signedIn(served, email, fields = {}, route = undefined) {
  await addAccount(served, email, fields);
  const visitor = new Visitor(served.url, route);
  expect((await visitor.signIn(email)).status).toBe(204);
  return visitor;
}

/** An OAuth client that takes each step by hand, so that a test can get any of them wrong. */
export class HandClient {
  verifier = randomBytes(32).toString('base64url');

  constructor(visitor, id) {
    this.visitor = visitor;
    this.id = id;
  }

  static async register(visitor, metadata = {}) {
    const { status, body } = await visitor.send('POST', '/oauth/register', {
      client_name: 'Hand client',
      redirect_uris: [REDIRECT],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
      ...metadata,
    });
    expect(status, JSON.stringify(body)).toBe(201);
    return new HandClient(visitor, body.client_id);
  }

  authorize(path, overrides = {}) {
    const query = Object.entries({
      client_id: this.id,
      response_type: 'code',
      redirect_uri: REDIRECT,
      state: 'some-state',
      code_challenge: hash('sha256', this.verifier, 'base64url'),
      code_challenge_method: 'S256',
      resource: this.visitor.url + path,
      ...overrides,
    });
    return this.visitor.send('GET', `/oauth/authorize?${new URLSearchParams(query.filter(([, value]) => value))}`);
  }

  /** Gives the query with which the browser comes back to the client. */
  async consent(path, { allow = true, ...overrides } = {}) {
    const asked = await this.authorize(path, overrides);
    expect(asked.location, String(asked.body)).toContain('/api/consent/');
    const answered = await this.visitor.send('POST', `${asked.location}/answer`, { allow });
    expect(answered.status, JSON.stringify(answered.body)).toBe(200);
    const { location } = await this.visitor.send('GET', answered.body.next);
    return Object.fromEntries(new URL(location).searchParams);
  }

  form(path, fields) {
    const body = String(new URLSearchParams({ client_id: this.id, ...fields }));
    return this.visitor.send('POST', path, body, { 'content-type': 'application/x-www-form-urlencoded' });
  }

  redeem(code, overrides = {}) {
    const fields = { grant_type: 'authorization_code', code, code_verifier: this.verifier, redirect_uri: REDIRECT };
    return this.form('/oauth/token', { ...fields, ...overrides });
  }

  refresh(refresh_token, overrides = {}) {
    return this.form('/oauth/token', { grant_type: 'refresh_token', refresh_token, ...overrides });
  }

  async tokens(path, overrides = {}) {
    const { status, body } = await this.redeem((await this.consent(path, overrides)).code);
    expect(status, JSON.stringify(body)).toBe(200);
    return body;
  }
}

export const ACCEPT = { Accept: 'application/json, text/event-stream' };

export const callWith = (address, credential, name = 'whoami', args = {}) =>
  post(address, toolCall(name, args), { ...ACCEPT, ...bearer(credential) });

export const WHOAMI = `
tools:
  whoami:
    result: \${{ caller }}
`;

/** Moves the clock on for the rest of the test, and leaves timers as they are. */
export function skipAhead(milliseconds) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + milliseconds, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}
