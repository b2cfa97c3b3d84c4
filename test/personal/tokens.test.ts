import { describe, expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { signedIn, Visitor } from '../access/visitor.ts';
import { connect, runCli } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { openWorkspace, problemsOf, writeFiles } from '../support/workspace.ts';
import { movingClock } from './clock.ts';
import { linkIn, OWN_FILE, serveOwn, startOwnApi } from './own-api.ts';

const stored = ({ store }) => store.db.selectFrom('personal_credentials').selectAll().execute();
const audited = async ({ access }) =>
  (await access.audit.list({ topic: 'credential' })).entries
    .reverse()
    .map((one) => `${one.actor} ${one.action} ${one.details.caller}`);

test('each caller acts as themselves, on sockets of their own, and one who has not connected sends nothing', async () => {
  const { api, ann, bob, runtime } = await serveOwn();
  const token = api.issue('ann');
  expect((await ann.paste(` ${token}\r\n`)).status).toBe(204);
  expect((await ann.call('whoami')).data.name).toBe('ann');

  const refused = await bob.call('late');
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining('has not connected') });
  expect(JSON.stringify(refused)).toContain('not_connected');
  expect(api.requests).toHaveLength(1);
  expect((await bob.call('maybe')).text).toBe('public');
  expect(linkIn((await bob.call('maybe', { own: true })).text)).toBeDefined();

  await bob.paste(api.issue('bob'));
  for (let round = 0; round < 3; round++) for (const one of [ann, bob]) await one.call('write');
  expect(api.writes).toEqual(['ann', 'bob', 'ann', 'bob', 'ann', 'bob']);
  expect([...api.sockets.values()].filter((names) => names.size > 1)).toEqual([]);
  expect(JSON.stringify(await stored(runtime))).not.toContain(token);
  expect((await ann.api('GET', '/api/me/credentials')).body).toMatchObject([
    { server: 'own', connection: 'pasted', origin: api.url, method: 'token', connected: true },
    { connection: 'signed', method: 'oauth', connected: false, connectedAt: null },
  ]);
});

test.each(['cached', 'through'])(
  '%s: a shared cache is kept per caller, and ends with the credential',
  async (tool) => {
    const { api, ann, bob } = await serveOwn();
    await ann.paste(api.issue('ann'));
    const diary = async (one) => (await one.call(tool)).text;
    expect([await diary(ann), await diary(ann)]).toEqual(Array(2).fill(expect.stringContaining('diary of ann')));
    expect(api.requests).toHaveLength(1);
    expect(await diary(bob)).toContain('has not connected');
    await bob.paste(api.issue('bob'));
    expect(await diary(bob)).toContain('diary of bob');
    await ann.paste(api.issue('ann-at-work'));
    expect(await diary(ann)).toContain('diary of ann-at-work');
    await ann.api('DELETE', '/api/me/credentials/own/pasted');
    expect(await diary(ann)).toContain('has not connected');
  },
);

test('a token that the API repeats reaches neither the model nor the record, even from the cache', async () => {
  const { api, ann, runtime } = await serveOwn();
  const token = api.issue('ann');
  await ann.paste(token);
  expect([(await ann.call('echo')).data, (await ann.call('echo')).data]).toEqual(Array(2).fill({ token: '[secret]' }));
  expect(JSON.stringify(await runtime.store.db.selectFrom('runs').selectAll().execute())).not.toContain(token);
});

test('a token that was revoked upstream gives the link, writes nothing and leaves the server healthy', async () => {
  const { api, ann, admin } = await serveOwn();
  await ann.paste(api.issue('ann'));
  api.owners.clear();
  const { text } = await ann.call('write');
  expect(text).toMatch(/no longer accepts.*\nhttp:\S+$/s);
  expect([api.requests.length, api.writes]).toEqual([1, []]);
  expect((await admin.api('GET', '/api/servers')).body[0].health.status).toBe('healthy');
});

test('a refused token does not show as connected, until it is accepted again or replaced', async () => {
  const { api, ann, admin } = await serveOwn();
  const token = api.issue('ann');
  const shown = async () => {
    const { connected, refused } = (await ann.api('GET', '/api/me/credentials')).body[0];
    expect((await admin.api('GET', '/api/credentials')).body[0].refused).toBe(refused);
    return { connected, refused };
  };
  await ann.paste(token);
  for (const mend of [() => api.owners.set(token, 'ann') && ann.call('whoami'), () => ann.paste(api.issue('ann'))]) {
    api.owners.clear();
    await ann.call('whoami');
    expect(await shown()).toEqual({ connected: false, refused: true });
    await mend();
    expect(await shown()).toEqual({ connected: true, refused: false });
  }
});

