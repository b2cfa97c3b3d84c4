import { expect, test } from 'vitest';
import { startCompanyProvider } from '../access/company-provider.ts';
import { signedIn, Visitor } from '../access/visitor.ts';
import { serveWorkspace } from '../support/serve.ts';
import { keyHolder, linkIn, OWN_FILE, startOwnApi } from './own-api.ts';

async function setUp() {
  const [api, company] = [await startOwnApi(), await startCompanyProvider()];
  const served = await serveWorkspace({
    'patchbay.yaml': company.tokenSettings + company.oidcSettings.replace('signIn:\n', ''),
    'servers/own.yaml': OWN_FILE,
    '.env': `API=${api.url}\nCLIENT_SECRET=client-secret\n`,
  });
  const person = async (sub, claims) =>
    keyHolder(served.url, await company.sign(`${served.runtime.baseUrl}/s/own/mcp`, { sub, ...claims }), sub);
  const [ann, bob] = [await person('ann', { email: 'ann@example.com' }), await person('bob')];
  const link = linkIn((await ann.call('whoami')).text);
  const paste = (visitor, key) => visitor.send('POST', '/api/connect/token', { link, key, token: api.issue('ann') });
  return { ...served, company, person, ann, bob, link, paste };
}

test("a caller with the company's token connects by showing it, and nobody else can use the link", async () => {
  const { url, key, person, ann, bob, link, paste } = await setUp();
  const stranger = new Visitor(url);
  expect((await stranger.send('POST', '/api/connect/open', { link })).body).toEqual({ kind: 'token', own: null });
  const expired = await person('ann', { exp: 1 });
  for (const other of [undefined, bob.key, key, expired.key]) expect((await paste(stranger, other)).status).toBe(403);
  expect((await ann.call('whoami')).isError).toBe(true);

  expect((await paste(stranger, ann.key)).status).toBe(204);
  const renewed = await person('ann', { jti: 'another' });
  expect([(await renewed.call('whoami')).data.name, (await bob.call('whoami')).isError]).toEqual(['ann', true]);
});

test('or by signing in to the console at the same provider, for which the same address is not enough', async () => {
  const served = await setUp();
  const { url, company, ann, paste } = served;
  expect((await paste(await signedIn(served, 'ann@example.com'))).status).toBe(403);

  company.person = { sub: 'ann', email: 'ann@example.com', email_verified: true };
  const browser = new Visitor(url);
  for (let address = '/api/session/oidc?returnTo=/runs'; address !== `${url}/runs`; )
    address = new URL((await browser.send('GET', address)).location, new URL(address, url)).href;
  expect((await paste(browser)).status).toBe(204);
  expect((await ann.call('whoami')).data.name).toBe('ann');
});
