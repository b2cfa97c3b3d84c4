import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { bearer, serveWorkspace } from '../support/serve.ts';
import { callWith, HandClient, REDIRECT, signedIn, Visitor, WHOAMI } from './visitor.ts';

const FILES = { 'servers/shop.yaml': WHOAMI, 'servers/other.yaml': WHOAMI };
const SHOP = '/s/shop/mcp';

async function setUp(files = FILES) {
  const served = await serveWorkspace(files);
  const visitor = await signedIn(served, 'ana@example.com', { role: 'admin', groups: ['sales'] });
  const client = await HandClient.register(visitor);
  const status = async (token, path = SHOP) => (await callWith(served.url + path, token)).status;
  return { ...served, visitor, client, status };
}

test('a refusal leads a client to metadata that says all it needs', async () => {
  const { url } = await serveWorkspace(FILES);
  const visitor = new Visitor(url);
  for (const base of [url, url.replace('localhost', '127.0.0.1')]) {
    const metadata = `${base}/.well-known/oauth-protected-resource${SHOP}`;
    const { status, headers } = await callWith(base + SHOP);
    expect([status, headers.get('www-authenticate')]).toEqual([
      401,
      `Bearer resource_metadata="${metadata}", scope="mcp"`,
    ]);
    expect((await visitor.send('GET', metadata)).body).toMatchObject({
      resource: base + SHOP,
      authorization_servers: [url],
    });
  }
  const forged = { 'x-forwarded-host': 'elsewhere.invalid', 'x-forwarded-proto': 'https' };
  expect((await visitor.send('GET', '/.well-known/oauth-authorization-server', undefined, forged)).body).toMatchObject({
    issuer: url,
    token_endpoint: `${url}/oauth/token`,
    registration_endpoint: `${url}/oauth/register`,
    revocation_endpoint: `${url}/oauth/revoke`,
    code_challenge_methods_supported: ['S256'],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: true,
    token_endpoint_auth_methods_supported: expect.arrayContaining(['none']),
  });
});

test('a token acts as the person, at one address, without their role', async () => {
  const { url, client, status, runtime, visitor } = await setUp();
  const { access_token, refresh_token } = await client.tokens(SHOP);
  const { body } = await callWith(url + SHOP, access_token);
  expect(body.result.structuredContent).toMatchObject({ email: 'ana@example.com', groups: ['sales'] });
  expect(runtime.access.authenticateAt('shop', `Bearer ${access_token}`)).toMatchObject({ role: 'caller' });
  expect([await status(access_token, '/s/other/mcp'), await status(access_token, '/mcp')]).toEqual([401, 401]);
  expect(await status(refresh_token)).toBe(401);
  expect((await visitor.send('GET', '/api/keys', undefined, bearer(access_token))).status).toBe(401);
  expect((await client.refresh(refresh_token, { resource: `${url}/s/other/mcp` })).body.error).toBe('invalid_target');
  const stored = JSON.stringify(await runtime.store.db.selectFrom('oauth_items').selectAll().execute());
  for (const token of [access_token, refresh_token]) expect(stored).not.toContain(token);
});

test('a code works once, with its verifier, and its reuse ends what it gave', async () => {
  const { client, status, url } = await setUp();
  const { code, ...rest } = await client.consent(SHOP);
  expect(rest).toEqual({ state: 'some-state', iss: url });
  expect((await client.redeem(code, { code_verifier: 'x'.repeat(43) })).body.error).toBe('invalid_grant');
  const { access_token } = (await client.redeem(code)).body;
  expect(await status(access_token)).toBe(200);
  expect(await client.redeem(code)).toMatchObject({ status: 400, body: { error: 'invalid_grant' } });
  expect(await status(access_token)).toBe(401);

  const raced = (await client.consent(SHOP)).code;
  const replies = await Promise.all([1, 2, 3, 4].map(() => client.redeem(raced)));
  expect(replies.filter((reply) => reply.status === 200).length).toBeLessThanOrEqual(1);
});

test('refresh tokens rotate, and reusing an old one ends the grant', async () => {
  const { client, status } = await setUp();
  const first = await client.tokens(SHOP);
  const second = (await client.refresh(first.refresh_token)).body;
  expect(second.refresh_token).not.toBe(first.refresh_token);
  expect(await status(second.access_token)).toBe(200);
  expect(await client.refresh(first.refresh_token)).toMatchObject({ status: 400, body: { error: 'invalid_grant' } });
  expect(await status(second.access_token)).toBe(401);
  expect((await client.refresh(second.refresh_token)).body.error).toBe('invalid_grant');
});

