import { expect, test, vi } from 'vitest';
import { addAccount, PASSWORD } from '../access/visitor.ts';
import { openConsole, openPage } from '../support/browser.ts';
import { bearer, connect, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';
import { GREETER } from './api-client.ts';
import { button, LINKED, PAYMENTS, PHONE } from './people.ts';
import { FILESYSTEM } from './shop.ts';

vi.setConfig({ testTimeout: 90_000 });

const row = (page, name) => page.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });

async function pick(page, server, action) {
  await button(page, `More for ${server}`).click();
  await page.getByRole('menuitem', { name: action }).click();
}

test('a page says so while Patchbay is away, in place of Healthy, and recovers', async () => {
  const service = { command: process.execPath, args: [FILESYSTEM, '.'] };
  const dir = makeWorkspace({ 'servers/files.yaml': JSON.stringify({ service }) });
  const key = (await runCli(['keys', 'create', 'me', '--admin', '--dir', dir])).stdout.trim();
  const { url, port, stop } = await startServe(dir);
  const page = await openConsole({ url, key }, '/services/files');
  const healthy = page.getByText('Healthy', { exact: true });
  await healthy.waitFor();
  await stop();
  await page.getByText('Patchbay is not answering').waitFor();
  expect(await healthy.count()).toBe(0);
  await button(page, 'Restart').click();
  await page.getByText('Patchbay cannot be reached').waitFor();
  // This view's script has not been fetched yet.
  await page.getByRole('link', { name: 'Keys' }).click();
  await page.getByText('This could not be loaded').waitFor();

  await startServe(dir, { port });
  await page.getByRole('link', { name: 'me', exact: true }).waitFor();
  await page.goBack();
  await healthy.waitFor();
});

test("a proxy's error page counts as Patchbay being away", async () => {
  const page = await openConsole(await serveWorkspace({ 'servers/greeter.yaml': GREETER }));
  await page.getByText('Healthy').waitFor();
  await page.route('**/api/**', (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' }));
  await row(page, 'Greeter').getByText('Unknown').waitFor();
  await page.unrouteAll();
  await page.getByText('Healthy').waitFor();
});

test('Disable and Delete name the servers that need this one, which then stop reading Healthy', async () => {
  const page = await openConsole(await serveWorkspace(LINKED));
  const named = page.getByRole('dialog').getByRole('listitem');
  await pick(page, 'Stock', 'Delete');
  await expect.poll(() => named.allInnerTexts()).toEqual(['Audit (audit)', 'Desk (desk)', 'Front (front)']);
  await button(page, 'Cancel').click();
  await pick(page, 'Front', 'Disable');
  await expect.poll(() => named.allInnerTexts()).toEqual(['Audit (audit)']);
  await button(page, 'Disable').click();
  await row(page, 'Audit').getByText('It uses the server "front", which is disabled.').waitFor();
  await row(page, 'Audit').getByText('Degraded').waitFor();
  await pick(page, 'Front', 'Enable');
  await row(page, 'Audit').getByText('Healthy').waitFor();
});

test('a server whose file has a typo can be disabled', async () => {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER });
  const page = await openConsole(served);
  writeFiles(served.dir, { 'servers/greeter.yaml': `${GREETER}tols: {}\n` });
  await page.getByText('File has errors').waitFor();
  await pick(page, 'Greeter', 'Disable');
  await page.getByText('Disabled', { exact: true }).waitFor();
  const { body } = await post(`${served.url}/s/greeter/mcp`, toolCall('greet', { who: 'Ada' }), bearer(served.key));
  expect(JSON.stringify(body)).not.toContain('Hello');
});

test("Connect's key gives the tools of a server that only includes them", async () => {
  const served = await serveWorkspace(LINKED);
  const page = await openConsole(served);
  await button(row(page, 'Front'), 'Connect').click();
  await button(page, 'Create a key').click();
  const [key] = /pb_[\w-]{32}/.exec(await page.getByText(/pb_[\w-]{32}/).innerText());
  const client = await connect(`${served.url}/s/front/mcp`, { key });
  expect((await client.callTool({ name: 'get_level' })).content[0].text).toBe('7');
});

