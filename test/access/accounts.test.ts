import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { bearer, runCli, serveWorkspace } from '../support/serve.ts';
import { startCompanyProvider } from './company-provider.ts';
import { addAccount, HandClient, PASSWORD, signedIn, Visitor, WHOAMI } from './visitor.ts';

test('the users command adds, changes, lists and removes accounts while the server runs', async () => {
  const { url, dir, runtime } = await serveWorkspace({});
  const users = (args, input) => runCli(['users', ...args.split(' '), '--dir', dir], { input });
  const password = (await users('add Ana@Example.com --role editor --group sales')).stdout.trim();
  const stored = await runtime.store.db.selectFrom('accounts').select('password').executeTakeFirstOrThrow();
  expect(JSON.parse(stored.password).cost).toEqual({ N: 32_768, r: 8, p: 3 });
  const visitor = new Visitor(url);
  await visitor.signIn('ana@example.com ', password);
  expect(await visitor.user()).toMatchObject({ role: 'editor', caller: { groups: ['sales'] } });

  await users('set ana@example.com --role viewer --no-groups');
  expect(await visitor.user()).toMatchObject({ role: 'viewer', caller: { groups: [] } });
  await users('set ana@example.com --password-stdin', `${PASSWORD}\r\n`);
  expect(await visitor.user()).toBeNull();
  expect((await visitor.signIn('ana@example.com')).status).toBe(204);
  expect((await users('list')).stdout).toMatch(/ana@example.com\s+viewer/);
  expect((await users('add bo@example.com --password-stdin', 'short')).stderr).toContain('10 to 1000 characters');
  await runtime.access.keys.create('laptop', { email: 'Ana@example.com' });
  await runtime.access.keys.create('other', { email: 'bo@example.com' });
  expect((await users('remove ANA@example.com')).stderr).toContain('left as they are: laptop. ');
  expect(await visitor.user()).toBeNull();
});

test('changing a password needs the old one, and ends every other session', async () => {
  const served = await serveWorkspace({});
  const here = await signedIn(served, 'ana@example.com');
  const elsewhere = new Visitor(served.url);
  await elsewhere.signIn('ana@example.com');
  const change = (current) => here.send('PUT', '/api/profile/password', { current, password: 'another long password' });
  expect((await change('not the password')).status).toBe(400);
  expect((await change(PASSWORD)).status).toBe(204);
  expect([await here.user(), await elsewhere.user()]).toMatchObject([{ role: 'caller' }, null]);
});

test("a client's open stream ends when its owner's groups change, so it keeps no old rights", async () => {
  const served = await serveWorkspace({ 'servers/shop.yaml': WHOAMI });
  const client = await HandClient.register(await signedIn(served, 'ana@example.com', { groups: ['finance'] }));
  const { access_token } = await client.tokens('/s/shop/mcp');
  const stream = await fetch(`${served.url}/s/shop/mcp`, {
    headers: { ...bearer(access_token), accept: 'text/event-stream' },
  });
  await served.runtime.access.accounts.update('ana@example.com', { groups: [] }, localIdentity());
  expect(await stream.text()).toContain('event: endpoint');
});

test('guesses at a password are limited, even all at once, without locking its owner out elsewhere', async () => {
  const served = await serveWorkspace({ 'patchbay.yaml': 'trustedProxies: 1' });
  await addAccount(served, 'ana@example.com');
  const visitor = new Visitor(served.url);
  const from = (addresses) => ({ 'x-forwarded-for': addresses });
  const guesses = await Promise.all(
    [1, 2, 3, 4, 5, 6, 7].map((n) =>
      visitor.signIn('ana@example.com', `guess ${n}`, from(`192.0.2.${n}, 203.0.113.1`)),
    ),
  );
  expect(guesses.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429]);
  const locked = await visitor.signIn('ANA@example.com', PASSWORD, from('203.0.113.1'));
  expect([locked.status, Number(locked.headers.get('retry-after')) > 60]).toEqual([429, true]);
  expect((await visitor.signIn('ana@example.com', PASSWORD, from('203.0.113.2'))).status).toBe(204);
  expect((await visitor.signIn('nobody@example.com')).body).toEqual(guesses.find(({ status }) => status === 401).body);
});

