import { expect, test } from 'vitest';
import { choose, expectAccessible, openConsole } from '../support/browser.ts';
import { servedWithMistakes } from './traffic.ts';

test('a finding leads to its runs and to its place in the editor, and a tool to its executions', async () => {
  const page = await openConsole(await servedWithMistakes(), '/');
  await page.getByRole('link', { name: 'Insights' }).click();
  const wrong = page.getByRole('group', { name: 'Arguments that callers get wrong' });
  await wrong.getByRole('button', { name: '6 runs' }).click();
  expect(await page.getByRole('group').count()).toBe(8);
  await expectAccessible(page);
  await wrong.locator('a[href^="/runs/"]').first().click();
  await page.getByRole('heading', { name: 'find_orders' }).first().waitFor();
  await page.getByText('"limit" must be integer').first().waitFor();
  await page.goBack();

  await page.getByRole('group', { name: 'never called' }).getByRole('link', { name: 'Open in the editor' }).click();
  await expect.poll(() => page.getByLabel('Description').first().inputValue()).toContain('Archives the orders');
  await page.goBack();

  await choose(page, 'Server', 'shop');
  await expect.poll(() => page.getByRole('group').count()).toBe(6);
  await page
    .getByRole('link', { name: 'shop/ find_orders' })
    .or(page.getByRole('link', { name: 'shop/find_orders' }))
    .click();
  await page.getByText('41 runs').waitFor();
}, 90_000);

test('a partial report says so, and the page asks again until it is whole', async () => {
  const page = await openConsole(await servedWithMistakes(), '/');
  let partial = { read: 5000, records: 1_000_000 };
  await page.route('**/api/insights*', async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), partial } }),
  );
  await page.getByRole('link', { name: 'Insights' }).click();
  const notice = page.getByText('This covers 5,000 of 1,000,000 records so far.');
  await notice.waitFor();
  await expectAccessible(page);
  partial = undefined;
  await notice.waitFor({ state: 'hidden' });
  await page.getByRole('group', { name: 'never called' }).waitFor();
}, 90_000);
