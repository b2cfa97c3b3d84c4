import { expect, test, vi } from 'vitest';
import { openConsole } from '../support/browser.ts';
import { startModel } from '../support/model.ts';
import { serveShop } from './shop.ts';

vi.setConfig({ testTimeout: 90_000 });

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const CHARTS = `tools:\n  draw:\n    content:\n      - { type: image, mimeType: image/png, data: "${PIXEL}" }\n`;

async function openChat(script) {
  const model = await startModel(script);
  const shop = await serveShop({ 'servers/charts.yaml': CHARTS }, model.env);
  const page = await openConsole(shop, '/chat');
  const say = async (message) => {
    await page.getByRole('button', { name: 'Send' }).waitFor();
    await page.getByRole('textbox', { name: 'Message' }).fill(message);
    await page.keyboard.press('Enter');
  };
  return { page, say, shop, model };
}

test("a reply is safe Markdown, shows a tool's picture, opens its runs and is there later", async () => {
  const text = '**Found.** ![map](https://example.invalid/map.png) <script>alert(1)</script> [go](javascript:alert(1))';
  const { page, say } = await openChat([
    { calls: [['shop__track_order', { order: 1042 }], ['charts__draw']] },
    { text },
  ]);
  await say('Where is 1042?');
  const log = page.getByRole('log');
  await log.getByText(/tokens in/).waitFor();
  expect(await log.locator('strong').innerText()).toBe('Found.');
  expect(await log.innerText()).toContain('<script>alert(1)</script>');
  expect(
    await log
      .locator('img')
      .evaluateAll((images) => images.map((image) => [image.src.slice(0, 5), image.naturalWidth])),
  ).toEqual([['data:', 1]]);
  expect(await log.locator('a[href^=javascript]').count()).toBe(0);

  await page.getByRole('group', { name: 'shop/track_order' }).getByRole('link').click();
  await page.getByRole('heading', { name: 'track_order' }).waitFor();
  await page.goto('/chat');
  await page.getByRole('link', { name: /Where is 1042/ }).click();
  await log.getByText('Found.').waitFor();
  await page.getByRole('button', { name: 'Delete this conversation' }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('Past conversations appear here.').waitFor();
});

test('each change waits for its own yes, across a reload', async () => {
  const calls = [1042, 1043].map((order) => ['shop__cancel_order', { order }]);
  const { page, say, shop } = await openChat([{ calls }, { text: 'One is cancelled.' }]);
  const orders = async () =>
    JSON.parse((await shop.call('shop/customer_orders', { email: 'ada@example.com' })).text).map(({ id }) => id);
  await say('Cancel both.');
  await page.getByRole('button', { name: 'Approve', disabled: false }).first().waitFor();
  await page.reload();
  expect(await orders()).toEqual([1043, 1042]);
  await page.getByRole('group').filter({ hasText: '1042' }).getByRole('button', { name: 'Deny' }).click();
  await page.getByRole('group').filter({ hasText: '1043' }).getByRole('button', { name: 'Approve' }).click();
  await page.getByText('One is cancelled.').waitFor();
  expect(await orders()).toEqual([1042]);
});

test('a reply streams in, goes on while another view is open, and can be stopped', async () => {
  const { page, say, model } = await openChat([{ text: 'Once upon a time', ending: 'hang' }]);
  await say('Tell a story.');
  await page.getByText('Once upon a time').waitFor();
  await page.getByRole('link', { name: 'Executions' }).click();
  await page.getByText('No calls yet').waitFor();
  await page.goBack();
  expect(model.requests[0].closed).toBe(false);
  await page.getByRole('button', { name: 'Stop' }).click();
  await page.getByText('Stopped').waitFor();
  await expect.poll(() => model.requests[0].closed).toBe(true);
});

test('with no model key, the chat names the variable to set', async () => {
  const page = await openConsole(await serveShop(), '/chat');
  await page.getByText(/DEEPSEEK_API_KEY/).waitFor();
});
