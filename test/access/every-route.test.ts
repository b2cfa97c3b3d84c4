import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { routes } from '../../src/serve/api/routes.ts';
import { bearer, serveWorkspace } from '../support/serve.ts';
import { startCompanyProvider } from './company-provider.ts';
import { ROUTE_RULES } from './route-rules.ts';
import { ACCEPT, HandClient, signedIn, skipAhead, Visitor, WHOAMI } from './visitor.ts';

const LADDER = ['public', 'caller', 'viewer', 'editor', 'admin'];

test('every route has a rule, and the rule that it has is the one written down', () => {
  const written = Object.entries(ROUTE_RULES).flatMap(([role, keys]) => keys.map((key) => `${key}: ${role}`));
  expect(routes.map(({ key, role }) => `${key}: ${role}`).sort()).toEqual(written.sort());
});

/** Each kind of credential, with the role that it has in the API (`null`: it is refused) and its status on MCP. */
async function everyCredential() {
  const company = await startCompanyProvider();
  const settings = `${company.tokenSettings}  builtIn: true\n`;
  const served = await serveWorkspace({ 'servers/shop.yaml': WHOAMI, 'patchbay.yaml': settings });
  const { url, key, runtime } = served;
  const { keys, accounts } = runtime.access;
  const header = (credential) => ({ visitor: new Visitor(url), headers: bearer(credential) });
  const session = async (name, role) => ({ visitor: await signedIn(served, `${name}@example.com`, { role }) });
  const sessionBy = async (body) => {
    const visitor = new Visitor(url);
    await visitor.send('POST', '/api/session', body);
    return { visitor };
  };
  const admin = await session('admin', 'admin');
  const link = runtime.signer.sign('console-link', { nonce: 'once', expires: Date.now() + 60_000 });
  const doomed = await keys.create('doomed', { admin: true });
  const ownToken = (await (await HandClient.register(admin.visitor)).tokens('/s/shop/mcp')).access_token;
  const table = [
    ['nothing', header(undefined), 'public', 401],
    ['an unknown key', header('pb_unknown'), null, 401],
    ['a revoked key', header(doomed), null, 401],
    ['an expired key', header(await keys.create('brief', { admin: true, expiresIn: 1000 })), null, 401],
    ['a key', header(await keys.create('plain')), 'caller', 200],
    ['a key for other tools', header(await keys.create('narrow', { allow: ['other/*'] })), 'caller', 403],
    ['an admin key', header(key), 'admin', 200],
    ["an admin's token", header(ownToken), null, 200],
    ["the provider's token", header(await company.issue(`${url}/s/shop/mcp`)), null, 200],
    ["a caller's session", await session('caller', 'caller'), 'caller', 401],
    ["a viewer's session", await session('viewer', 'viewer'), 'viewer', 401],
    ["an editor's session", await session('editor', 'editor'), 'editor', 401],
    ["an admin's session", admin, 'admin', 401],
    ["a disabled admin's session", await session('gone', 'admin'), 'public', 401],
    ["the link's session", await sessionBy({ token: link }), 'admin', 401],
    ["a revoked key's session", await sessionBy({ key: doomed }), 'public', 401],
  ];
  await keys.revoke('doomed');
  await accounts.update('gone@example.com', { disabled: true }, localIdentity());
  skipAhead(2000);
  return table;
}

test('every role and kind of credential gets what its rule says on every route', { timeout: 120_000 }, async () => {
  const faults = [];
  for (const [who, { visitor, headers }, role, onMcp] of await everyCredential()) {
    const ping = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
    const mcp = await visitor.send('POST', '/s/shop/mcp', ping, { ...ACCEPT, ...headers });
    if (mcp.status !== onMcp) faults.push(`${who} on MCP: ${mcp.status}`);
    const rules = Object.entries(ROUTE_RULES).flatMap(([least, keys]) => keys.map((key) => [key, least]));
    // Signing out comes last, since it ends the session that is being tried.
    for (const [key, least] of rules.sort(
      ([a], [b]) => (a === 'DELETE /api/session') - (b === 'DELETE /api/session'),
    )) {
      const [method, path] = key.split(' ');
      const { status } = await visitor.send(method, path.replace(/:\w+/g, 'none'), undefined, headers);
      const admitted = role && LADDER.indexOf(role) >= LADDER.indexOf(least);
      const expected = admitted ? 'admitted' : role && role !== 'public' ? 403 : 401;
      const got = [401, 403, 500].includes(status) ? status : 'admitted';
      if (got !== expected) faults.push(`${who} on ${key}: ${status}, not ${expected}`);
    }
  }
  expect(faults).toEqual([]);
});

test('no page on another site can make a change with a session', async () => {
  const visitor = await signedIn(await serveWorkspace({}), 'admin@example.com', { role: 'admin' });
  for (const { key } of routes.filter((route) => !route.key.startsWith('GET'))) {
    const [method, path] = key.split(' ');
    const { status } = await visitor.send(method, path.replace(/:\w+/g, 'none'), undefined, {
      'x-patchbay-console': '',
    });
    expect(status, key).toBe(403);
  }
});