test('a request that is wrong gets the error that the specification names', async () => {
  const { client, url } = await setUp();
  const unregistered = await client.authorize(SHOP, { redirect_uri: 'http://127.0.0.1:1456/elsewhere' });
  expect(unregistered).toMatchObject({
    status: 400,
    location: null,
    body: expect.stringContaining('invalid_redirect_uri'),
  });
  expect((await client.authorize(SHOP, { client_id: 'nobody' })).body).toContain('invalid_client');
  const errorOf = async (overrides) =>
    new URL((await client.authorize(SHOP, overrides)).location).searchParams.get('error');
  expect(await errorOf({ code_challenge: '', code_challenge_method: '' })).toBe('invalid_request');
  expect(await errorOf({ code_challenge_method: 'plain' })).toBe('invalid_request');
  expect(await errorOf({ resource: 'https://elsewhere.invalid/mcp' })).toBe('invalid_target');
  expect(await errorOf({ prompt: 'none' })).toBe('login_required');
  expect(await client.consent(SHOP, { allow: false })).toMatchObject({ error: 'access_denied', iss: url });
});

test('clients register as the well-known ones do', async () => {
  const { visitor, status } = await setUp();
  const ways = [
    ['https://client.invalid/api/mcp/auth_callback'],
    ['cursor://anysphere.cursor-mcp/oauth/callback'],
    ['http://localhost/callback', 'http://localhost:50123/callback'],
    [REDIRECT, 'http://127.0.0.1:1461/callback'],
  ];
  for (const [registered, redirect_uri = registered] of ways) {
    const redirect_uris = [registered, 'https://client.invalid/redirect'];
    const client = await HandClient.register(visitor, { redirect_uris, scope: 'claudeai' });
    const { code } = await client.consent(SHOP, { redirect_uri, scope: 'openid claudeai offline_access' });
    const { body } = await client.redeem(code, { redirect_uri });
    expect(await status(body.access_token), redirect_uri).toBe(200);
    expect(await status((await client.refresh(body.refresh_token)).body.access_token)).toBe(200);
  }
  for (const uri of ['javascript:alert(1)', 'http://client.invalid/callback', 'data:text/html,x']) {
    const { body } = await visitor.send('POST', '/oauth/register', { redirect_uris: [uri] });
    expect(body.error, uri).toBe('invalid_redirect_uri');
  }
});

test('only the browser that began a request, signed in, can answer it', async () => {
  const served = await setUp();
  const { location } = await served.client.authorize(SHOP);
  const answer = (visitor, headers) => visitor.send('POST', `${location}/answer`, { allow: true }, headers);
  expect((await answer(new Visitor(served.url))).status).toBe(401);
  expect((await answer(await signedIn(served, 'bo@example.com'))).status).toBe(410);
  expect((await answer(served.visitor, { 'sec-fetch-site': 'cross-site' })).status).toBe(403);
  expect((await answer(served.visitor, bearer(served.key))).status).toBe(403);
  expect((await answer(served.visitor)).status).toBe(200);
});

test('a token ends when it is revoked, its client disconnected or its account disabled', async () => {
  const { client, status, visitor, runtime } = await setUp();
  const endings = [
    ({ refresh_token }) => client.form('/oauth/revoke', { token: refresh_token }),
    async () =>
      visitor.send('DELETE', `/api/profile/clients/${(await visitor.send('GET', '/api/profile')).body.clients[0].id}`),
    () => runtime.access.accounts.update('ana@example.com', { disabled: true }, localIdentity()),
  ];
  for (const end of endings) {
    const tokens = await client.tokens(SHOP);
    expect(await status(tokens.access_token)).toBe(200);
    await end(tokens);
    expect(await status(tokens.access_token)).toBe(401);
    expect((await client.refresh(tokens.refresh_token)).body.error).toBe('invalid_grant');
  }
});

test("a client's metadata and keys are never fetched from a private address", async () => {
  const { visitor } = await setUp();
  let connections = 0;
  const trap = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await once(trap.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => trap.close());
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
    const address = `https://${host}:${trap.address().port}/client.json`;
    const refused = await new HandClient(visitor, address).authorize(SHOP);
    expect(refused, host).toMatchObject({ status: 400, body: expect.stringContaining('invalid_client') });
    await visitor.send('POST', '/oauth/register', { redirect_uris: [REDIRECT], sector_identifier_uri: address });
  }
  expect(connections).toBe(0);
});

test('with "builtIn: false" there is no authorization server', async () => {
  const { url } = await serveWorkspace({ ...FILES, 'patchbay.yaml': 'signIn: { builtIn: false }' });
  expect((await callWith(url + SHOP)).headers.get('www-authenticate')).toBe('Bearer');
  expect((await new Visitor(url).send('POST', '/oauth/register', { redirect_uris: [REDIRECT] })).status).toBe(404);
});
