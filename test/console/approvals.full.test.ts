import { expect, test, vi } from 'vitest';
import { addAccount } from '../access/visitor.ts';
import { choose, expectAccessible, openConsole, openPage } from '../support/browser.ts';
import { startModel } from '../support/model.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { PHONE, switchAccount } from './people.ts';
import { REFUNDS } from './shop.ts';

vi.setConfig({ testTimeout: 90_000 });

const button = (scope, name) => scope.getByRole('button', { name, exact: true });

async function startRefund(path) {
  const served = await serveWorkspace({ 'servers/refunds.yaml': REFUNDS });
  await post(`${served.url}/s/refunds/mcp`, toolCall('refund', { order: 1042 }));
  const [{ id }] = (await served.runtime.store.runs.list({ status: 'waiting' })).runs;
  return { page: await openConsole(served, path(id)), record: () => served.runtime.store.runs.get(id) };
}

async function approveRefund(page) {
  await page.getByLabel('Amount').fill('12.5');
  await choose(page, 'Reason', 'Late');
  await button(page, 'Approve').click();
}

test('a question that a client cannot show is answered in the inbox', async () => {
  const { page, record } = await startRefund(() => '/');
  await page.getByRole('link', { name: 'Approvals 1' }).click();
  await page.getByLabel('Amount').fill('12.5');
  await button(page, 'Approve').click();
  await page.getByRole('alert').getByText('This needs an answer.').waitFor();
  await approveRefund(page);
  await page.getByText('Nothing is waiting').waitFor();
  await expect.poll(async () => (await record()).result?.content[0].text).toBe('Refunded 12.5 (Late).');
});

test('a waiting run shows its question on its record, and can be cancelled there', async () => {
  const { page, record } = await startRefund((id) => `/runs/${id}`);
  await button(page, 'Approve').waitFor();
  await button(page, 'Cancel run').click();
  await button(page.getByRole('dialog'), 'Cancel run').click();
  await page.locator('header').getByText('Cancelled').waitFor();
  expect((await record()).status).toBe('cancelled');
});

test("a tool's question is answered in the chat", async () => {
  const model = await startModel([{ calls: [['refunds__refund', { order: 1042 }]] }, { text: 'All done.' }]);
  const page = await openConsole(
    await serveWorkspace({ 'servers/refunds.yaml': REFUNDS }, { env: model.env }),
    '/chat',
  );
  await page.getByRole('textbox', { name: 'Message' }).fill('Refund 1042.');
  await button(page, 'Send').click();
  await approveRefund(page);
  await page.getByText('All done.').waitFor();
  expect(model.requests[1].messages.at(-1).text).toBe('Refunded 12.5 (Late).');
});

test('a manager with no console role approves on a phone, by the link that the caller was given', async () => {
  const served = await serveWorkspace({
    'servers/bank.yaml': 'tools:\n  pay:\n    confirm: { approvers: { groups: [managers] } }\n    result: Paid.',
  });
  const key = await served.runtime.access.keys.create('ann', { email: 'ann@example.com' });
  const call = JSON.stringify(toolCall('pay', { invoice: 0, to: 'Fjord\u202e AS' })).replace(
    ':0',
    ':12345678901234567890',
  );
  const { result } = (await post(`${served.url}/s/bank/mcp`, call, bearer(key))).body;
  await addAccount(served, 'max@example.com', { role: 'caller', groups: ['managers'] });
  const page = await openPage({ baseURL: served.url, ...PHONE });
  await switchAccount(page, 'max@example.com');
  await page.goto(/\/approvals\?run=\w+/.exec(result.content[0].text)[0]);
  await page.getByText('Called by ann (ann@example.com)').waitFor();
  expect(await page.getByRole('definition').allTextContents()).toEqual(['12345678901234567890', '"Fjord\\u{202e} AS"']);
  await page.getByLabel('Reason').fill('The invoice is right.');
  await expectAccessible(page);
  await button(page, 'Approve').click();
  await page.getByText('Nothing is waiting').waitFor();
  await expect
    .poll(() => served.runtime.store.runs.get(result._meta['patchbay/pending'].run))
    .toMatchObject({ status: 'ok', steps: [{ answeredBy: 'max@example.com', reason: 'The invoice is right.' }] });
});
