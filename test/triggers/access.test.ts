import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { localIdentity } from '../../src/access/identity.ts';
import { withoutCredentials } from '../../src/authoring/publish/clear-credentials.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { reviewDraft } from '../../src/authoring/review/review-draft.ts';
import { runNow } from '../../src/runtime/triggers/run-now.ts';
import { builtInKinds } from '../../src/workflow/definition/kinds.ts';
import { bearer, post, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, problemsOf } from '../support/workspace.ts';
import { endedRuns, runsOf, SECRET } from './support.ts';

// Nothing here is ever connected to.
const SHOP = {
  connections: { api: { http: 'https://api.invalid', headers: { Authorization: '${{ env.API_KEY }}' } } },
  tools: {
    plain: { description: 'Plain.', result: '${{ args.text ?? "done" }}' },
    guarded: { description: 'Guarded.', allow: { groups: ['finance'] }, result: 'done' },
    refund: { description: 'Refunds.', steps: [{ http: { connection: 'api', path: '/refund', method: 'POST' } }] },
  },
};
const shop = (trigger) =>
  stringify({ ...SHOP, ...(trigger && { triggers: { added: { tool: 'plain', ...trigger } } }) });
const EDITOR = { caller: { id: 'user:ed', name: 'ed', scopes: [], claims: {} }, role: 'editor' };
const DAILY = { schedule: '0 0 29 2 *' };
const hmac = { secret: '${{ env.API_KEY }}', header: 'X-Mac' };

test("an editor's trigger reaches no further than the editor", async () => {
  const { runtime } = await openWorkspace({ 'servers/shop.yaml': shop() });
  const publisher = new Publisher(runtime);
  const refusal = async (trigger) =>
    publisher.refusal((await publisher.check('shop', shop(trigger))).server, EDITOR, 'save');
  for (const trigger of [DAILY, { webhook: true }, { on: 'tool.failing' }, { on: 'tool.failing', servers: ['shop'] }])
    expect(await refusal(trigger)).toBeUndefined();
  expect(await refusal({ ...DAILY, tool: 'guarded' })).toMatch(/not open to every caller/);
  expect(await refusal({ ...DAILY, tool: 'refund' })).toMatch(/uses the connection "api"/);
  expect(await refusal({ webhook: { hmac } })).toMatch(/has a secret/);
  expect(await refusal({ on: 'tool.failing', servers: ['sho*'] })).toMatch(/other servers/);
});

test('Run now needs the right to call the tool, and its run is the trigger’s', async () => {
  const { runtime } = await serveWorkspace({ 'servers/shop.yaml': shop({ ...DAILY, tool: 'guarded' }) });
  await expect(runNow(runtime, 'shop/added', EDITOR)).rejects.toThrow('needs the right');
  expect(await runsOf(runtime, 'shop/added')).toEqual([]);
  await runNow(runtime, 'shop/added', localIdentity());
  expect(await endedRuns(runtime, 'shop/added', 1)).toMatchObject([{ status: 'ok' }]);
});

test.each([
  [undefined, DAILY, /"added" now runs "plain" on a schedule/],
  [{ ...DAILY, disabled: true }, DAILY, /now runs "plain"/],
  [DAILY, { ...DAILY, tool: 'guarded' }, /now runs "guarded"/],
  [{ webhook: true }, { webhook: { hmac } }, /anyone who has its secret/],
  [{ webhook: { hmac } }, { webhook: { hmac, repeats: true } }, /repeated/],
  [{ on: 'tool.failing' }, { on: 'tool.failing', servers: ['*'] }, /now hears the events of \*/],
  [DAILY, { schedule: '0 1 29 2 *' }, /^$/],
])('a review notices a new way in: %j to %j', async (before, after, finding) => {
  const { runtime } = await openWorkspace({ 'servers/shop.yaml': shop(before) });
  const review = JSON.stringify(await reviewDraft(runtime, 'shop', shop(after)), null, 1).replaceAll('\\"', '"');
  expect(review.match(/Widens access.*/g)?.join() ?? '').toMatch(finding);
});

test('a secret that the file spells out is hidden from viewers', () => {
  expect(withoutCredentials(shop({ webhook: { hmac: { ...hmac, secret: SECRET } } }), builtInKinds)).not.toContain(
    SECRET,
  );
});

test('a trigger that could never hear anything is warned of', async () => {
  const source = 'tools: { post: { result: 1 } }\ntriggers: { paged: { on: tool.failing, tool: post } }';
  expect(await problemsOf(source)).toEqual([expect.stringMatching(/warning: .*hears only this server.*servers/)]);
});

test("a trigger whose tool needs a caller's own account is warned of, and its run says why it fails", async () => {
  const source = `connections: { api: { http: 'https://api.invalid', auth: { personal: true } } }
tools: { mine: { steps: [{ http: { connection: api, path: / } }] } }
triggers: { daily: { schedule: '0 0 29 2 *', tool: mine } }`;
  expect(await problemsOf(source)).toEqual([
    expect.stringMatching(/warning: .*own account at "api".*"daily" has none/),
  ]);
  const { runtime } = await openWorkspace({ 'servers/shop.yaml': source });
  await runNow(runtime, 'shop/daily', localIdentity());
  const [{ error }] = await endedRuns(runtime, 'shop/daily', 1);
  expect(error).toMatchObject({ code: 'not_connected', message: expect.stringContaining('a trigger has none') });
});

test('the command and the API list triggers and fire them', async () => {
  const dir = makeWorkspace({ 'servers/shop.yaml': shop({ webhook: true, args: { text: '${{ event.body.text }}' } }) });
  const ran = await runCli(['triggers', 'run', 'shop/added', '{"body":{"text":"hi"}}', '--json', '--dir', dir]);
  expect(JSON.parse(ran.stdout)).toMatchObject({ status: 'ok', result: { content: [{ text: 'hi' }] } });
  expect((await runCli(['triggers', '--dir', dir])).stdout).toMatch(
    /shop\/added +plain +\S+\/s\/shop\/hooks\/added .* ok/,
  );
  const { url, key } = await serveWorkspace(dir);
  const { body } = await post(`${url}/api/triggers/shop/added/run`, {}, bearer(key));
  const listed = await (await fetch(`${url}/api/triggers`, { headers: bearer(key) })).json();
  expect(listed).toMatchObject([{ id: 'shop/added', kind: 'webhook', lastRun: { id: body.run } }]);
});
