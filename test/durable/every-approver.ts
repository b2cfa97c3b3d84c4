import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { Visitor } from '../access/visitor.ts';
import { bearer, connect, post, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { ASKS, eventually, serverFile, startHoldingApi, textOf, write } from './harness.ts';

export const REFUNDS = `refund:
  steps:
    - id: approval
      ask:
        message: Refund order \${{ args.order }}?
        approvers: { groups: [managers] }
    - ${write('refund')}
  result: Refunded, said \${{ steps.approval.approver.email }}.
close:
  confirm: { approvers: { groups: [managers] } }
  steps:
    - ${write('close')}`;

/** Ann calls. She is a manager and an admin herself, which must not help her. */
export async function makePeople({ runtime }) {
  const manager = (name, more) =>
    runtime.access.keys.create(name, { email: `${name}@example.com`, groups: ['managers'], ...more });
  return { ann: await manager('ann', { admin: true }), max: await manager('max'), mia: await manager('mia') };
}

export const inbox = async ({ url }, key, query = '') =>
  (await fetch(`${url}/api/approvals${query}`, { headers: bearer(key) })).json();

export const answer = ({ url }, key, run, more = {}) =>
  post(`${url}/api/approvals/${run}`, { key: 'approval', action: 'accept', ...more }, bearer(key));

/** What must hold on either store, with requests that land on different processes. */
export function approverTests(makeEnv) {
  test('an admin cannot approve their own call with a key or a password that came from them', async () => {
    const upstream = await startHoldingApi();
    const served = await serveWorkspace(makeWorkspace(), { env: await makeEnv() });
    const { url, runtime } = served;
    await new Publisher(runtime).save('shop', serverFile(upstream.top, REFUNDS), { identity: localIdentity() });
    const { ann } = await makePeople(served);
    const [groups, password] = [['managers'], 'a long password'];
    const keyFrom = async (key, name, more) =>
      (await post(`${url}/api/keys`, { name, email: `${name}@example.com`, groups, ...more }, bearer(key))).body.key;
    const refund = async (key) => {
      const client = await connect(`${url}/s/shop/mcp`, { key });
      return (await client.callTool({ name: 'refund', arguments: { order: 7 } }))._meta['patchbay/pending'].run;
    };
    const answerAs = async (email, run, current = password) => {
      const visitor = new Visitor(url);
      await visitor.send('POST', '/api/session', { email, password: current });
      return visitor.send('POST', `/api/approvals/${run}`, { key: 'approval', action: 'accept' });
    };

    const early = await keyFrom(ann, 'early', { admin: true });
    const run = await refund(ann);
    for (const key of [early, await keyFrom(ann, 'late'), await keyFrom(early, 'grandchild')]) {
      expect((await answer(served, key, run)).body.error.message).toContain('came from the person who made this call');
      expect(await inbox(served, key)).toEqual([]);
    }

    const { accounts, keys } = runtime.access;
    await post(`${url}/api/accounts`, { email: 'new@example.com', groups, password }, bearer(ann));
    const own = await accounts.withPassword('new@example.com', password);
    await accounts.update('new@example.com', { password: 'changed by its owner' }, own);
    expect((await answerAs('new@example.com', run, 'changed by its owner')).status).toBe(403);
    await accounts.create('boss@example.com', { groups, password: 'known only to the boss' }, localIdentity());
    await accounts.update('boss@example.com', { password }, await keys.verify(ann));
    expect((await answerAs('boss@example.com', run)).status).toBe(403);
    expect(upstream.seen).toEqual([]);

    // What Ann hands out is good for other people's calls, and a password from elsewhere is good for hers.
    expect((await answer(served, early, await refund(await keyFrom(ann, 'clerk')))).status).toBe(204);
    await accounts.update('boss@example.com', { password }, localIdentity());
    expect((await answerAs('boss@example.com', run)).status).toBe(204);
    await eventually(() => upstream.seen).toEqual(['refund', 'refund']);
  }, 30_000);

  test('of two approvers who answer at once on two replicas, one counts', async () => {
    const upstream = await startHoldingApi();
    const [dir, env] = [makeWorkspace(), await makeEnv()];
    const a = await serveWorkspace(dir, { env });
    await new Publisher(a.runtime).save('shop', serverFile(upstream.top, REFUNDS), { identity: localIdentity() });
    const b = await serveWorkspace(dir, { env });
    const { ann, max, mia } = await makePeople(a);
    const client = await connect(`${a.url}/s/shop/mcp`, { key: ann, capabilities: ASKS });
    let approved = 0;
    for (const action of ['accept', 'decline', 'accept', 'decline']) {
      const waiting = await client.callTool({ name: 'refund', arguments: { order: 7 } });
      const { run, handle } = waiting._meta['patchbay/pending'];
      const replies = await Promise.all([answer(a, max, run, { action }), answer(b, mia, run)]);
      expect(replies.map(({ status }) => status).sort()).toEqual([204, 409]);
      const winner = replies[0].status === 204 ? 'max' : 'mia';
      const isYes = winner === 'mia' || action === 'accept';
      approved += Number(isYes);
      const result = await client.callTool({ name: 'get_run_result', arguments: { run: handle } });
      expect(textOf(result)).toContain(isYes ? `said ${winner}@example.com` : 'max did not approve');
      expect((await answer(b, mia, run)).status).toBe(409);
    }
    await eventually(() => upstream.seen.length).toBe(approved);
    expect((await a.runtime.access.audit.list({ topic: 'approval' })).entries).toHaveLength(4);
  });
}
