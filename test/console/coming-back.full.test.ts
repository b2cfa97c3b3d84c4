import { describe, expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { editorOn, openEditor } from '../editor/open-editor.ts';
import { servedWithMistakes } from '../insights/traffic.ts';
import { choose, openConsole } from '../support/browser.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { GREETER } from './api-client.ts';
import { button, openAs, PHONE, watchActions } from './people.ts';
import { REFUNDS } from './shop.ts';

vi.setConfig({ testTimeout: 90_000 });

const REPORT = {
  'servers/shop.yaml':
    'tools:\n  report: { result: done }\ntriggers:\n  yearly: { schedule: 0 0 1 1 *, tool: report }\n',
};

/** Whether its middle is on the screen with nothing over it. A click would scroll to it, which a person may not. */
const isInSight = (target) =>
  target.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test('a half-typed answer outlasts a look at its run and a reload, and is not sent incomplete', async () => {
  const served = await serveWorkspace({ 'servers/refunds.yaml': REFUNDS });
  await post(`${served.url}/s/refunds/mcp`, toolCall('refund', { order: 7 }), bearer(served.key));
  const page = await openConsole(served, '/approvals');
  const sent = watchActions(page);
  await page.getByLabel('Amount').fill('12.5');
  await page.getByRole('link', { name: 'Open the run' }).click();
  await page.getByRole('heading', { name: 'refund', exact: true }).waitFor();
  await page.reload();
  expect(await page.getByLabel('Amount').inputValue()).toBe('12.5');
  await button(page, 'Approve').click();
  await page.getByText('This needs an answer.').waitFor();
  expect(sent.join()).not.toContain('/api/approvals');
  await choose(page, 'Reason', 'Late');
  await button(page, 'Approve').click();
  await page.getByText('Refunded 12.5 (Late).').first().waitFor();
  expect(await page.evaluate(() => Object.values(sessionStorage).join())).not.toContain('12.5');
});

test('a draft outlasts a new group and a promotion, but not the loss of either', async () => {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const page = await openAs(served, 'editor', '/servers/greeter');
  const description = editorOn(page).field('Description');
  async function descriptionAfter(change) {
    const reloaded = page.waitForEvent('load');
    await served.runtime.access.accounts.update('editor@example.com', change, localIdentity());
    await reloaded;
    await description.waitFor();
    return () => description.inputValue();
  }
  async function type() {
    await description.fill('Unsaved work');
    await page.getByText('Unsaved', { exact: true }).waitFor();
  }
  await type();
  for (const gain of [{ groups: ['finance'] }, { role: 'admin' }])
    await expect.poll(await descriptionAfter(gain)).toBe('Unsaved work');
  for (const loss of [{ groups: [] }, { role: 'editor' }]) {
    await descriptionAfter(loss);
    expect(await page.evaluate(() => Object.values(sessionStorage).join())).not.toContain('Unsaved work');
    await type();
  }
});

test('Back returns to the finding that was unfolded, and a link with two times shows them', async () => {
  const page = await openConsole(await servedWithMistakes(), '/insights', PHONE);
  const unknown = page.getByRole('group', { name: 'Tool names that do not exist' });
  await button(unknown, '3 runs').click();
  const run = unknown.locator('a[href^="/runs/"]').first();
  await run.click();
  await page.getByRole('link', { name: 'Debug this' }).waitFor();
  expect(await button(page, 'Save as test').count()).toBe(0);
  await page.goBack();
  expect(await isInSight(run)).toBe(true);

  await page.goto('/insights?from=2020-01-01T00:00:00Z&to=2020-01-02T00:00:00Z');
  expect(await page.getByRole('combobox', { name: 'Time' }).innerText()).toBe('Custom range');
});

describe('the editor', () => {
  test("on a phone shows a tapped card's form, and a version can be restored", async () => {
    const { page, card, field, save, read } = await openEditor(REPORT, '/servers/shop', PHONE);
    await card('tools', 'report').tap();
    expect(await isInSight(page.getByRole('tab', { name: 'Settings' }))).toBe(true);
    await field('Description').fill('A mistake');
    await save();
    await button(page, 'Version history').tap();
    await page.getByRole('button', { name: /^Version 1/ }).tap();
    await expect.poll(() => isInSight(button(page, 'Restore')), { timeout: 10_000 }).toBe(true);
    await button(page, 'Restore').tap();
    await expect.poll(() => read('servers/shop.yaml')).toBe(REPORT['servers/shop.yaml']);
  });

  test('shows that Run now has started a run, below a long form', async () => {
    const { page } = await openEditor(REPORT, '/servers/shop?at=triggers&at=yearly');
    await button(page, 'Run now').evaluate((element) => element.scrollIntoView({ block: 'end' }));
    await button(page, 'Run now').press('Enter');
    expect(await isInSight(page.getByText('The run has started.'))).toBe(true);
  });

  test('opens from a link to debug a run that is gone', async () => {
    const { page, card } = await openEditor(REPORT, '/servers/shop?debug=gone');
    await page.getByRole('link', { name: 'Open the editor without it' }).click();
    await card('tools', 'report').waitFor();
  });
});
