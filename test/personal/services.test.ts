import { expect, test } from 'vitest';
import { eventually, isRunning, plain, serviceFile } from '../services/hosting.ts';
import { startProtected } from '../services/protected-server.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { withPeople } from './own-api.ts';

const serve = async (service) => withPeople(await serveWorkspace({ 'servers/up.yaml': serviceFile(service) }), 'up');
const pidOf = async (person) => Number((await person.call('pid')).text);

async function serveProcesses(options = {}) {
  const served = await serve(plain({}, { protocol: 'legacy', personal: { env: 'OWN_TOKEN', ...options } }));
  await served.ann.paste('token-of-ann', 'service');
  await served.bob.paste('token-of-bob', 'service');
  return served;
}

test("each caller has a process with their own token, which is masked and stays out of the service's log", async () => {
  const { ann, bob, admin, url } = await serveProcesses();
  const client = await connect(`${url}/s/up/mcp`, { key: admin.key });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('pid');
  expect((await admin.call('pid')).text).toContain('/connect/');

  const [first, again, other] = await Promise.all([pidOf(ann), pidOf(ann), pidOf(bob)]);
  expect([again, other === first]).toEqual([first, false]);
  // Only a caller's own token is masked in their result, so this also shows whose it is.
  expect(JSON.parse((await ann.call('env')).text).OWN_TOKEN).toBe('[secret]');
  expect(JSON.stringify((await admin.api('GET', '/api/services/up/logs')).body)).not.toContain('OWN_TOKEN');
  expect((await admin.api('GET', '/api/services/up')).body.health.status).toBe('healthy');

  await ann.api('DELETE', '/api/me/credentials/up/service');
  await eventually(() => isRunning(first)).toBe(false);
  expect(await pidOf(bob)).toBe(other);
});

test('there are at most `max` processes, a busy one finishes first, and an idle one stops', async () => {
  const { ann, bob } = await serveProcesses({ max: 1, idle: '500ms' });
  const first = await pidOf(ann);
  const busy = ann.call('block', { ms: 300 });
  const second = await pidOf(bob);
  expect([(await busy).isError, isRunning(first)]).toEqual([undefined, false]);
  await eventually(() => isRunning(second)).toBe(false);
  expect(await pidOf(bob)).toBeGreaterThan(0);
});

test('a process that does not start fails its call with the cause', async () => {
  const { ann, admin } = await serve({ command: 'no-such-program', personal: { env: 'OWN_TOKEN' } });
  await ann.paste('token-of-ann', 'service');
  expect((await ann.call('anything')).text).toMatch(/did not start.*no-such-program/);
  expect((await admin.api('GET', '/api/services/up')).body.health.status).toBe('degraded');
});

test('each caller signs in to a remote service, whose tools are listed from then on, also after a restart', async () => {
  const upstream = await startProtected();
  const { ann, bob, url, dir, runtime } = await serve({ url: upstream.url, personal: true, checkEvery: '1h' });
  const listed = async (at, { key }) =>
    (await connect(`${at}/s/up/mcp`, { key })).listTools().then(({ tools }) => tools.map(({ name }) => name));
  expect(await listed(url, ann)).toEqual(['connect']);
  for (const tool of ['connect', 'echo']) expect((await ann.call(tool)).text).toContain('/connect/');

  expect((await ann.signIn('service')).status).toBe(303);
  expect(await listed(url, ann)).toContain('echo');
  expect([(await ann.call('echo')).isError, (await bob.call('echo')).isError]).toEqual([undefined, true]);
  const resources = async ({ key }) =>
    (await (await connect(`${url}/s/up/mcp`, { key })).listResources()).resources.length;
  expect([(await resources(ann)) > 0, await resources(bob)]).toEqual([true, 0]);

  upstream.valid.clear();
  const calls = await Promise.all([1, 2, 3, 4, 5].map(() => ann.call('echo', { leaked: upstream.issued[0] })));
  expect(calls.filter(({ isError, text }) => isError || text.includes(upstream.issued[0]))).toEqual([]);
  expect(upstream.grants).toEqual(['authorization_code', 'refresh_token']);

  upstream.valid.clear();
  upstream.refreshTokens.clear();
  expect((await ann.call('echo')).text).toMatch(/no longer accepts.*\/connect\/\S+$/s);
  await runtime.close();
  expect(await listed((await serveWorkspace(dir)).url, bob)).toContain('echo');
});
