import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openConsole, openPage } from '../support/browser.ts';
import { connect, serveWorkspace, startServe } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { apiClient, GREETER } from './api-client.ts';

vi.setConfig({ testTimeout: 90_000 });

const FILES = { 'servers/greeter.yaml': GREETER };
const button = (scope, name) => scope.getByRole('button', { name, exact: true });

test('the link that serve prints opens the console once, in under 300 KB', async () => {
  const { output } = await startServe(makeWorkspace(FILES));
  const [link] = /http:\S+#sign-in=\S+/.exec(output());
  const page = await openPage();
  const reply = await page.goto(link);
  await page.getByRole('img', { name: /^Calls in/ }).waitFor();
  expect(page.url()).not.toContain('sign-in');
  expect(reply.headers()['content-security-policy']).toContain("script-src 'self';");
  const bytes = await page.evaluate(async () => {
    await document.fonts.ready;
    return performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0);
  });
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(300_000);

  const second = await openPage();
  await second.goto(link);
  await second.getByText('This link has been used').waitFor();
});

test('signing in with a key keeps the address, and the language and theme outlast a reload', async () => {
  const { url, key } = await serveWorkspace(FILES);
  const page = await openPage();
  await page.goto(`${url}/runs?status=error`);
  await page.getByLabel('Admin key').fill(key);
  await page.keyboard.press('Enter');
  await page.getByText('No run matches').waitFor();

  for (const choice of ['Dark', '简体中文']) {
    await button(page, 'Theme and language').click();
    await page.getByRole('menuitemradio', { name: choice }).click();
  }
  await page.reload();
  await page.getByRole('heading', { name: '执行记录' }).waitFor();
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');

  await page.getByRole('button', { name: /^admin-/ }).click();
  await page.getByRole('menuitem', { name: '退出登录' }).click();
  await page.getByLabel('管理员密钥').waitFor();
});

test("Connect's snippet works in a real client, until its key is revoked", async () => {
  const page = await openConsole(await serveWorkspace(FILES));
  await button(page, 'Connect').click();
  await page.getByRole('tab', { name: 'Cursor' }).click();
  await button(page, 'Create a key').click();
  expect(await page.getByRole('link', { name: 'Add to Cursor' }).getAttribute('href')).toMatch(/^cursor:/);
  await button(page.getByRole('tabpanel'), 'Copy').click();
  await button(page, 'Copied').waitFor();
  const { url, headers } = JSON.parse(await page.evaluate(() => navigator.clipboard.readText())).mcpServers.greeter;
  const client = await connect(url, { key: headers.Authorization.replace('Bearer ', '') });
  const greet = () => client.callTool({ name: 'greet', arguments: { who: 'Ada' } });
  expect((await greet()).content[0].text).toBe('Hello, Ada!');

  await page.goto('/keys');
  await page.getByRole('button', { name: /^Revoke greeter-cursor/ }).click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await expect(greet()).rejects.toThrow();
});

test('a server is made from a template, duplicated, disabled and deleted', async () => {
  const served = await serveWorkspace({});
  const page = await openConsole(served);
  const act = async (server, action) => {
    await button(page, `More for ${server}`).click();
    await page.getByRole('menuitem', { name: action }).click();
  };
  await button(page, 'New server').click();
  await page.getByLabel('Name').fill('Café sums');
  await page.getByRole('radio', { name: /Code/ }).click();
  await button(page, 'Create').click();
  await page.waitForURL('**/servers/cafe-sums');

  await page.goto('/');
  await act('Café sums', 'Duplicate');
  await button(page, 'Create').click();
  await page.waitForURL('**/servers/cafe-sums-copy');
  expect((await served.call('cafe-sums-copy/summarise', { numbers: [1, 2] })).text).toBe('3');

  await page.goto('/');
  await act('Café sums', 'Disable');
  await page.getByText('Disabled').waitFor();
  await act('Café sums copy', 'Delete');
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('Deleted “Café sums copy”').waitFor();
  expect(existsSync(join(served.dir, 'servers/cafe-sums-copy.yaml'))).toBe(false);
});

