import { join } from 'node:path';
import { test } from 'vitest';
import { expectAccessible, openConsole, openPage } from '../support/browser.ts';
import { startModel } from '../support/model.ts';
import { post, toolCall } from '../support/serve.ts';
import { GREETER } from './api-client.ts';
import { FILESYSTEM, REFUNDS, serveShop } from './shop.ts';
import { storeRuns } from './stored-runs.ts';

/** With SCREENSHOTS set to a folder, each view is saved there too. */
const folder = process.env.SCREENSHOTS;

const FILES = {
  'servers/greeter.yaml': `access: public\n${GREETER}`,
  'servers/legacy.yaml': 'name: Old reports\ndisabled: true\n',
  'servers/billing.yaml': 'name: Billing\ntols: {}\n',
};

async function inspect(page, name, ready) {
  await ready.first().waitFor();
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), animations: 'disabled' });
    await expectAccessible(page);
  }
}

const button = (page, name) => page.getByRole('button', { name, exact: true });

async function inspectDialog(page, name, opener, text) {
  await button(page, opener).last().click();
  await inspect(page, name, page.getByRole('dialog').getByText(text));
}

test('the views of servers and keys are accessible in both themes', { timeout: 120_000 }, async () => {
  const shop = await serveShop(FILES);
  const start = Date.now() - 22 * 3_600_000;
  await storeRuns(shop.runtime, 900, (index) => ({
    at: Math.round(start + index * 85_000 + Math.sin(index / 60) * 4e6),
    server: index % 5 ? 'shop' : 'greeter',
    status: index % 41 === 1 ? 'error' : 'ok',
    ms: 60 + 40 * Math.sin(index / 90),
  }));
  const stranger = await openPage();
  await stranger.goto(shop.url);
  await inspect(stranger, 'sign-in', stranger.getByLabel('Admin key'));

  const page = await openConsole(shop);
  await inspect(page, 'workflows', page.getByRole('img', { name: /^Calls in/ }));
  for (const dialog of [
    ['connect', 'Connect', 'Create a key'],
    ['new-server', 'New server', 'Start from'],
    ['import', 'Import', 'Base URL'],
  ]) {
    await inspectDialog(page, ...dialog);
    await button(page, 'Close').click();
  }
  await page.goto('/keys');
  await inspect(page, 'keys', page.getByText('support-desk'));
  await inspectDialog(page, 'new-key', 'New key', 'Reaches');
});

test('the views of runs are accessible in both themes', { timeout: 120_000 }, async () => {
  const shop = await serveShop(FILES);
  const page = await openConsole(shop, '/runs');
  await inspect(page, 'runs-empty', page.getByText('No calls yet'));
  await shop.call('greeter/greet', { who: '北京' });
  for (const order of [1042, 7, 'many', 1043]) await shop.track(order);
  await inspect(page, 'runs', page.getByText(/404/));
  await page.getByRole('link', { name: 'track_order' }).first().click();
  await inspect(page, 'record', page.locator('.react-flow__node'));
  await page.getByRole('button', { name: /Whole call/ }).click();
  await inspect(page, 'record-call', page.getByRole('figure', { name: 'Request' }));
  await page.goto('/runs/gone');
  await inspect(page, 'error', page.getByText('There is no run'));
});

test('the chat is accessible in both themes', { timeout: 120_000 }, async () => {
  const model = await startModel([
    { reasoning: 'The order has a number, so I can track it.', calls: [['shop__track_order', { order: 1042 }]] },
    { text: 'Order **1042** is on its way.\n\n| Status | City |\n|---|---|\n| In transit | Rotterdam |' },
    { calls: [['shop__cancel_order', { order: 1043 }]] },
  ]);
  const page = await openConsole(await serveShop({}, model.env), '/chat');
  await inspect(page, 'chat-empty', page.getByText('Ask, and the model'));
  for (const [message, answer] of [
    ['Where is order 1042?', /tokens in/],
    ['Cancel order 1043, please.', /Run it\?/],
  ]) {
    await page.getByRole('textbox', { name: 'Message' }).fill(message);
    await button(page, 'Send').click();
    await page.getByText(answer).waitFor();
  }
  await inspect(page, 'chat', button(page, 'Send'));
});

test('the views of services and approvals are accessible in both themes', { timeout: 120_000 }, async () => {
  const shop = await serveShop({
    'servers/refunds.yaml': REFUNDS,
    'servers/files.yaml': JSON.stringify({
      name: 'Team files',
      service: { command: process.execPath, args: [FILESYSTEM, '.'], checkEvery: '1s' },
    }),
    'servers/crm.yaml': 'name: CRM\nservice:\n  command: crm-mcp\n',
  });
  await post(`${shop.url}/s/refunds/mcp`, toolCall('refund', { order: 1042 }));
  const page = await openConsole(shop, '/approvals');
  await inspect(page, 'approvals', page.getByLabel('Amount'));
  await page.getByRole('link', { name: 'Open the run' }).click();
  await inspect(page, 'record-waiting', page.locator('.react-flow__node'));
  await page.goto('/services');
  await inspect(page, 'services', page.getByText('Healthy', { exact: true }));
  await inspectDialog(page, 'add-service', 'Add service', 'Program');
  await page.goto('/services/files');
  await inspect(page, 'service', page.getByText(/running on stdio/));
});
