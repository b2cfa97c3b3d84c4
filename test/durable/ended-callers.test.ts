import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { callWith, HandClient, signedIn } from '../access/visitor.ts';
import { bearer, post, serveWorkspace } from '../support/serve.ts';
import { openWorkspace } from '../support/workspace.ts';
import { eventually, recordsOf, serverFile, startHoldingApi, WRITE_ASK_WRITE, yes } from './harness.ts';

const SHOP = '/s/shop/mcp';
const ANA = 'ana@example.com';

/** Two runs wait: one of a caller that is about to be ended, and then one of a caller that is not. */
async function waiting(kind) {
  const api = await startHoldingApi();
  const served = await serveWorkspace({ 'servers/shop.yaml': serverFile(api.top, WRITE_ASK_WRITE) });
  const visitor = await signedIn(served, ANA);
  const client = await HandClient.register(visitor);
  const tokens = await client.tokens(SHOP);
  const [grant] = (await visitor.send('GET', '/api/profile')).body.clients;
  const theirs = kind === 'key' ? await served.runtime.access.keys.create('leaver') : tokens.access_token;
  const other = kind === 'account' ? served.key : (await client.tokens(SHOP)).access_token;
  const ids = [];
  for (const credential of [theirs, other])
    ids.push((await callWith(served.url + SHOP, credential, 'refund')).body.result._meta['patchbay/pending'].run);
  return { ...served, api, visitor, client, tokens, grant, ids };
}

test.each([
  ['is disconnected', 'client', ({ visitor, grant }) => visitor.send('DELETE', `/api/profile/clients/${grant.id}`)],
  [
    'revokes its grant',
    'client',
    ({ client, tokens }) => client.form('/oauth/revoke', { token: tokens.refresh_token }),
  ],
  ['loses its key', 'key', ({ runtime }) => runtime.access.keys.revoke('leaver')],
  ['is disabled', 'account', ({ runtime }) => runtime.access.accounts.update(ANA, { disabled: true }, localIdentity())],
  ['is removed', 'account', ({ runtime }) => runtime.access.accounts.remove(ANA, localIdentity())],
])('a waiting run ends by itself when its caller %s', async (_what, kind, end) => {
  const served = await waiting(kind);
  const { runtime, url, key, api, ids } = served;
  await end(served);
  await eventually(async () => (await runtime.store.runs.get(ids[0])).error?.code).toBe('forbidden');
  expect((await runtime.durable.listApprovals()).map(({ run }) => run.id)).toEqual([ids[1]]);
  const late = await post(`${url}/api/approvals/${ids[0]}`, { key: 'approval', action: 'accept' }, bearer(key));
  expect([late.status, api.seen]).toEqual([409, ['first', 'first']]);
});

test('with nothing serving, a yes for a disconnected client is refused and ends the run', async () => {
  const { runtime, dir, api, ids, grant } = await waiting('client');
  await runtime.close();
  const { runtime: command } = await openWorkspace(dir);
  await command.store.db.deleteFrom('oauth_items').where('grant_id', '=', grant.id).execute();
  await expect(command.durable.answerQuestion(ids[0], 'approval', yes(), localIdentity())).rejects.toThrow(
    'no longer works',
  );
  expect([(await command.store.runs.get(ids[0])).error.code, api.seen]).toEqual(['forbidden', ['first', 'first']]);
});

test('a run of a deleted server does not go on under a new one with its id', async () => {
  const { runtime, api, ids } = await waiting('account');
  const change = { identity: localIdentity() };
  await new Publisher(runtime).remove('shop', change);
  await new Publisher(runtime).save('shop', 'tools: { refund: { result: other } }', change);
  await expect(runtime.durable.answerQuestion(ids[1], 'approval', yes(), localIdentity())).rejects.toThrow(
    'is now another',
  );
  await eventually(async () => (await recordsOf(runtime)).find(({ id }) => id === ids[1]).status).toBe('error');
  expect(api.seen).toEqual(['first', 'first']);
});