test.each(['', 'a\nb-c-d', '令牌令牌', 'x'.repeat(9000)])(
  'a token that cannot be one is refused (%#)',
  async (token) => {
    const { ann } = await serveOwn();
    expect((await ann.paste(token)).status).toBe(400);
  },
);

describe('the link', () => {
  test('connects only the caller that it was made for, and only until it expires', async () => {
    const served = await serveOwn();
    const { api, ann, bob, admin, url } = served;
    const link = linkIn((await ann.call('whoami')).text);
    const [stranger, other] = [new Visitor(url), await signedIn(served, 'root@example.com', { role: 'admin' })];
    const give = (visitor, key, to = link) =>
      visitor.send('POST', '/api/connect/token', { link: to, key, token: api.issue('someone') });
    expect((await stranger.send('POST', '/api/connect/open', { link })).body).toEqual({ kind: 'key', own: null });
    for (const [visitor, key] of [[stranger], [other], [stranger, bob.key], [stranger, admin.key], [stranger, 'pb_no']])
      expect((await give(visitor, key)).status).toBe(403);
    expect((await give(stranger, ann.key, link.slice(0, -1))).status).toBe(410);
    expect(await stored(served.runtime)).toEqual([]);

    expect((await give(stranger, ann.key)).status).toBe(204);
    expect((await ann.call('whoami')).data.name).toBe('someone');
    movingClock().advance(31 * 60_000);
    expect((await give(stranger, ann.key)).body.error.code).toBe('expired');
  });

  async function asking(era, answer) {
    const served = await serveOwn();
    const capabilities = { elicitation: { url: {} } };
    const client = await connect(`${served.url}/s/own/mcp`, { era, key: served.ann.key, capabilities });
    const asked = [];
    client.fallbackRequestHandler = async ({ params }) => {
      asked.push(params);
      return answer(served, linkIn(params.url));
    };
    if (era !== 'old') client.setRequestHandler('elicitation/create', client.fallbackRequestHandler);
    return { ...served, client, asked };
  }

  // As a person does, it says yes first and connects a moment later.
  const connecting = ({ ann, api }, link) => {
    setTimeout(
      () => ann.browser.send('POST', '/api/connect/token', { link, key: ann.key, token: api.issue('ann') }),
      100,
    );
    return { action: 'accept' };
  };

  test.each(['modern', 'legacy', 'old'])('is opened by a %s client, after which the call goes on', async (era) => {
    const { client, asked, api } = await asking(era, connecting);
    const write = async () => (await client.callTool({ name: 'write', arguments: {} })).structuredContent?.name;
    expect([await write(), await write()]).toEqual(['ann', 'ann']);
    expect(asked).toMatchObject([{ mode: 'url', message: expect.stringContaining(api.url) }]);
    api.owners.clear();
    expect(await write()).toBe('ann');
    expect([asked.length, api.writes.length]).toEqual([2, 3]);
  });

  test('that the person declines ends the call with nothing sent', async () => {
    const { client, api } = await asking('modern', () => ({ action: 'decline' }));
    const { isError, content } = await client.callTool({ name: 'write', arguments: {} });
    expect([isError, content[0].text, api.requests]).toEqual([true, expect.stringContaining('/connect/'), []]);
  });
});

test('an admin sees who is connected and can disconnect them, and an ended key or account leaves nothing', async () => {
  const served = await serveOwn();
  const { api, ann, bob, admin, runtime } = served;
  const eve = await signedIn(served, 'eve@example.com');
  await ann.paste(api.issue('ann'));
  await bob.paste(api.issue('bob'));
  await eve.send('PUT', '/api/me/credentials/own/pasted', { token: api.issue('eve') });
  await ann.call('whoami');
  const { body } = await admin.api('GET', '/api/credentials');
  expect(body.map(({ caller }) => caller)).toEqual(['ann', 'bob', 'eve@example.com']);
  expect(JSON.stringify(body)).not.toContain('token-');

  await admin.api('DELETE', `/api/credentials/own/pasted/${body[0].callerId}`);
  expect((await ann.call('whoami')).text).toContain('has not connected');
  await runtime.access.keys.revoke('bob');
  await runtime.access.accounts.remove('eve@example.com', localIdentity());
  expect(await stored(runtime)).toEqual([]);
  expect(await audited(runtime)).toEqual([
    'ann credential.connected ann',
    'bob credential.connected bob',
    'eve@example.com credential.connected eve@example.com',
    expect.stringMatching(/^admin-\S+ credential.disconnected ann$/),
    'local credential.disconnected bob',
    'local credential.disconnected eve@example.com',
  ]);
});