test('a mistyped pattern is refused, and tools can be picked in its place', async () => {
  const served = await serveWorkspace(LINKED);
  const page = await openConsole(served, '/keys');
  await button(page, 'New key').click();
  await page.getByLabel('Name').fill('picked');
  await page.getByRole('radio', { name: /Chosen tools/ }).click();
  await page.getByRole('textbox', { name: 'Tools' }).fill('stok/*');
  await button(page, 'Create').click();
  await page.getByText('"stok/*" matches no server. Did you mean "stock"?').waitFor();
  await page.getByRole('textbox', { name: 'Tools' }).clear();
  await page.getByLabel('All of report').check();
  await page.getByRole('group', { name: 'desk' }).getByLabel('wipe').check();
  await button(page, 'Create').click();
  await button(page, 'Add them').click();
  await button(page, 'Create').click();
  await button(page, 'Done').waitFor();
  expect((await served.runtime.access.keys.list()).at(-1).allow).toEqual(['report/*', 'desk/wipe', 'stock/wipe']);
});

test('in Chinese, refusals and the approval question are Chinese, and a name gives its id in pinyin', async () => {
  const served = await serveWorkspace({ 'servers/pay.yaml': PAYMENTS });
  await addAccount(served, 'ana@example.com', { role: 'admin' });
  await post(`${served.url}/s/pay/mcp`, toolCall('pay', { invoice: 7 }), bearer(served.key));
  const page = await openPage({ baseURL: served.url, locale: 'zh-CN' });
  await page.goto('/approvals');
  await page.getByLabel('邮箱').fill('ana@example.com');
  await page.getByLabel('密码').fill('not the password');
  await button(page, '登录').click();
  await page.getByText('邮箱或密码不正确。').waitFor();
  await page.getByLabel('密码').fill(PASSWORD);
  await button(page, '登录').click();
  await page.getByText('要运行“pay”吗？参数：{"invoice":7}').waitFor();

  await page.goto('/services');
  await button(page, '添加服务').click();
  for (const [name, id] of [
    ['天气服务', 'tian-qi-fu-wu'],
    ['订单 API', 'ding-dan-api'],
  ]) {
    await page.getByLabel('名称').fill(name);
    await page.getByText(`/s/${id}/mcp`).waitFor();
  }
});

test.each([
  ['a small laptop', { viewport: { width: 1024, height: 768 } }],
  ['a phone', PHONE],
])('on %s, Connect and Approve are in view, and nothing scrolls sideways', async (_, device) => {
  const served = await serveWorkspace({ 'servers/accounts-payable-europe.yaml': PAYMENTS });
  const invoice = 'X'.repeat(80);
  await post(`${served.url}/s/accounts-payable-europe/mcp`, toolCall('pay', { invoice }), bearer(served.key));
  const page = await openConsole(served, '/', device);
  async function expectFits(target) {
    const { x, width } = await target.boundingBox();
    expect(x + width).toBeLessThanOrEqual(device.viewport.width);
    const scrolling = await page.evaluate(() =>
      [...document.querySelectorAll('*')]
        .filter((each) => each.scrollWidth > each.clientWidth + 1 && getComputedStyle(each).overflowX === 'auto')
        .map((each) => each.className),
    );
    expect(scrolling).toEqual([]);
  }
  await expectFits(button(page, 'Connect'));
  await button(page, 'Connect').click();
  await expectFits(button(page, 'Create a key'));
  expect((await page.getByRole('tabpanel').boundingBox()).width).toBeGreaterThan(300);
  await button(page, 'Close').click();
  await page.getByRole('link', { name: /^Approvals/ }).click();
  await expectFits(button(page, 'Approve'));
  await expectFits(page.getByRole('link', { name: 'Open the run' }));
});
