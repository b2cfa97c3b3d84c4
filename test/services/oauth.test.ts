import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { bearer, post, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { eventually, host, serviceFile } from './hosting.ts';
import { comeBack, pressSignIn, startProtected } from './protected-server.ts';
import { startRemote } from './remote-servers.ts';

async function hostProtected({ connected = true } = {}) {
  const upstream = await startProtected();
  const hosted = await host({ url: upstream.url, checkEvery: '1h' }, { open: serveWorkspace });
  const api = (path, method) => fetch(`${hosted.url}/api/services/up${path}`, { method, headers: bearer(hosted.key) });
  if (connected) {
    await comeBack(await pressSignIn(hosted));
    await eventually(() => hosted.health().status).toBe('healthy');
  }
  return { ...hosted, upstream, api, signIn: async () => (await (await api('')).json()).signIn };
}

test('a service that needs a sign-in says so, works after one, and keeps its tokens encrypted', async () => {
  const hosted = await hostProtected({ connected: false });
  const { health, use, signIn, upstream, runtime, api } = hosted;
  expect(health()).toMatchObject({ status: 'down', lastError: expect.stringContaining('Sign in') });
  expect(await signIn()).toBe('needed');

  const callback = await pressSignIn(hosted);
  expect((await comeBack(callback.replace(/state=./, 'state=~'))).status).toBe(410);
  expect((await comeBack(callback)).headers.get('location')).toBe('/services/up');
  expect((await comeBack(callback)).status).toBe(410);
  await eventually(() => health().status).toBe('healthy');
  expect(await signIn()).toBe('connected');

  const { record } = await use('echo', { leaked: upstream.issued });
  const stored = await runtime.store.db.selectFrom('service_grants').selectAll().execute();
  expect(stored[0].sealed.split('.')).toHaveLength(5);
  for (const token of upstream.issued) expect(JSON.stringify([record, stored])).not.toContain(token);

  await api('/oauth', 'DELETE');
  await eventually(() => health().status).toBe('down');
  expect(await signIn()).toBe('needed');
});

test('five calls with an expired token make one refresh, and all succeed', async () => {
  const { use, upstream } = await hostProtected();
  upstream.valid.clear();
  const outcomes = await Promise.all([1, 2, 3, 4, 5].map(() => use('echo')));
  expect(outcomes.map(({ status }) => status)).toEqual(Array(5).fill('ok'));
  expect(upstream.grants).toEqual(['authorization_code', 'refresh_token']);
});

test('so do calls in two processes', async () => {
  const { dir, url, key, upstream } = await hostProtected();
  const other = await startServe(dir);
  const headers = { ...bearer(key), Accept: 'application/json, text/event-stream' };
  const call = async (base) => (await post(`${base}/s/up/mcp`, toolCall('echo'), headers)).body;
  await call(other.url);
  upstream.valid.clear();
  const replies = await Promise.all([url, other.url, url, other.url].map(call));
  expect(JSON.stringify(replies).match(/"text":"\{\}"/g)).toHaveLength(4);
  expect(upstream.grants).toEqual(['authorization_code', 'refresh_token']);
});

test('the sign-in outlasts an outage of the authorization server, but not a revocation', async () => {
  const { use, upstream, health, signIn } = await hostProtected();
  upstream.valid.clear();
  upstream.outage = true;
  const waiting = use('echo');
  await eventually(() => health().lastError).toContain('did not give a new one');
  upstream.outage = false;
  expect((await waiting).status).toBe('ok');

  upstream.valid.clear();
  upstream.refreshTokens.clear();
  expect((await use('echo')).text).toContain('Sign in');
  expect(await signIn()).toBe('needed');
});

test('a file that is pointed at another address does not take the token there', async () => {
  const { runtime, use } = await hostProtected();
  const other = await startRemote('modern');
  await new Publisher(runtime).save('up', serviceFile({ url: other.url }), { identity: localIdentity() });
  expect((await use('echo')).status).toBe('ok');
  expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('client credentials need no person', async () => {
  const upstream = await startProtected();
  const oauth = { grant: 'client_credentials', clientId: 'robot', clientSecret: '${{ env.ROBOT_SECRET }}' };
  const { use } = await host({ url: upstream.url, oauth }, { env: { ROBOT_SECRET: 'robot-secret' } });
  upstream.valid.clear();
  expect((await use('echo')).status).toBe('ok');
  expect(upstream.grants).toEqual(['client_credentials', 'client_credentials']);
});
