import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { checkWorkspace } from '../../src/authoring/review/check-workspace.ts';
import { snapshotOf } from '../../src/authoring/review/scratch-runtime.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { serveWorkspace, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { signedIn } from './visitor.ts';

// Nothing here is ever connected to: each text is only saved, refused or checked.
const SHOP = `
toolRules:
  wipe: { confirm: { approvers: { groups: [it] } } }
tools:
  refund:
    steps:
      - ask: Sure?
      - if: \${{ args.sum > 100 }}
        ask: { message: Refund?, approvers: { groups: [managers], keys: [cfo] } }
      - http: { url: 'https://a.listed.invalid/refund', method: POST }
  close: { confirm: { approvers: { users: [cfo@example.com] } }, result: 1 }
  year_end: { steps: [call: { tool: shop/close }, log: Closed] }
  wipe: { result: 1 }
  hello: { result: 1 }
`;

const approval = (file) => file.tools.refund.steps[1];
const WIDER = {
  'another group': (file) => approval(file).ask.approvers.groups.push('staff'),
  'no approvers': (file) => delete approval(file).ask.approvers,
  'a higher threshold': (file) => Object.assign(approval(file), { if: '${{ args.sum > 9000 }}' }),
  'going on after a no': (file) => Object.assign(approval(file).ask, { onDecline: 'continue' }),
  'the write before the approval': ({ tools: { refund } }) => refund.steps.push(...refund.steps.splice(1, 1)),
  'a plain confirm': (file) => Object.assign(file.tools.close, { confirm: true }),
  'a pattern of users': (file) => Object.assign(file.tools.close.confirm.approvers, { users: ['*@example.com'] }),
  'no call of the tool that asks': (file) => file.tools.year_end.steps.shift(),
  'a later rule that lifts it': (file) => Object.assign(file.toolRules, { 'w*': { confirm: false } }),
};
const NOT_FOR_EDITORS = {
  ...WIDER,
  'removing it': (file) => delete file.tools.refund,
  'renaming it out of its rule': ({ tools }) => Object.assign(tools, { erase: tools.wipe, wipe: undefined }),
};

function changed(change) {
  const file = parse(SHOP);
  change(file);
  return stringify(file);
}

async function widenings(after, before = SHOP) {
  const snapshot = await snapshotOf(new FolderWorkspace(makeWorkspace({ 'servers/shop.yaml': after }), {}));
  const { problems } = await checkWorkspace(snapshot, new Map([['shop', before]]));
  return problems.map(({ message }) => message).filter((message) => message.startsWith('Widens'));
}

test('a check reports each change that weakens an approval, and none that tightens one', async () => {
  for (const [what, change] of Object.entries(WIDER)) expect(await widenings(changed(change)), what).not.toEqual([]);
  expect(await widenings(changed((file) => delete approval(file).ask.approvers.keys))).toEqual([]);
  const hosted = (rule) => stringify({ service: { command: 'never-started' }, toolRules: { 'delete_*': rule } });
  expect(await widenings(hosted({ confirm: true }), hosted({ confirm: { approvers: { groups: ['it'] } } }))).toEqual([
    'Widens access: "delete_*" no longer needs the approval of someone in the group "it".',
  ]);
});

test('an editor can neither save nor try such a change, but can change the rest and add approvers', async () => {
  const files = { 'servers/shop.yaml': SHOP, 'patchbay.yaml': 'editors: { hosts: ["*.listed.invalid"] }' };
  const editor = await signedIn(await serveWorkspace(files), 'ed@example.com', { role: 'editor' });
  const request = JSON.stringify(toolCall('hello'));
  for (const [what, change] of Object.entries(NOT_FOR_EDITORS)) {
    const source = changed(change);
    expect((await editor.send('PUT', '/api/servers/shop', source)).status, what).toBe(403);
    expect((await editor.send('POST', '/api/editor/files/shop/debug', { source, request })).status, what).toBe(403);
  }
  expect((await editor.send('PUT', '/api/servers/shop', `disabled: true\n${SHOP}`)).status).toBe(403);
  const source = changed(({ tools }) => {
    tools.refund.description = 'Pays back.';
    tools.hello.confirm = { approvers: { groups: ['it'] } };
  });
  expect((await editor.send('PUT', '/api/servers/shop', source)).status).toBe(200);
});
