import { expect, test } from 'vitest';
import { addAccount, PASSWORD } from '../access/visitor.ts';
import { expectAccessible, openConsole, openPage } from '../support/browser.ts';
import { linkIn, serveOwn } from './own-api.ts';

test('a person connects, reconnects and disconnects under My account, and an admin disconnects them', async () => {
  const served = await serveOwn();
  await addAccount(served, 'eve@example.com');
  const page = await openPage({ baseURL: served.url });
  const press = (name, on = page) => on.getByRole('button', { name, exact: true }).click();
  await page.goto('/profile');
  await page.getByLabel('Email').fill('eve@example.com');
  await page.getByLabel('Password').fill(PASSWORD);
  await press('Sign in');
  await press('Connect own/signed');
  await page.getByRole('button', { name: 'Reconnect own/signed' }).waitFor();
  await press('Connect own/pasted');
  await page.getByLabel('Your token').fill(served.api.issue('eve'));
  await press('Connect');
  await page.getByRole('button', { name: 'Reconnect own/pasted' }).waitFor();
  await press('Disconnect own/signed');
  await page.getByText('Not connected').waitFor();
  await expectAccessible(page);

  const admin = await openConsole(served, '/credentials');
  await press('Disconnect eve@example.com own/pasted', admin);
  await press('Disconnect', admin);
  await admin.getByText('Nobody has connected an account').waitFor();
});

test('a caller with only a key pastes a token on a phone, in Chinese, and a broken link says so', async () => {
  const { api, ann, url } = await serveOwn();
  const link = linkIn((await ann.call('whoami')).text);
  const page = await openPage({
    baseURL: url,
    locale: 'zh-CN',
    colorScheme: 'dark',
    viewport: { width: 390, height: 740 },
  });
  await page.goto(`/connect/${link}`);
  await page.getByLabel('你的 Patchbay 密钥').fill(ann.key);
  await page.keyboard.press('Enter');
  await page.getByLabel('你的令牌').fill(api.issue('ann'));
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await page.getByText('你可以关闭此页面').waitFor();
  expect((await ann.call('whoami')).data.name).toBe('ann');

  await page.goto(`/connect/${link.slice(0, -3)}`);
  await page.getByText('此链接已过期或不完整').waitFor();
  await page.goto('/api/connect/callback?state=wrong&code=any');
  await page.getByRole('heading', { name: '未能连接' }).waitFor();
});