test('the audit log says who changed what, page by page, and holds no secret', async () => {
  const served = await serveWorkspace({});
  const admin = await signedIn(served, 'ana@example.com', { role: 'admin' });
  await admin.send('PUT', '/api/servers/shop', WHOAMI);
  await admin.send('PUT', '/api/editor/variables/SHOP_KEY', { value: 'the-secret-value' });
  const { key } = (await admin.send('POST', '/api/keys', { name: 'ci' })).body;
  await admin.send('DELETE', '/api/keys/ci');
  await admin.send('POST', '/api/accounts', { email: 'bo@example.com' });
  await admin.send('PATCH', '/api/accounts/bo@example.com', { role: 'editor', password: PASSWORD });
  await admin.send('DELETE', '/api/servers/shop');
  expect((await admin.send('PATCH', '/api/accounts/ana@example.com', { role: 'viewer' })).status).toBe(409);

  const first = (await admin.send('GET', '/api/audit?limit=4')).body;
  const second = (await admin.send('GET', `/api/audit?limit=4&before=${first.next}`)).body;
  const entries = [...first.entries, ...second.entries].reverse();
  expect(entries.map(({ actor, action, target }) => `${actor} ${action} ${target}`)).toEqual(
    [
      'session.started 127.0.0.1',
      'server.saved shop',
      'secret.set SHOP_KEY',
      'key.created ci',
      'key.revoked ci',
      'account.created bo@example.com',
      'account.changed bo@example.com',
      'server.removed shop',
    ].map((line) => `ana@example.com ${line}`),
  );
  for (const secret of ['the-secret-value', key, PASSWORD]) expect(JSON.stringify(entries)).not.toContain(secret);
});

async function withProvider(more = '') {
  const company = await startCompanyProvider();
  const served = await serveWorkspace({ 'patchbay.yaml': company.oidcSettings + more });
  /** Gives who is then signed in, or why nobody is. */
  async function signInAs(person, tamper = (address) => address) {
    company.person = { email_verified: true, ...person };
    const visitor = new Visitor(served.url);
    let address = '/api/session/oidc?returnTo=/runs';
    while (!address.includes('#') && !address.startsWith(`${served.url}/runs`)) {
      const { location } = await visitor.send('GET', tamper(address));
      address = new URL(location, new URL(address, served.url)).href;
    }
    const [, token] = address.split('#refused=');
    return token ? (await visitor.send('GET', `/api/session/refusal?token=${token}`)).body.message : visitor.user();
  }
  return { ...served, signInAs };
}

test('the provider signs in those who have an account, and ties it to them', async () => {
  const served = await withProvider('  passwords: false\n');
  await addAccount(served, 'ana@example.com', { role: 'admin' });
  const ana = { sub: '1', email: 'Ana@example.com', name: 'Ana', groups: ['finance'] };
  expect(await served.signInAs({ ...ana, email_verified: undefined })).toContain('no verified email address');
  expect(await served.signInAs(ana, (address) => address.replace(/(callback.*state=)/, '$1x'))).toContain(
    'did not sign you in',
  );
  expect(await served.signInAs(ana)).toMatchObject({ role: 'admin', name: 'Ana', caller: { groups: ['finance'] } });
  expect(await served.signInAs({ ...ana, sub: '2' })).toContain('has no account here');
  expect(await served.signInAs({ sub: '3', email: 'bo@example.com' })).toContain('has no account here');
  expect((await new Visitor(served.url).signIn('ana@example.com')).status).toBe(403);
});

test('with "newAccounts", a first sign-in makes the account', async () => {
  const { signInAs } = await withProvider('    newAccounts: viewer\n');
  expect(await signInAs({ sub: '3', email: 'bo@example.com' })).toMatchObject({ role: 'viewer' });
});
