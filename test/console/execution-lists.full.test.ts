import { expect, test, vi } from 'vitest';
import { choose, expectAccessible, openConsole } from '../support/browser.ts';
import { post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { apiClient, GREETER } from './api-client.ts';
import { storeRuns } from './stored-runs.ts';

vi.setConfig({ testTimeout: 90_000 });

const PATIENT = { timeout: 20_000 };
const HOUR = 3_600_000;
const PHONE = { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true };
const rowsOf = (page) => page.getByRole('table', { name: /Executions|执行记录/ }).locator('tbody tr');
const expectRows = (page, count) => expect.poll(() => rowsOf(page).count(), PATIENT).toBe(count);
const live = (page) => page.getByRole('switch', { name: 'Live' });

async function serveGreeter(count, describe = () => ({})) {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const start = Date.now() - HOUR;
  await storeRuns(served.runtime, count, (index) => ({ at: start + index, args: { who: index }, ...describe(index) }));
  return served;
}

test('after a crash, each figure leads to as many runs, and a stopped server is not live', async () => {
  const slow = 'access: public\ntools:\n  slow: { steps: [{ wait: 50s }] }\n  bad: { steps: [{ fail: No. }] }\n';
  const dir = makeWorkspace({ 'servers/shop.yaml': slow });
  const key = (await runCli(['keys', 'create', 'ops', '--admin', '--dir', dir])).stdout.trim();
  const first = await startServe(dir);
  await post(`${first.url}/s/shop/mcp`, toolCall('bad'));
  for (let id = 0; id < 3; id++) post(`${first.url}/s/shop/mcp`, toolCall('slow', {}, id)).catch(() => {});
  const page = await openConsole({ url: first.url, key }, '/runs?status=running');
  await expectRows(page, 3);
  await first.stop('SIGKILL');
  await expect.poll(() => live(page).isChecked(), PATIENT).toBe(false);
  await choose(page, 'Status', 'Waiting');
  await expectRows(page, 0);
  await startServe(dir, { port: first.port });
  await page.getByText('No run matches').waitFor();
  await expect.poll(() => live(page).isChecked(), PATIENT).toBe(true);

  await page.goto('/');
  const errors = page.getByRole('link', { name: /Failed calls/ });
  expect(await errors.innerText()).toBe('4');
  await errors.click();
  await expectRows(page, 4);
  await page.getByText('4 runs').waitFor();
  expect(await page.getByRole('combobox', { name: 'Status' }).innerText()).toBe('Failed or interrupted');
});

test("the Calls figure and its list begin at the same hour, and count an included tool's calls", async () => {
  const served = await serveWorkspace({
    'servers/greeter.yaml': GREETER,
    'servers/front.yaml': 'include: [greeter/*]',
  });
  const firstHour = (Math.floor(Date.now() / HOUR) - 23) * HOUR;
  await storeRuns(served.runtime, 1, () => ({ server: 'front', at: firstHour - 1 }));
  await storeRuns(served.runtime, 70, (index) => ({ server: 'front', at: Date.now() - HOUR + index }));
  await served.call('front/greet', { who: 'Ada' });
  const page = await openConsole(served);
  const calls = page.getByRole('row', { name: /\/s\/front\// }).getByRole('link', { name: /^71/ });
  await calls.click();
  await page.getByText('71 runs').waitFor();
  await rowsOf(page).filter({ hasText: 'front (from greeter)' }).getByRole('link').click();
  await page.getByText('Called on').waitFor();
});

test('a link with a custom range shows the same runs in any time zone', async () => {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const day = new Date(Date.now() - 72 * HOUR).toISOString().slice(0, 10);
  await storeRuns(served.runtime, 24, (hour) => ({ at: Date.parse(day) + hour * HOUR, args: { hour } }));
  const page = await openConsole(served, '/runs', { timezoneId: 'Asia/Shanghai' });
  await choose(page, 'Time', 'Custom range');
  await page.getByLabel('From', { exact: true }).fill(`${day}T18:00`);
  await page.getByLabel('To', { exact: true }).fill(`${day}T19:00`);
  await expectRows(page, 2);
  const other = await openConsole(served, page.url(), { timezoneId: 'Asia/Kolkata' });
  await expectRows(other, 2);
  for (const each of [page, other])
    expect((await rowsOf(each).allInnerTexts()).join()).toMatch(/"hour":11.*"hour":10/s);
  expect(await other.getByLabel('From', { exact: true }).inputValue()).toBe(`${day}T15:30`);
});

test("a deleted server's records can be filtered for, and offer no file to open", async () => {
  const served = await serveGreeter(3, () => ({ server: 'other', tool: 'count' }));
  await served.call('greeter/greet', { who: 'Ada' });
  await apiClient(served)('DELETE /api/servers/greeter');
  const page = await openConsole(served, '/runs');
  await choose(page, 'Server', 'greeter');
  await choose(page, 'Tool', 'greet');
  await expectRows(page, 1);
  await page.getByRole('link', { name: 'greet' }).click();
  expect(await page.getByRole('link', { name: 'greeter' }).getAttribute('href')).toBe('/runs?server=greeter');
  expect(await page.getByRole('link', { name: 'Debug this' }).count()).toBe(0);
});

test('coming back from a record keeps the place in the list', async () => {
  const served = await serveGreeter(200);
  const page = await openConsole(served, '/runs?server=greeter');
  await page.getByRole('button', { name: 'Load older runs' }).click();
  await expectRows(page, 100);
  const row = rowsOf(page).filter({ hasText: '{"who":120}' });
  await row.scrollIntoViewIfNeeded();
  const { y } = await row.boundingBox();
  const breadcrumb = () => page.getByRole('main').getByRole('link', { name: 'Executions' }).click();
  const ways = [() => page.goBack(), breadcrumb, () => page.reload().then(() => page.goBack())];
  for (const comeBack of ways) {
    await row.getByRole('link').click();
    await page.getByRole('heading', { name: 'Whole call' }).waitFor();
    await served.call('greeter/greet', { who: 'meanwhile' });
    await comeBack();
    await expectRows(page, 100);
    expect((await row.boundingBox()).y).toBe(y);
  }
  await live(page).click();
  await expectRows(page, 50);
  await expect.poll(() => page.getByText('meanwhile').count(), PATIENT).toBe(3);
  await page.getByText('203 runs').waitFor();
});

test('the list stays live through a search that reads far back', async () => {
  const served = await serveGreeter(30_000, (index) => index === 3 && { args: { who: 'Émile the elder' } });
  const page = await openConsole(served, '/runs');
  await page.getByRole('searchbox').fill('émile');
  await page.getByText('1 run', { exact: true }).waitFor();
  expect(await live(page).isChecked()).toBe(true);
  await served.call('greeter/greet', { who: 'ÉMILE the younger' });
  await page.getByText('2 runs').waitFor();
  expect((await rowsOf(page).allInnerTexts()).join()).toMatch(/younger.*elder/s);
});

test.each([
  ['en-US', '61 runs', 'Details'],
  ['zh-CN', '61 条记录', '详情'],
])('on a phone in %s, the list and a record fit the screen', async (locale, count, details) => {
  const served = await serveGreeter(60, (index) => ({
    at: Date.now() - 48 * HOUR + index,
    tool: 'a_tool_with_a_very_long_name_indeed_for_a_phone',
  }));
  await served.call('greeter/greet', { who: 'nobody' });
  const page = await openConsole(served, '/runs', { ...PHONE, locale });
  const scrollsSideways = () =>
    page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll('main, main *')]
        .filter((element) => element.scrollWidth > element.clientWidth + 1)
        .filter((element) => element.matches('html, main') || getComputedStyle(element).overflowX === 'auto')
        .map((element) => element.className),
    );
  await page.getByText(count).waitFor();
  expect(await rowsOf(page).first().innerText()).toMatch(/greet.*"who":"nobody".*There is nobody to greet/s);
  expect(await scrollsSideways()).toEqual([]);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'greet', exact: true }).click();
  const section = page.getByRole('region', { name: details });
  await section.getByRole('heading', { name: 'refuse' }).waitFor();
  expect(await section.evaluate((element) => element.scrollHeight <= element.clientHeight)).toBe(true);
  expect(await scrollsSideways()).toEqual([]);
});
