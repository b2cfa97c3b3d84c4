import { hash, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { callWith, Visitor } from '../access/visitor.ts';
import { bearer, serveWorkspace } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';

/** An API that knows people by their tokens, with a provider whose codes and refresh tokens each work once. */
export async function startOwnApi() {
  const state = {
    owners: new Map(),
    refreshTokens: new Map(),
    grants: [],
    writes: [],
    expiresIn: 3600,
    fault: undefined,
  };
  const [codes, sockets] = [new Map(), new Map()];
  const issue = (name) => {
    const token = `token-${randomUUID()}`;
    state.owners.set(token, name);
    return token;
  };
  async function grant(request, response) {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const refuse = (status, error) => void response.writeHead(status).end(JSON.stringify({ error }));
    state.grants.push(form.grant_type);
    if (state.fault === 'hang') return undefined;
    if (state.fault === 'down') return void response.writeHead(503).end();
    if (request.headers.authorization !== `Basic ${btoa('patchbay:client-secret')}`)
      return refuse(401, 'invalid_client');
    const code = codes.get(form.code);
    const proven = code?.challenge === hash('sha256', form.code_verifier ?? '', 'base64url');
    const name = code
      ? proven && code.redirect === form.redirect_uri && code.name
      : state.refreshTokens.get(form.refresh_token);
    codes.delete(form.code);
    state.refreshTokens.delete(form.refresh_token);
    if (!name) return refuse(400, 'invalid_grant');
    const refresh_token = `refresh-${randomUUID()}`;
    state.refreshTokens.set(refresh_token, name);
    // Slow enough that calls which wait for one refresh really overlap with it.
    await sleep(100);
    return { token_type: 'bearer', access_token: issue(name), refresh_token, expires_in: state.expiresIn };
  }
  const upstream = await startUpstream((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://localhost');
    if (pathname === '/token') return grant(request, response);
    if (pathname === '/authorize') {
      const [code, redirect] = [randomUUID(), query.get('redirect_uri')];
      codes.set(code, { name: query.get('as') ?? 'ann', challenge: query.get('code_challenge'), redirect });
      const location = `${redirect}?${new URLSearchParams({ code, state: query.get('state') })}`;
      return void response.writeHead(302, { location }).end();
    }
    const token = request.headers.authorization?.split(' ')[1];
    const name = state.owners.get(token);
    if (!name) return void response.writeHead(401).end();
    sockets.set(request.socket, new Set(sockets.get(request.socket)).add(name));
    if (request.method === 'POST') state.writes.push(name);
    if (pathname === '/broken') return void response.writeHead(500).end(`diary of ${name}`);
    return pathname === '/echo' ? { token } : { name, diary: `diary of ${name}` };
  });
  return Object.assign(state, upstream, { issue, sockets });
}

export const OWN_FILE = `
name: Diaries
connections:
  pasted:
    http: \${{ env.API }}
    auth: { personal: true }
  signed:
    http: \${{ env.API }}
    auth:
      personal:
        authorizationUrl: /authorize
        tokenUrl: /token
        clientId: patchbay
        clientSecret: \${{ env.CLIENT_SECRET }}
        scopes: [read, write]
  open:
    http: \${{ env.API }}
tools:
  whoami:
    steps:
      - http: { connection: pasted, path: /me }
  signed:
    steps:
      - http: { connection: signed, path: /me }
  signed_write:
    steps:
      - http: { connection: signed, method: POST, path: /notes }
  write:
    steps:
      - http: { connection: pasted, method: POST, path: /notes }
  late:
    steps:
      - http: { connection: open, method: POST, path: /first, expect: 401 }
      - http: { connection: pasted, path: /me }
  maybe:
    input: { type: object, properties: { own: { type: boolean } } }
    steps:
      - set: public
      - if: \${{ args.own }}
        http: { connection: pasted, path: /me }
  cached:
    steps:
      - http: { connection: pasted, path: /me }
        cache: { for: 1h, shared: true }
  through:
    steps:
      - call: { tool: own/whoami }
        cache: { for: 1h, shared: true }
  echo:
    steps:
      - http: { connection: pasted, path: /echo }
        cache: 1h
  broken:
    steps:
      - http: { connection: pasted, path: /broken }
        retry: { times: 0 }
  asking:
    steps:
      - id: me
        if: \${{ true }}
        http: { connection: pasted, path: /me }
      - ask: Share \${{ steps.me.body.diary }}?
    result: \${{ steps.me.body.diary }}
`;

export const linkIn = (text) => /http:\S+\/connect\/(\S+)/.exec(text)?.[1];

/** Someone who has only a key, and a browser. */
export function keyHolder(url, key, name, server = 'own') {
  const browser = new Visitor(url);
  const api = (method, path, body) => browser.send(method, path, body, bearer(key));
  const call = async (tool, args, at = url) => {
    const { result, error } = (await callWith(`${at}/s/${server}/mcp`, key, tool, args)).body;
    return { ...result, text: result?.content[0].text ?? error.message, data: result?.structuredContent };
  };
  /** Goes as far as the address that the provider sends the browser back to. */
  const visitProvider = async (connection) => {
    const { body } = await api('POST', `/api/me/credentials/${server}/${connection}/oauth`);
    return (await fetch(`${body.url}&as=${name}`, { redirect: 'manual' })).headers.get('location');
  };
  return {
    key,
    browser,
    api,
    call,
    visitProvider,
    paste: (token, connection = 'pasted') => api('PUT', `/api/me/credentials/${server}/${connection}`, { token }),
    signIn: async (connection = 'signed') => browser.send('GET', await visitProvider(connection)),
  };
}

export async function withPeople(served, server) {
  const person = async (name) => keyHolder(served.url, await served.runtime.access.keys.create(name), name, server);
  const [ann, bob] = [await person('ann'), await person('bob')];
  return { ...served, person, ann, bob, admin: keyHolder(served.url, served.key, 'admin', server) };
}

export async function serveOwn() {
  const api = await startOwnApi();
  const files = { 'servers/own.yaml': OWN_FILE, '.env': `API=${api.url}\nCLIENT_SECRET=client-secret\n` };
  return { api, ...(await withPeople(await serveWorkspace(files))) };
}
