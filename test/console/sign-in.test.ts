import { expect, test } from 'vitest';
import { routes } from '../../src/serve/api/routes.ts';
import { serveWorkspace } from '../support/serve.ts';
import { apiClient, GREETER, linkToken } from './api-client.ts';

const CONSOLE = { 'x-patchbay-console': '1' };

async function start() {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const send = apiClient({ url: served.url });
  const signIn = async (body) => {
    const reply = await send('POST /api/session', body, CONSOLE);
    const setCookie = reply.headers.get('set-cookie') ?? '';
    return { ...reply, setCookie, cookie: setCookie.split(';')[0] };
  };
  return { ...served, send, signIn };
}

test('every route that is not public refuses a stranger, and a plain key reaches only those for callers', async () => {
  const { url, send, runtime } = await start();
  const asCaller = apiClient({ url, key: await runtime.access.keys.create('plain') });
  for (const { key, role } of routes.filter((route) => route.role !== 'public')) {
    const route = key.replace(/:\w+/g, 'x');
    const refused = await send(route, undefined, CONSOLE);
    expect([key, refused.status, refused.body.error.code]).toEqual([key, 401, 'unauthorized']);
    expect([key, (await asCaller(route)).status === 403]).toEqual([key, role !== 'caller']);
  }
});

test('a link signs in once, even after signing out, and not after it expires', async () => {
  const { send, signIn, runtime } = await start();
  const token = linkToken(runtime);
  const both = await Promise.all([signIn({ token }), signIn({ token })]);
  expect(both.map(({ status }) => status).sort()).toEqual([204, 401]);
  const { cookie, setCookie } = both.find(({ status }) => status === 204);
  expect(setCookie).toMatch(/HttpOnly.*SameSite=Lax/);
  expect((await send('GET /api/session', undefined, { cookie })).body.user.role).toBe('admin');

  await send('DELETE /api/session', undefined, { cookie, ...CONSOLE });
  expect((await send('GET /api/servers', undefined, { cookie })).status).toBe(401);
  expect((await signIn({ token })).body.error.message).toContain('has been used');
  expect((await signIn({ token: linkToken(runtime, Date.now() - 1) })).body.error.message).toContain('expired');
  expect((await signIn({ token: `${linkToken(runtime)}x` })).status).toBe(401);
});

test('only an admin key signs in, and its session ends when it is revoked', async () => {
  const { send, signIn, runtime } = await start();
  expect((await signIn({ key: 'pb_wrong' })).status).toBe(401);
  expect((await signIn({ key: await runtime.access.keys.create('plain') })).status).toBe(403);

  const key = await runtime.access.keys.create('ada', { admin: true });
  const { cookie } = await signIn({ key });
  expect(cookie).not.toContain(key);
  expect((await send('GET /api/keys', undefined, { cookie })).status).toBe(200);
  await runtime.access.keys.revoke('ada');
  expect((await send('GET /api/keys', undefined, { cookie })).status).toBe(401);
});

test("another page cannot change anything with a visitor's session, or sign the visitor in", async () => {
  const { send, signIn, key, runtime } = await start();
  const { cookie } = await signIn({ key });
  const remove = (headers) => send('DELETE /api/servers/greeter', undefined, { cookie, ...headers });
  expect((await remove({})).status).toBe(403);
  expect((await remove({ ...CONSOLE, 'sec-fetch-site': 'same-site' })).status).toBe(403);
  expect((await send('POST /api/session', { key })).status).toBe(403);
  expect(runtime.catalog.servers.has('greeter')).toBe(true);
  expect((await remove({ ...CONSOLE, 'sec-fetch-site': 'same-origin' })).status).toBe(204);
});
