import { expect, test, vi } from 'vitest';
import { choose, openConsole } from '../support/browser.ts';
import { serveWorkspace } from '../support/serve.ts';
import { apiClient, GREETER } from './api-client.ts';
import { serveShop } from './shop.ts';
import { storeRuns } from './stored-runs.ts';

vi.setConfig({ testTimeout: 90_000 });

const ECHO = 'tools:\n  echo:\n    input: { type: object }\n    result: ${{ args }}\n';
const expectRows = (page, count) =>
  expect.poll(() => page.locator('tbody tr').count(), { timeout: 20_000 }).toBe(count);

test('the cause of a failed call is two clicks from the first view', async () => {
  const shop = await serveShop();
  await shop.track(1042);
  await shop.track(1043);
  const page = await openConsole(shop);
  await page.getByRole('link', { name: /Failed calls/ }).click();
  await page.getByRole('table', { name: 'Executions' }).waitFor();
  expect(await page.locator('tbody tr').innerText()).toMatch(/Failed.*track_order.*1043.*support-desk.*modern-client/s);
  await page.getByRole('link', { name: 'track_order' }).click();

  const details = page.getByRole('region', { name: 'Details' });
  await details.getByRole('heading', { name: 'parcel' }).waitFor();
  expect(await details.innerText()).toMatch(/\/parcels\/P2.*Unknown parcel.*Attempt 1.*503/s);
  await page.locator('.react-flow__node', { hasText: 'select id' }).click();
  await details.getByText('ada@example.com').waitFor();
  expect(await page.getByRole('link', { name: 'Debug this' }).getAttribute('href')).toMatch(/^\/servers\/shop\?debug=/);

  await page.getByRole('link', { name: /shop\/customer_orders/ }).click();
  await page.getByRole('link', { name: 'Parent run' }).click();
  await page.getByRole('heading', { name: 'track_order' }).waitFor();
});

test('the list is live, pages back, and searches far into the past', async () => {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const start = Date.now() - 7_200_000;
  await storeRuns(served.runtime, 30_000, (index) => ({
    at: start + index,
    args: { who: index === 3 ? 'needle' : index },
    caller: index === 9 ? 'bob' : 'ada',
  }));
  const page = await openConsole(served, '/runs');
  await expectRows(page, 50);
  await served.call('greeter/greet', { who: 'just now' });
  await page.getByText('just now').waitFor();
  await page.getByRole('button', { name: 'Load older runs' }).click();
  await expectRows(page, 100);

  await page.getByRole('searchbox').pressSequentially('needle');
  await page.getByText('{"who":"needle"}').waitFor();
  await page.reload();
  await expectRows(page, 1);
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await choose(page, 'Caller', 'bob');
  await page.getByText('{"who":9}').waitFor();
  await choose(page, 'Time', 'Last hour');
  await page.getByText('No run matches').waitFor();
});

test('markup in a record stays text, and 5 MB values are drawn a piece at a time', async () => {
  const served = await serveWorkspace({ 'servers/echo.yaml': ECHO });
  const markup = '<img src=x onerror=alert(1)>';
  const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, name: `Row number ${id}`, tags: ['a', 'b'] }));
  const { runId } = await served.call('echo/echo', { markup, text: '字'.repeat(1_700_000), rows });
  const page = await openConsole(served, `/runs/${runId}`);
  const shown = page.getByRole('figure', { name: 'Arguments' });
  await shown.getByText(markup).waitFor();
  await shown.getByRole('button', { name: /characters left/ }).click();
  await shown.getByRole('button', { name: 'Show more (99,950 left)' }).click();
  await shown.getByRole('button', { name: 'Show more (99,750 left)' }).waitFor();
  const size = await page.evaluate(() => [document.querySelectorAll('*').length, document.body.textContent.length]);
  expect(size[0]).toBeLessThan(10_000);
  expect(size[1]).toBeLessThan(100_000);
  expect(await page.locator('main img').count()).toBe(0);
});

test('a record is saved as a test that passes', async () => {
  const shop = await serveShop();
  const { runId } = await shop.call('shop/track_order', { order: 1042 });
  const page = await openConsole(shop, `/runs/${runId}`);
  await page.getByRole('button', { name: 'Save as test' }).click();
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page
    .getByRole('dialog', { name: /^Saved as tests\// })
    .getByText(/Rotterdam/)
    .waitFor();
  expect((await apiClient(shop)('POST /api/tests/run', {})).body.results).toMatchObject([{ status: 'passed' }]);
});

test('a long run opens on its failed step, without drawing every step before it', async () => {
  const steps = [
    { each: { in: '${{ args.items }}', steps: [{ id: 'check', if: '${{ item === 900 }}', fail: 'Bad.' }] } },
  ];
  const served = await serveWorkspace({
    'servers/loop.yaml': JSON.stringify({ tools: { loop: { input: { type: 'object' }, steps } } }),
  });
  const { runId } = await served.call('loop/loop', { items: [...Array(1000).keys()] });
  const page = await openConsole(served, `/runs/${runId}`);
  await page.getByRole('heading', { name: 'check[900]' }).waitFor();
  await page.getByRole('button', { name: 'Show more (698 left)' }).waitFor();
});
