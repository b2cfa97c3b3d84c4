import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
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
