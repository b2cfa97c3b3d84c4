import { expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { expectAccessible, openConsole } from '../support/browser.ts';
import { latestResults, startModel } from '../support/model.ts';
import { startServe } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { openAs } from './people.ts';
import { serveShop } from './shop.ts';

vi.setConfig({ testTimeout: 90_000 });

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const CHARTS = `tools:\n  draw:\n    content:\n      - { type: image, mimeType: image/png, data: "${PIXEL}" }\n`;

const DESK = `tools:
  close: { confirm: true, result: The till is closed. }
  hurry: { steps: [{ ask: { message: Now? }, timeout: 2s }] }
  twice: { steps: [ask: { message: First? }, ask: { message: Second? }], result: Both }
`;

const callsThenTells = (tool) => (request) =>
  request.messages.at(-1).role === 'user' ? { calls: [[tool]] } : { text: `I was told: ${latestResults(request)}` };

async function sayIn(page, message) {
  await page.getByRole('button', { name: /^(Send|发送)$/ }).waitFor();
  await page.getByRole('textbox', { name: /^(Message|消息)$/ }).fill(message);
  await page.keyboard.press('Enter');
}

async function secondTab(page, path = page.url()) {
  const tab = await page.context().newPage();
  await tab.goto(path);
  return tab;
}

async function openChat(script, options = {}) {
  const model = await startModel(script);
  const shop = await serveShop({ 'servers/charts.yaml': CHARTS, 'servers/desk.yaml': DESK }, model.env);
  const page = await openConsole(shop, '/chat', options);
  return { page, say: (message) => sayIn(page, message), shop, model };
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

test('a question that is approved in Approvals leaves the chat, which goes on with the real result', async () => {
  const { page, say, model } = await openChat(callsThenTells('desk__close'));
  await say('Close the till.');
  await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  const twin = await secondTab(page);
  const inbox = await secondTab(page, '/approvals');
  await inbox.getByRole('button', { name: 'Approve' }).click();
  for (const tab of [page, twin]) {
    await tab.bringToFront();
    await tab.getByText(/I was told: .*The till is closed/s).waitFor();
    await tab.getByText('Its question was settled outside this chat').waitFor();
    expect(await tab.getByRole('button', { name: 'Approve' }).count()).toBe(0);
  }
  expect(model.requests).toHaveLength(2);
});

test('a question that expires offers no Approve, and the model is told', async () => {
  const { page, say } = await openChat(callsThenTells('desk__hurry'));
  await say('Hurry.');
  await page.getByText(/I was told: .*No answer came/s).waitFor();
  await page.getByText('Expired', { exact: true }).waitFor();
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
});

test('the second click of a double click does not approve the question that has come under it', async () => {
  const { page, say, shop } = await openChat(callsThenTells('desk__twice'));
  await say('Ask me.');
  const approve = page.getByRole('button', { name: 'Approve', disabled: false });
  await approve.click();
  await page.getByText('Second?').waitFor();
  await approve.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.getByRole('button', { name: 'Deny', disabled: false }).click();
  await page.getByText(/I was told: .*The answer was no/s).waitFor();
  expect((await shop.runtime.store.runs.list({ server: 'desk' })).runs).toMatchObject([
    { error: { code: 'declined' } },
  ]);
});

test('a reload stops no reply and loses no unsent text', async () => {
  let finish = () => {};
  const replies = [
    new Promise((resolve) => {
      finish = resolve;
    }),
    { text: 'Once upon a time', ending: 'hang' },
  ];
  const { page, say } = await openChat(() => replies.shift());
  await say('Think hard.');
  await page.waitForURL(/chat\/./);
  await page.getByRole('textbox', { name: 'Message' }).fill('And a story?');
  await page.reload();
  await page.getByText('Thinking…').waitFor();
  finish({ text: 'Forty-two.' });
  await page.getByText('Forty-two.').waitFor();
  await page.getByRole('button', { name: 'Send' }).click();
  await page.getByText('Once upon a time').waitFor();
  await page.reload();
  await page.getByRole('log').getByText('And a story?').waitFor();
  await page.getByText('Once upon a time').waitFor();
  expect(await page.getByText('Stopped').count()).toBe(0);
  await page.getByRole('button', { name: 'Stop' }).click();
  await page.getByText('Stopped').waitFor();
});

test('if Patchbay dies during a reply, the message stays and the page says what happened', async () => {
  const { env } = await startModel([{ text: 'Once upon a time', ending: 'hang' }, { text: 'The end.' }]);
  const dir = makeWorkspace();
  const key = await (await openWorkspace(dir)).runtime.access.keys.create('admin', { admin: true });
  const { url, port, stop } = await startServe(dir, { env });
  const page = await openConsole({ url, key }, '/chat');
  await sayIn(page, 'Tell a story.');
  await page.getByText('Once upon a time').waitFor();
  await stop('SIGKILL');
  await page.getByText('The connection to Patchbay broke during this reply.').waitFor();
  await page.getByRole('log').getByText('Tell a story.').waitFor();
  await startServe(dir, { env, port });
  await page.getByText('Patchbay stopped during this reply.').waitFor();
  await page.getByRole('log').getByText('Tell a story.').waitFor();
  await sayIn(page, 'Go on.');
  await page.getByText('The end.').waitFor();
});

test("nothing of one person's chat is left for the next, though a reply was streaming", async () => {
  const { page, say, shop } = await openChat([{ text: 'A private answer', ending: 'hang' }]);
  await say('A private question');
  await page.getByText('A private answer').waitFor();
  await page.getByRole('textbox', { name: 'Message' }).fill('A private draft');
  const key = await shop.runtime.access.keys.create('someone-else', { admin: true });
  await page.request.post('/api/session', { data: { key }, headers: { 'x-patchbay-console': '1' } });
  await page.getByText('There is no such conversation').waitFor();
  const kept = await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));
  expect((await page.content()) + kept).not.toContain('A private');
});

