import { createServer } from 'node:http';
import { generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { listenForTest } from '../support/loopback.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { startCompanyProvider } from './company-provider.ts';
import { callWith, skipAhead, Visitor, WHOAMI } from './visitor.ts';

const SHOP = `${WHOAMI}
  orders:
    allow: { scopes: ['orders:read'] }
    result: orders
  payroll:
    allow: { groups: [finance] }
    result: payroll
`;

async function setUp(files = {}, more = '') {
  const company = await startCompanyProvider();
  const served = await serveWorkspace({
    'servers/shop.yaml': SHOP,
    'patchbay.yaml': company.tokenSettings + more,
    ...files,
  });
  return { ...served, company, shop: `${served.url}/s/shop/mcp` };
}

test("the official client calls a tool with the company provider's token", async () => {
  const { company, shop, url, runtime } = await setUp();
  company.person = { email: 'Ana@Example.com', groups: ['finance'] };
  const token = await company.issue(shop);
  const client = await connect(shop, { key: token });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['whoami', 'payroll']);
  expect((await client.callTool({ name: 'whoami' })).structuredContent).toMatchObject({
    id: 'token:company-client',
    email: 'ana@example.com',
    groups: ['finance'],
    scopes: ['tools'],
    claims: { iss: company.issuer },
  });
  expect(runtime.access.authenticateAt('shop', `Bearer ${token}`)).not.toBeInstanceOf(Promise);
  expect(company.requests.filter((path) => path === '/jwks')).toHaveLength(1);
  expect((await new Visitor(url).send('GET', '/.well-known/oauth-protected-resource/s/shop/mcp')).body).toMatchObject({
    resource: shop,
    authorization_servers: [company.issuer],
    scopes_supported: ['tools'],
  });
});

test('a token that is expired, unsigned, forged or meant for another place is refused as invalid_token', async () => {
  const { company, shop, url } = await setUp();
  const now = Math.floor(Date.now() / 1000);
  const tokens = {
    expired: await company.sign(shop, { exp: now - 60 }),
    endless: await company.sign(shop, { exp: undefined }),
    early: await company.sign(shop, { nbf: now + 60 }),
    unsigned: new UnsecuredJWT(company.claims(shop)).encode(),
    symmetric: await new SignJWT(company.claims(shop)).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
    otherKey: await company.sign(shop, {}, (await generateKeyPair('ES256')).privateKey),
    otherIssuer: await company.sign(shop, { iss: 'https://elsewhere.invalid' }),
    otherAudience: await company.issue('https://elsewhere.invalid/s/shop/mcp'),
    otherServer: await company.issue(`${url}/s/other/mcp`),
    noAudience: await company.sign(undefined),
    garbled: 'a.b.c',
  };
  expect((await callWith(shop, await company.sign(shop))).status).toBe(200);
  for (const [kind, token] of Object.entries(tokens)) {
    const { status, headers } = await callWith(shop, token);
    expect([status, headers.get('www-authenticate')], kind).toEqual([
      401,
      `Bearer error="invalid_token", resource_metadata="${url}/.well-known/oauth-protected-resource/s/shop/mcp", scope="tools"`,
    ]);
  }
  expect((await callWith(`${shop}?access_token=${await company.sign(shop)}`)).status).toBe(401);
});

test('a token that was good stops when it expires', async () => {
  const { company, shop } = await setUp();
  const token = await company.sign(shop, { exp: Math.floor(Date.now() / 1000) + 60 });
  expect((await callWith(shop, token)).status).toBe(200);
  skipAhead(70_000);
  expect((await callWith(shop, token)).status).toBe(401);
});

test('too little scope is a 403 that names all the scopes needed; a missing group gives nothing away', async () => {
  const { company, shop, url } = await setUp({ 'servers/stock.yaml': `allow: { scopes: [stock] }${WHOAMI}` });
  const challenge = async (address, scope, tool) => {
    const { status, headers, body } = await callWith(address, await company.sign(address, { scope }), tool);
    return status === 403
      ? headers.get('www-authenticate').replace(/resource_metadata="[^"]+", /, '')
      : (body.error?.code ?? 'ok');
  };
  expect(await challenge(shop, 'other', 'whoami')).toBe('Bearer error="insufficient_scope", scope="tools"');
  expect(await challenge(shop, 'tools', 'orders')).toBe('Bearer error="insufficient_scope", scope="tools orders:read"');
  expect(await challenge(`${url}/mcp`, 'tools', 'shop__orders')).toContain('scope="tools orders:read"');
  expect(await challenge(`${url}/s/stock/mcp`, 'tools', 'whoami')).toContain('scope="tools stock"');
  expect(await challenge(shop, 'tools orders', 'orders')).toBe('ok');
  expect(await challenge(shop, 'tools', 'payroll')).toBe(-32602);
});

test('one audience may stand for every address, and an unverified email address is left out', async () => {
  const { company, shop } = await setUp({}, '    audience: api://patchbay\n    groupsClaim: realm.roles\n');
  const claims = {
    email: 'boss@example.com',
    email_verified: false,
    realm: { roles: ['a'] },
    scope: undefined,
    scp: ['tools'],
  };
  const caller = (await callWith(shop, await company.sign('api://patchbay', claims))).body.result.structuredContent;
  expect([caller.email, caller.groups, caller.scopes]).toEqual([undefined, ['a'], ['tools']]);
});

test('with sign-in set up, /mcp asks a stranger to sign in though a server is public', async () => {
  const { url } = await setUp({ 'servers/open.yaml': `access: public${WHOAMI}` });
  expect((await callWith(`${url}/mcp`, undefined, 'open__whoami')).status).toBe(401);
  expect((await callWith(`${url}/s/open/mcp`)).status).toBe(200);
});

test('a provider that is away is a 503, and keys go on working', async () => {
  const { company, shop, key } = await setUp();
  company.stop();
  const { status, body } = await callWith(shop, await company.sign(shop));
  expect([status, body.error.message]).toEqual([503, expect.stringContaining(company.issuer)]);
  expect((await callWith(shop, key)).status).toBe(200);
});

test("a caller's token reaches no upstream, no step and no record", async () => {
  const upstream = createServer((request, response) => response.end(JSON.stringify(request.headers)));
  const upstreamUrl = await listenForTest(upstream);
  const relay = `tools:
  relay:
    steps:
      - id: up
        http: { url: "${upstreamUrl}/" }
    result: \${{ [steps.up.body, caller, request] }}
`;
  const { company, url, runtime } = await setUp({ 'servers/relay.yaml': relay });
  const token = await company.issue(`${url}/s/relay/mcp`);
  const { body } = await callWith(`${url}/s/relay/mcp`, token, 'relay');
  const everything = JSON.stringify([body, await runtime.store.db.selectFrom('runs').selectAll().execute()]);
  expect(body.result.content[0].text).toContain('host');
  expect(everything).not.toContain(token.split('.')[2]);
});