test('an OpenAPI file is previewed and imported, with its secret', async () => {
  const served = await serveWorkspace(FILES);
  const page = await openConsole(served);
  const document = {
    openapi: '3.0.0',
    info: { title: 'Pets', version: '1' },
    servers: [{ url: 'http://127.0.0.1:9' }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    security: [{ token: [] }],
    paths: { '/pets': { get: { operationId: 'listPets', summary: 'Lists pets.', responses: {} } } },
  };
  await button(page, 'Import').click();
  await page.getByLabel('Document').fill('<html>');
  await button(page, 'Preview').click();
  await page.getByRole('alert').waitFor();

  const buffer = Buffer.from(`\uFEFF${JSON.stringify(document)}`);
  await page.getByLabel('Choose a file').setInputFiles({ name: 'pets.json', mimeType: 'application/json', buffer });
  await page.getByLabel('Id', { exact: true }).fill('pets');
  await button(page, 'Preview').click();
  await page.getByLabel(/^PETS_/).fill('the-pets-token');
  expect(existsSync(join(served.dir, 'servers/pets.yaml'))).toBe(false);
  await button(page, 'Import 1 server').click();
  await page.getByRole('link', { name: 'Pets', exact: true }).waitFor();
  expect(readFileSync(join(served.dir, '.env'), 'utf8')).toContain('the-pets-token');
});

test('a viewer is offered no change, and a caller only what is its own', async () => {
  const served = await serveWorkspace(FILES);
  const signInAs = async (role) => {
    const credentials = { email: `${role}@example.com`, password: 'a long enough password' };
    await apiClient(served)('POST /api/accounts', { ...credentials, role });
    const page = await openPage({ baseURL: served.url });
    await page.request.post('/api/session', { data: credentials, headers: { 'x-patchbay-console': '1' } });
    await page.goto('/');
    return page;
  };
  const viewer = await signInAs('viewer');
  await button(viewer, 'More for Greeter').click();
  await viewer.getByRole('menu').waitFor();
  expect(await viewer.getByRole('menuitem').allInnerTexts()).toEqual(['Executions']);
  expect(await viewer.locator('header').getByRole('button').count()).toBe(0);
  await viewer.goto('/keys');
  await viewer.getByRole('heading', { name: 'There is no such page' }).waitFor();

  const caller = await signInAs('caller');
  await caller.getByRole('heading', { name: 'Chat', exact: true }).waitFor();
  const links = caller.getByRole('navigation', { name: 'Main' }).getByRole('link');
  expect(await links.allInnerTexts()).toEqual(['Approvals', 'Chat', 'My account']);
});

test('copies from a dialog where the browser offers no clipboard API', async () => {
  const served = await serveWorkspace(FILES);
  const page = await openConsole(served);
  await page.evaluate(() => {
    window.pasteboard = navigator.clipboard;
    Object.defineProperty(window, 'isSecureContext', { value: false });
    Object.defineProperty(navigator, 'clipboard', { value: undefined });
  });
  await button(page, 'Connect').click();
  await button(page.getByRole('dialog'), 'Copy').first().click();
  await button(page, 'Copied').waitFor();
  expect(await page.evaluate(() => window.pasteboard.readText())).toMatch(/^http:.*\/s\/greeter\/mcp$/);
});

test('importing again merges into an edited file', async () => {
  const served = await serveWorkspace({});
  const page = await openConsole(served);
  const preview = async (...names) => {
    const paths = Object.fromEntries(names.map((name) => [`/${name}`, { get: { operationId: name } }]));
    await button(page, 'Import').click();
    await page.getByRole('textbox', { name: 'Document' }).fill(JSON.stringify({ openapi: '3.0.3', paths }));
    const isUpdate = names.length > 1;
    expect(await page.getByText('To update an earlier import, type its id').count()).toBe(Number(isUpdate));
    await page.getByRole('textbox', { name: 'Id', exact: true }).fill('api');
    expect(await page.getByText('This server exists.').count()).toBe(Number(isUpdate));
    await button(page, 'Preview').click();
  };
  await preview('first');
  await button(page, 'Import 1 server').click();
  await page.getByText('Imported 1 server').waitFor();
  const file = join(served.dir, 'servers/api.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('  first:\n', '  first:\n    title: Ours # Keep it.\n'));

  await preview('first', 'second');
  await button(page, 'Merge, and keep the edits').click();
  await page.getByText('Added: tools.second').waitFor();
  await button(page, 'Import 1 server').click();
  await vi.waitFor(() => expect(readFileSync(file, 'utf8')).toMatch(/title: Ours # Keep it\..*\n {2}second:/s), 10_000);
});