test('a change of role reloads an open chat, which keeps its conversation and offers only what the new role may', async () => {
  const model = await startModel(callsThenTells('desk__close'));
  const shop = await serveShop({ 'servers/desk.yaml': DESK }, model.env);
  const page = await openAs(shop, 'admin', '/chat');
  await sayIn(page, 'Close the till.');
  await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  await page.getByRole('textbox', { name: 'Message' }).fill('Typed as an admin');
  const reloaded = page.waitForEvent('load');
  await shop.runtime.access.accounts.update('admin@example.com', { role: 'caller' }, localIdentity());
  await reloaded;
  await page.getByRole('log').getByText('Close the till.').waitFor();
  expect(await page.getByRole('textbox', { name: 'Message' }).inputValue()).toBe('');
  expect(await page.getByRole('link', { name: /^(Executions|Keys)$/ }).count()).toBe(0);
  await page.getByRole('button', { name: 'Approve', disabled: false }).click();
  await page.getByText(/I was told: .*The till is closed/s).waitFor();
});

test('a conversation that another tab deletes says so, and its question leaves Approvals', async () => {
  const { page, say } = await openChat(callsThenTells('desk__close'));
  await say('Close the till.');
  await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  const tab = await secondTab(page);
  await tab.getByRole('button', { name: 'Delete this conversation' }).click();
  await tab.getByRole('button', { name: 'Delete', exact: true }).click();
  await tab.getByText('Past conversations appear here.').waitFor();
  await page.bringToFront();
  await page.getByText('There is no such conversation').waitFor();
  await page.getByText('Past conversations appear here.').waitFor();
  expect(await (await page.request.get('/api/approvals')).json()).toEqual([]);
});

test('on a phone and in Chinese, a past conversation can be opened and its question answered', async () => {
  const phone = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true, locale: 'zh-CN' };
  const { page, say } = await openChat(callsThenTells('desk__close'), phone);
  await say('请关闭收银台');
  await page.getByText('要运行“close”吗？').waitFor();
  await page.getByRole('link', { name: '新对话' }).tap();
  await page.getByRole('button', { name: '历史对话' }).tap();
  await expectAccessible(page);
  await page
    .getByRole('dialog')
    .getByRole('link', { name: /请关闭收银台/ })
    .tap();
  await page.getByRole('button', { name: '批准' }).tap();
  await page.getByText(/I was told/).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
