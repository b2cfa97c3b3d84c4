import { hash, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { bearer } from '../support/serve.ts';
import { listenLocally, sendJson, startRemote } from './remote-servers.ts';

/** A remote service behind an authorization server whose codes and refresh tokens each work once. */
export async function startProtected() {
  const state = { valid: new Set(), refreshTokens: new Set(), codes: new Map(), grants: [], issued: [], outage: false };
  const issuer = await listenLocally(async (request, response, body) => {
    const { pathname, searchParams: query } = new URL(request.url, issuer.origin);
    const { origin } = issuer;
    if (pathname === '/.well-known/oauth-authorization-server') {
      return sendJson(response, 200, {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      });
    }
    if (pathname === '/register') return sendJson(response, 201, { ...body, client_id: 'registered' });
    if (pathname === '/authorize') {
      const code = randomUUID();
      state.codes.set(code, query.get('code_challenge'));
      const location = `${query.get('redirect_uri')}?${new URLSearchParams({ code, state: query.get('state') })}`;
      return response.writeHead(302, { location }).end();
    }
    if (state.outage) return response.writeHead(503).end();
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    state.grants.push(form.grant_type);
    const granted = {
      authorization_code: () =>
        state.codes.get(form.code) === hash('sha256', form.code_verifier, 'base64url') && state.codes.delete(form.code),
      refresh_token: () => state.refreshTokens.delete(form.refresh_token),
      client_credentials: () => request.headers.authorization === `Basic ${btoa('robot:robot-secret')}`,
    }[form.grant_type]();
    if (!granted || form.resource !== remote.url) return sendJson(response, 400, { error: 'invalid_grant' });
    const tokens = { token_type: 'Bearer', access_token: randomUUID(), refresh_token: randomUUID() };
    state.valid.add(tokens.access_token);
    state.refreshTokens.add(tokens.refresh_token);
    state.issued.push(tokens.access_token, tokens.refresh_token);
    // Slow enough that calls which wait for one refresh really overlap with it.
    await sleep(100);
    sendJson(response, 200, tokens);
  });
  const remote = await startRemote('modern', {
    intercept(request, response) {
      if (request.url === '/about')
        return sendJson(response, 200, { resource: remote.url, authorization_servers: [issuer.origin] });
      if (state.valid.has(request.headers.authorization?.slice('Bearer '.length))) return false;
      return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${remote.origin}/about"` }).end();
    },
  });
  return Object.assign(state, { url: remote.url });
}

/** Does what an admin's browser does after "Sign in", up to the address that it is sent back to. */
export async function pressSignIn({ url, key }) {
  const begun = await fetch(`${url}/api/services/up/oauth`, { method: 'POST', headers: bearer(key) });
  if (!begun.ok) return undefined;
  const page = new URL((await begun.json()).url);
  if (!['localhost', '127.0.0.1'].includes(page.hostname)) throw new Error(`${page} is not a local mock.`);
  return (await fetch(page, { redirect: 'manual' })).headers.get('location');
}

export const comeBack = (address) => fetch(address, { redirect: 'manual' });
