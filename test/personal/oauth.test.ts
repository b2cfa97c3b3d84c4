import { expect, onTestFinished, test, vi } from 'vitest';
import { Visitor } from '../access/visitor.ts';
import { serveWorkspace } from '../support/serve.ts';
import { movingClock } from './clock.ts';
import { serveOwn } from './own-api.ts';

test('a sign-in counts once, with the right state, in the browser that began it', async () => {
  const { api, ann, bob, url } = await serveOwn();
  const back = await ann.visitProvider('signed');
  expect(api.requests[0].url).toMatch(/code_challenge_method=S256.*scope=read\+write/);
  const code = async (visitor, address) => (await visitor.send('GET', address)).body.error?.code;
  expect(await code(ann.browser, back.replace(/state=./, 'state=~'))).toBe('expired');
  // The provider's page was forwarded: someone else signs in there, and comes back in their own browser.
  expect([await code(new Visitor(url), back), await code(bob.browser, back)]).toEqual(['expired', 'expired']);
  expect(api.grants).toEqual([]);

  const twice = await Promise.all([1, 2].map(() => ann.browser.send('GET', back)));
  expect(twice.map(({ status }) => status).sort()).toEqual([303, 410]);
  expect((await ann.browser.send('GET', back, undefined, { accept: 'text/html' })).location).toMatch(
    /^\/connect\/failed/,
  );
  expect(api.grants).toEqual(['authorization_code']);
  expect([(await ann.call('signed')).data.name, (await bob.call('signed')).isError]).toEqual(['ann', true]);
});

test('a sign-in that the person refuses, or whose key is revoked meanwhile, connects nothing', async () => {
  const { api, ann, bob, runtime } = await serveOwn();
  const refused = (await ann.visitProvider('signed')).replace(/code=[^&]+/, 'error=access_denied');
  expect((await ann.browser.send('GET', refused)).body.error.code).toBe('declined');
  const back = await bob.visitProvider('signed');
  await runtime.access.keys.revoke('bob');
  expect((await bob.browser.send('GET', back)).status).toBe(403);
  expect(api.grants).toEqual([]);
});

test.each(['expired', 'refused'])(
  'a token that is %s is refreshed once for many calls in two processes',
  async (how) => {
    const { api, ann, dir, url } = await serveOwn();
    const second = await serveWorkspace(dir);
    await ann.signIn();
    for (const at of [url, second.url]) await ann.call('signed', {}, at);
    if (how === 'expired') movingClock().advance(3_590_000);
    else api.owners.clear();
    const calls = Array.from({ length: 10 }, (_, index) => ann.call('signed_write', {}, index % 2 ? url : second.url));
    expect((await Promise.all(calls)).map(({ data }) => data?.name)).toEqual(Array(10).fill('ann'));
    expect([api.grants, api.writes.length]).toEqual([['authorization_code', 'refresh_token'], 10]);
  },
);

test('a refused refresh asks the person again, and is not tried twice', async () => {
  const { api, ann, runtime } = await serveOwn();
  await ann.signIn();
  api.owners.clear();
  api.refreshTokens.clear();
  for (const _ of [1, 2]) expect((await ann.call('signed_write')).text).toContain('/connect/');
  expect([api.grants, api.writes]).toEqual([['authorization_code', 'refresh_token'], []]);
  expect((await ann.api('GET', '/api/me/credentials')).body[1].connected).toBe(false);
  expect((await runtime.access.audit.list({ topic: 'credential' })).entries[0].action).toBe('credential.ended');
  await ann.signIn();
  expect((await ann.call('signed')).data.name).toBe('ann');
});

test.each([
  ['hang', 'no answer in time'],
  ['down', 'server_error'],
])('a provider that is %s fails the calls that wait for it, and the grant stays', async (fault, cause) => {
  const { api, ann, bob } = await serveOwn();
  await ann.signIn();
  api.owners.clear();
  await bob.signIn();
  api.fault = fault;
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  const shortened = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => timeout(700));
  onTestFinished(() => shortened.mockRestore());
  const waiting = Promise.all([ann.call('signed_write'), ann.call('signed_write')]);
  expect((await bob.call('signed')).data.name).toBe('bob');
  for (const { text } of await waiting) {
    expect(text).toMatch(new RegExp(`did not refresh your token.*${cause}`));
    expect(text).not.toContain('may have');
  }
  shortened.mockRestore();
  api.fault = undefined;
  expect([(await ann.call('signed_write')).data.name, api.writes]).toEqual(['ann', ['ann']]);
});

test('disconnecting during a refresh stays disconnected', async () => {
  const { api, ann } = await serveOwn();
  await ann.signIn();
  api.owners.clear();
  const calling = ann.call('signed');
  await vi.waitFor(() => expect(api.grants).toHaveLength(2), { interval: 2, timeout: 5000 });
  await ann.api('DELETE', '/api/me/credentials/own/signed');
  await calling;
  expect((await ann.call('signed')).text).toContain('has not connected');
});
