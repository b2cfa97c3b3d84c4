import { expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { startCompanyProvider } from '../access/company-provider.ts';
import { addAccount, PASSWORD } from '../access/visitor.ts';
import { openPage } from '../support/browser.ts';
import { startModel } from '../support/model.ts';
import { serveWorkspace } from '../support/serve.ts';
import { GREETER } from './api-client.ts';
import { button, openAs, PAYMENTS, PHONE, switchAccount } from './people.ts';

vi.setConfig({ testTimeout: 90_000 });

const FILES = { 'servers/greeter.yaml': GREETER };
const kept = (page) => page.evaluate(() => sessionStorage.getItem('draft'));
const keep = (page) => page.evaluate(() => sessionStorage.setItem('draft', 'mine'));

async function signIn(page, email) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await button(page, 'Sign in').click();
  await button(page, email).waitFor();
}

test("after a sign-out in another tab, the next person gets nothing of the last one's", async () => {
  const model = await startModel([{ text: 'Your salary is 5000.' }]);
  const served = await serveWorkspace(FILES, { env: model.env });
  await addAccount(served, 'bo@example.com');
  const page = await openAs(served, 'caller');
  await page.getByRole('textbox', { name: 'Message' }).fill('What is my salary?');
  await button(page, 'Send').click();
  await page.getByText('Your salary is 5000.').waitFor();
  await keep(page);

  const second = await page.context().newPage();
  await second.goto('/profile');
  await button(second, 'caller@example.com').click();
  await second.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.getByLabel('Email').waitFor();
  expect(await kept(page)).toBeNull();
  await signIn(page, 'bo@example.com');
  await button(second, 'bo@example.com').waitFor();
  await page.getByRole('link', { name: 'Chat', exact: true }).click();
  await page.getByRole('textbox', { name: 'Message' }).waitFor();
  await page.goBack();
  expect(await page.locator('body').innerText()).not.toContain('salary');
});

test('a demoted viewer loses the rows without touching anything', async () => {
  const served = await serveWorkspace(FILES);
  await served.call('greeter/greet', { who: 'Ada' });
  const page = await openAs(served, 'viewer', '/runs');
  await page.getByText(/Ada/).waitFor();
  await served.runtime.access.accounts.update('viewer@example.com', { role: 'caller' }, localIdentity());
  await page.getByText('There is no such page').waitFor();
  expect(await page.getByText(/Ada/).count()).toBe(0);
});

test('what a tab keeps outlasts an ended session for the same person, and for nobody else', async () => {
  const served = await serveWorkspace(FILES);
  await addAccount(served, 'bo@example.com', { role: 'editor' });
  const page = await openAs(served, 'editor');
  await button(page, 'Connect').waitFor();
  await keep(page);
  await page.context().clearCookies();
  await signIn(page, 'editor@example.com');
  expect(await kept(page)).toBe('mine');
  await switchAccount(page, 'bo@example.com');
  await button(page, 'bo@example.com').waitFor();
  expect(await kept(page)).toBeNull();
});

test('an editor is offered only what an editor may do', async () => {
  const served = await serveWorkspace({
    ...FILES,
    'servers/crm.yaml': 'name: CRM\nconnections:\n  db: { sqlite: ./crm.db }\n',
  });
  const page = await openAs(served, 'editor');
  for (const [name, offered] of [
    ['CRM', ['Executions', 'Edit']],
    ['Greeter', ['Executions', 'Edit', 'Duplicate', 'Disable', 'Delete']],
  ]) {
    await button(page, `More for ${name}`).click();
    await expect.poll(() => page.getByRole('menuitem').allInnerTexts()).toEqual(offered);
    await page.keyboard.press('Escape');
  }
  for (const index of [0, 1]) {
    await button(page, 'New server').click();
    await page.getByLabel('Name').fill(`Mine ${index}`);
    expect(await page.getByRole('radio').count()).toBe(2);
    await page.getByRole('radio').nth(index).click();
    await button(page, 'Create').click();
    await page.waitForURL(`**/servers/mine-${index}`);
    await page.goto('/');
  }
});

test('on a phone, a caller finds its addresses, and opens and answers its own waiting run', async () => {
  const served = await serveWorkspace({
    ...FILES,
    'servers/pay.yaml': PAYMENTS,
    'servers/open.yaml': 'access: public',
  });
  const page = await openAs(served, 'caller', '/', PHONE);
  await button(page, 'caller@example.com').tap();
  await page.getByRole('menuitem', { name: 'My account' }).tap();
  await page.getByText(`${served.url}/s/pay/mcp`).waitFor();
  await page.getByText('a client gets only the public servers here').waitFor();

  const { user } = await (await page.request.get('/api/session')).json();
  const identity = await served.runtime.access.identityOf(user.caller.id);
  const { runId } = await served.call('pay/pay', { invoice: 'A' }, { identity, fullResult: false });
  const other = await served.call('greeter/greet', { who: 'Ada' });
  await page.goto(`/runs/${other.runId}`);
  await page.getByText('Your role shows only the calls that you made.').waitFor();
  await page.goto(`/runs/${runId}`);
  await button(page, 'Approve').tap();
  await page.getByText('Paid A.').first().waitFor();
});

test("the provider's sign-in leads back to the page that was asked for, and its refusal is translated", async () => {
  const company = await startCompanyProvider();
  const served = await serveWorkspace({ ...FILES, 'patchbay.yaml': company.oidcSettings });
  company.person = { sub: '7', email: 'bo@example.com', email_verified: true, name: '小波' };
  const page = await openPage({ baseURL: served.url, locale: 'zh-CN' });
  const viaProvider = () => page.getByRole('link', { name: '通过 Acme 登录' }).click();
  await page.goto('/');
  await viaProvider();
  await page.getByText('bo@example.com 在此没有可登录的账户').waitFor();

  await addAccount(served, 'bo@example.com', { password: undefined, role: 'viewer' });
  await page.goto('/services?from=mail');
  await viaProvider();
  await page.getByRole('heading', { name: '服务', exact: true }).waitFor();
  expect(page.url()).toBe(`${served.url}/services?from=mail`);
});

test("saving an account does not undo another admin's change to it", async () => {
  const served = await serveWorkspace({});
  const { accounts } = served.runtime.access;
  await addAccount(served, 'bo@example.com', { role: 'admin' });
  const page = await openAs(served, 'admin', '/accounts');
  await button(page, 'Actions for bo@example.com').click();
  await page.getByRole('menuitem', { name: 'Edit' }).click();
  await page.getByLabel('Name').fill('Bo');
  await accounts.update('bo@example.com', { role: 'viewer' }, localIdentity());
  await button(page, 'Save').click();
  await page.getByRole('row', { name: /^Bo.*Viewer/ }).waitFor();
});

test('signing out asks first while the editor has unsaved changes', async () => {
  const page = await openAs(await serveWorkspace(FILES), 'editor', '/servers/greeter');
  await page.getByRole('tab', { name: 'YAML' }).click();
  await page.locator('.cm-content').click();
  await page.keyboard.type('# mine');
  await button(page, 'Save').click({ trial: true });
  await button(page, 'editor@example.com').click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await button(page.getByRole('dialog', { name: 'Sign out without saving?' }), 'Sign out').click();
  await page.getByLabel('Email').waitFor();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});