test('a new origin gets no token, and changing it back revives none', async () => {
  const { api, ann, dir, runtime } = await serveOwn();
  const elsewhere = await startUpstream(() => ({}));
  const pointAt = async (url) => {
    writeFiles(dir, { '.env': `API=${url}\nCLIENT_SECRET=client-secret\n` });
    await runtime.refresh();
  };
  await ann.paste(api.issue('ann'));
  await pointAt(`${api.url}/v2`);
  expect((await ann.call('whoami')).data.name).toBe('ann');
  await pointAt(elsewhere.url);
  expect((await ann.call('whoami')).text).toContain('has not connected');
  await vi.waitFor(async () => expect(await audited(runtime)).toContain('local credential.disconnected ann'));
  await pointAt(api.url);
  expect([(await ann.call('whoami')).isError, elsewhere.requests]).toEqual([true, []]);
});

test("an admin cannot debug with another caller's credential, and nobody anonymous gets a link", async () => {
  const { api, ann, admin, call } = await serveOwn();
  await ann.paste(api.issue('ann'));
  const [{ callerId: caller }] = (await admin.api('GET', '/api/credentials')).body;
  const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'through' } });
  const { body } = await admin.api('POST', '/api/editor/files/own/debug', { source: OWN_FILE, request, caller });
  expect(body.error).toMatchObject({ code: 'not_connected', message: expect.stringContaining('as someone else') });
  const identity = { caller: { id: 'anonymous', scopes: [], claims: {} }, role: 'caller' };
  expect((await call('own/whoami', {}, { identity })).text).toMatch(/a key or has signed in\.$/);
  expect(api.requests).toEqual([]);
});

test.each([
  ['{ header: X-Api-Key }', 'x-api-key', 'own-token'],
  ['{ prefix: token }', 'authorization', 'token own-token'],
  ["{ prefix: 'Token token=' }", 'authorization', 'Token token=own-token'],
])('personal: %s, set on the command line', async (personal, header, value) => {
  const [{ url, requests }, away] = [await startUpstream(redirect), await startUpstream(() => ({}))];
  function redirect(_request, response) {
    response.writeHead(302, { location: away.url }).end();
  }
  const file = `connections: { api: { http: '${url}', auth: { personal: ${personal} } } }
tools: { get: { steps: [{ http: { connection: api, path: / } }] } }`;
  const { dir, call } = await openWorkspace({ 'servers/own.yaml': file });
  expect((await call('own/get')).text).toContain('patchbay credentials set own/api');
  await runCli(['credentials', 'set', 'own/api', '--dir', dir], { input: 'own-token\n' });
  expect((await call('own/get')).status).toBe('ok');
  expect([requests[0].headers[header], away.requests[0].headers[header]]).toEqual([value, undefined]);
});

test('the command line lists and removes credentials', async () => {
  const api = await startOwnApi();
  const { dir } = await openWorkspace({ 'servers/own.yaml': OWN_FILE, '.env': `API=${api.url}` });
  const cli = (args, input) => runCli(['credentials', ...args, '--dir', dir], { input });
  await cli(['set', 'own/pasted', '--as', 'ann@example.com'], api.issue('ann'));
  expect((await cli(['list'])).stdout).toMatch(/own\/pasted +ann@example.com +local:ann@example.com/);
  expect((await cli(['remove', 'own/pasted', '--caller', 'local:ann@example.com'])).code).toBe(0);
  expect((await cli(['list', '--json'])).stdout.trim()).toBe('[]');
});

test.each([
  ["connections: { a: { http: 'http://a.test', auth: { personal: true, bearer: x } } }", 'no shared account'],
  [
    "connections: { a: { http: 'http://a.test', auth: { personal: { clientId: x } } } }",
    'add "authorizationUrl" and "tokenUrl"',
  ],
  ['service: { command: x, personal: true }', 'Name the variable'],
  ['service: { command: x, env: { T: x }, personal: { env: T } }', 'each caller gives their own'],
  ["service: { url: 'http://a.test', headers: { Authorization: x }, personal: true }", 'no shared account'],
])('%s does not load', async (source, problem) => {
  expect((await problemsOf(source)).join()).toContain(problem);
});
