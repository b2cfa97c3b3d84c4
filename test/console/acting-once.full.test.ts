import { expect, test, vi } from 'vitest';
import { openConsole } from '../support/browser.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { apiClient, GREETER } from './api-client.ts';
import { button, doubleClick, PAYMENTS, PHONE, watchActions } from './people.ts';

vi.setConfig({ testTimeout: 90_000 });

async function askToPay(invoices, source = PAYMENTS) {
  const served = await serveWorkspace({ 'servers/pay.yaml': source });
  const key = await served.runtime.access.keys.create('clerk');
  const ask = (invoice) => post(`${served.url}/s/pay/mcp`, toolCall('pay', { invoice }), bearer(key));
  for (const invoice of invoices) await ask(invoice);
  const page = await openConsole(served, '/approvals');
  return { ...served, page, ask, sent: watchActions(page) };
}

test('the card that slides under a double click is not approved', async () => {
  const { page, sent, runtime } = await askToPay(['A', 'B', 'C']);
  const gone = (invoice) => () => page.getByText(`with {"invoice":"${invoice}"}`).waitFor({ state: 'detached' });
  await doubleClick(page, button(page, 'Approve').first(), async () => {
    await gone('A')();
    await page.locator('button[type=submit]:enabled').first().waitFor();
  });
  await button(page, 'Deny').first().dblclick();
  await gone('B')();
  expect(sent).toHaveLength(2);
  expect((await runtime.store.runs.list({ status: 'waiting' })).runs).toMatchObject([
    { argsPreview: expect.stringContaining('C') },
  ]);
});

test('no answer is taken at the moment that a question answered elsewhere makes the others move', async () => {
  const { page, runtime } = await askToPay(['A', 'B']);
  await button(page, 'Approve').nth(1).waitFor();
  const onMoving = page.evaluate(
    () =>
      new Promise((resolve) => {
        new MutationObserver(() => {
          const buttons = document.querySelectorAll('button[type=submit]');
          if (buttons.length === 1) resolve({ disabled: buttons[0].disabled });
        }).observe(document.body, { childList: true, subtree: true });
      }),
  );
  const { runs } = await runtime.store.runs.list({ status: 'waiting' });
  await runtime.durable.cancel(runs.at(-1).id, { role: 'admin', caller: { id: 'local' } });
  expect(await onMoving).toEqual({ disabled: true });
  await button(page, 'Approve').click();
  await page.getByText('Approved', { exact: true }).waitFor();
});

test('a yes to a run whose caller has lost its key is not reported as approved', async () => {
  const { page, runtime } = await askToPay(['A']);
  await button(page, 'Approve').waitFor();
  // The next look at the list would take the question away.
  await page.route('**/api/approvals', () => {});
  await runtime.access.keys.revoke('clerk');
  await button(page, 'Approve').click();
  await page.getByText("its caller's credential no longer works").waitFor();
  expect(await page.getByText('Approved', { exact: true }).count()).toBe(0);
});

test('a run that fails straight after the yes shows its error in place of "Approved"', async () => {
  const { page } = await askToPay(['A'], PAYMENTS.replace(/result: .*/, 'steps: [{ fail: The bank is closed. }]'));
  await button(page, 'Approve').click();
  await page.getByText('The bank is closed.').waitFor();
  expect(await page.getByText('Approved', { exact: true }).count()).toBe(0);
});

test('a question stops offering Approve when it expires, even if the list cannot be fetched', async () => {
  const { page } = await askToPay(['A']);
  await page.clock.install();
  await page.reload();
  await button(page, 'Approve').waitFor();
  await page.route('**/api/**', (route) => route.abort());
  await page.clock.fastForward(20 * 86_400_000);
  await page.getByText('This question has expired').waitFor();
  expect(await button(page, 'Approve').count()).toBe(0);
});

test('double clicks and repeated submits make one key, one test and one import', async () => {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const { runId } = await served.call('greeter/greet', { who: 'Ada' });
  const page = await openConsole(served);
  const sent = watchActions(page);
  const dialog = page.getByRole('dialog');

  await button(page, 'Connect').dblclick();
  await button(page, 'Create a key').dblclick();
  await page.getByText('is filled in below').waitFor();
  await page.keyboard.press('Escape');
  await button(dialog, 'Close').click();

  await button(page, 'Import').click();
  await page.getByRole('radio', { name: /Client config/ }).click();
  await page.getByLabel('Config file').fill('{"mcpServers": {"notes": {"command": "no-such-program-here"}}}');
  await doubleClick(page, button(page, 'Preview'), () => button(page, 'Import 1 server').waitFor());
  await button(page, 'Import 1 server').dblclick();
  await page.getByText('Imported 1 server').waitFor();

  await page.goto(`/runs/${runId}`);
  await button(page, 'Save as test').click();
  await dialog.locator('form').evaluate((form) => [form.requestSubmit(), form.requestSubmit()]);
  await button(dialog, 'Done').waitFor();
  expect(sent.filter((request) => !request.includes('/editor/'))).toEqual([
    'POST /api/keys',
    'POST /api/imports/preview',
    'POST /api/imports',
    `POST /api/runs/${runId}/test`,
  ]);
});

test('Escape and a click outside ask before they drop typed text', async () => {
  const page = await openConsole(await serveWorkspace({}), '/services');
  const dialog = page.getByRole('dialog');
  await button(page, 'Add service').click();
  await page.keyboard.press('Escape');
  await dialog.waitFor({ state: 'detached' });

  await button(page, 'Add service').click();
  await page.getByLabel('Program').fill('npx');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await button(dialog, 'Keep editing').click();
  await expect
    .poll(() => page.mouse.click(5, 5).then(() => button(dialog, 'Discard').isVisible()), { timeout: 20_000 })
    .toBe(true);
  expect(await page.getByLabel('Program').inputValue()).toBe('npx');
  await button(dialog, 'Discard').click();
  await dialog.waitFor({ state: 'detached' });
});

test("the browser's Back drops neither typed text nor a key that is shown once", async () => {
  const page = await openConsole(await serveWorkspace({}));
  await page.getByRole('link', { name: 'Keys' }).click();
  await button(page, 'New key').click();
  await page.getByLabel('Name').fill('till');
  const back = () => page.evaluate(() => history.back());
  await back();
  await button(page, 'Keep editing').click();
  await button(page, 'Create').click();
  await page.getByText(/pb_[\w-]{32}/).waitFor();
  // One event for going back, and one for the return.
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener('popstate', () => location.pathname === '/keys' && resolve(undefined));
        history.back();
      }),
  );
  await button(page, 'Done').click();
  await back();
  await button(page, 'New server').click();
  await page.getByLabel('Name').fill('Mine');
  await button(page, 'Create').click();
  await page.getByText('Version 1 is live').waitFor();
  await back();
  await page.getByRole('heading', { name: 'Workflows', exact: true }).waitFor();
});

test('revoking a key that is revoked already says so and drops its row, and a phone shows which key it was', async () => {
  const served = await serveWorkspace({});
  await served.runtime.access.keys.create('till');
  const page = await openConsole(served, '/keys', PHONE);
  await page.getByRole('button', { name: /Revoke.*till/ }).click();
  await apiClient(served)('DELETE /api/keys/till');
  await button(page.getByRole('dialog'), 'Revoke').click();
  await page.getByText(/There is no key/).waitFor();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await page.getByRole('link', { name: 'till' }).count()).toBe(0);
  await page.goto('/audit');
  const { x, width } = await page.getByRole('cell', { name: /^Revoked.*till/ }).boundingBox();
  expect(x + width).toBeLessThanOrEqual(PHONE.viewport.width);
});
