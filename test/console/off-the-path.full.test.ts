import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { addAccount, HandClient, Visitor } from '../access/visitor.ts';
import { callsThenEchoes } from '../chat/shop.ts';
import { openEditor } from '../editor/open-editor.ts';
import { linkIn, serveOwn } from '../personal/own-api.ts';
import { openConsole, openPage } from '../support/browser.ts';
import { listenForTest } from '../support/loopback.ts';
import { startModel } from '../support/model.ts';
import { serveWorkspace } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';
import { button, openAs, PHONE, switchAccount } from './people.ts';

vi.setConfig({ testTimeout: 90_000 });

const UNREACHABLE = 'Patchbay cannot be reached. Check that it is running.';

/** Gives the function that ends the outage. */
async function cutOff(page, address = '**/api/**') {
  await page.route(address, (route) => route.abort());
  return () => page.unroute(address);
}

async function serveDatabase(files = {}) {
  const served = await serveWorkspace(files, { allowProblems: true });
  new Database(join(served.dir, 'shop.db')).exec('create table staff (id integer primary key, token text)').close();
  return { ...served, read: (name) => readFileSync(join(served.dir, name), 'utf8') };
}

describe('Import', () => {
  async function openImport(served) {
    const page = await openConsole(served);
    await button(page, 'Import').first().click();
    await page.getByRole('radio', { name: /^Database/ }).click();
    await page.getByPlaceholder('./shop.db').fill('./shop.db');
    return page;
  }

  test('writes what it showed, although the form changed while the preview was on its way', async () => {
    const served = await serveDatabase();
    const page = await openImport(served);
    await page.getByRole('textbox', { name: /^Allow columns/ }).fill('staff.token');
    await page.route('**/api/imports/preview', async (route) => {
      await page.getByRole('checkbox', { name: /insert, update and delete/ }).click();
      await route.continue();
    });
    await button(page, 'Preview').click();
    await button(page, 'Import 1 server').click();
    await page.getByText('Imported 1 server').waitFor();
    expect(served.read('servers/db.yaml')).toContain('token');
    expect(served.read('servers/db.yaml')).not.toContain('write: true');
  });

  test('offers to merge a file that has appeared since the preview', async () => {
    const served = await serveDatabase();
    const page = await openImport(served);
    await button(page, 'Preview').click();
    await button(page, 'Import 1 server').waitFor();
    writeFiles(served.dir, { 'servers/db.yaml': 'tools:\n  theirs: { result: kept }\n' });
    await button(page, 'Import 1 server').click();
    await page.getByRole('dialog').getByText('nothing was written').waitFor();
    await button(page, 'Merge, and keep the edits').click();
    await page.getByText('Changes to db').waitFor();
    await button(page, 'Import 1 server').click();
    await page.getByText('Imported 1 server').waitFor();
    expect(served.read('servers/db.yaml')).toMatch(/^(?=.*theirs)(?=.*list_staff)/s);
  });
});

describe('an outage is no dead end', () => {
  test('on the consent page', async () => {
    const served = await serveWorkspace({ 'servers/shop.yaml': 'name: Shop' });
    const page = await openAs(served, 'caller');
    const redirect_uri = await listenForTest(createServer((_request, response) => response.end('Done.')));
    const client = await HandClient.register(new Visitor(served.url), { redirect_uris: [redirect_uri] });
    const proof = { code_challenge: 'a'.repeat(43), code_challenge_method: 'S256' };
    const asked = { client_id: client.id, response_type: 'code', redirect_uri, resource: `${served.url}/mcp` };
    await page.goto(`/oauth/authorize?${new URLSearchParams({ ...asked, ...proof })}`);
    await button(page, 'Allow').waitFor();
    const restore = await cutOff(page);
    await button(page, 'Allow').click();
    await page.getByText(UNREACHABLE).waitFor();
    await restore();
    await button(page, 'Allow').click();
    await page.waitForURL(/\?code=/);
  });

  test('on a link to connect an account, which claims no change', async () => {
    const { ann, url } = await serveOwn();
    const page = await openPage({ baseURL: url });
    const restore = await cutOff(page, '**/api/connect/open');
    await page.goto(`/connect/${linkIn((await ann.call('whoami')).text)}`);
    await page.getByText(UNREACHABLE, { exact: true }).waitFor();
    await restore();
    await button(page, 'Try again').click();
    await page.getByLabel('Your Patchbay key').waitFor();
  });

  test('in My account, where a typed token stays', async () => {
    const served = await serveOwn();
    const page = await openAs(served, 'caller', '/profile');
    await button(page, 'Connect own/pasted').click();
    await page.getByLabel('Your token').fill(served.api.issue('eve'));
    let failures = 0;
    page.on('requestfailed', (request) => request.url().endsWith('/me/credentials') && failures++);
    const restore = await cutOff(page);
    await page.evaluate(() => dispatchEvent(new Event('visibilitychange')));
    await expect.poll(() => failures, { timeout: 20_000 }).toBeGreaterThan(2);
    await restore();
    await button(page, 'Connect').click();
    await button(page, 'Reconnect own/pasted').waitFor();
  });
});

test('a chat on a phone says who must approve, and goes on when they have', async () => {
  const model = await startModel(callsThenEchoes(['desk__close']));
  const desk = 'tools:\n  close:\n    confirm: { approvers: { groups: [managers] } }\n    result: Closed.';
  const served = await serveWorkspace({ 'servers/desk.yaml': desk }, { env: model.env });
  const page = await openAs(served, 'caller', '/chat', PHONE);
  await page.getByRole('textbox', { name: 'Message' }).fill('Close the books');
  await button(page, 'Send').click();
  await page.getByText(/waits for a second person.*managers/).waitFor();
  await page.getByRole('link', { name: 'Open the run' }).click();
  await page.getByText('It waits for a second person: managers.').waitFor();
  expect(await page.getByText('Run "close"').count()).toBe(0);
  await page.goBack();

  await addAccount(served, 'max@example.com', { groups: ['managers'] });
  const manager = await openPage({ baseURL: served.url, ...PHONE });
  await switchAccount(manager, 'max@example.com');
  await manager.goto('/approvals');
  await button(manager, 'Approve').click();
  const toast = await manager.locator('[data-sonner-toast]').boundingBox();
  expect(toast.y).toBeLessThan(PHONE.viewport.height / 2);
  await page.getByText(/Its outcome:\]\s+Closed/).waitFor();
  expect(model.requests).toHaveLength(2);
});

test('Add service asks for another id when someone else has just taken it', async () => {
  const served = await serveWorkspace({});
  const page = await openConsole(served, '/services');
  await button(page, 'Add service').click();
  await page.getByLabel('Name', { exact: true }).fill('Files');
  await page.getByPlaceholder('npx').fill(process.execPath);
  writeFiles(served.dir, { 'servers/files.yaml': 'name: Theirs' });
  await page.keyboard.press('Enter');
  await page.getByText('servers/files.yaml already exists. Choose another id.').waitFor();
});

test('a relative link in a reply is text, since it would lead into the console', async () => {
  const model = await startModel([{ text: 'See [the rules](./rules.md) and [the site](https://example.com/).' }]);
  const page = await openConsole(await serveWorkspace({}, { env: model.env }), '/chat');
  await page.getByRole('textbox', { name: 'Message' }).fill('Where?');
  await button(page, 'Send').click();
  await page.getByRole('link', { name: 'the site' }).waitFor();
  expect(await page.getByRole('log').getByRole('link').count()).toBe(1);
});

test('Save as tool tells an editor at once that it needs an admin, and refuses in Chinese', async () => {
  const steps = '[query: { connection: db, sql: select id from staff }]';
  const served = await serveDatabase({
    'servers/data.yaml': `connections:\n  db: { sqlite: ./shop.db }\ntools:\n  ask: { steps: ${steps} }\n`,
  });
  const path = `/runs/${(await served.call('data/ask')).runId}`;
  const editor = await openAs(served, 'editor', path);
  await button(editor, 'Save as tool').click();
  await editor.getByText('To let editors use it, add data/db').waitFor();

  const page = await openConsole(served, path, { locale: 'zh-CN' });
  await button(page, '保存为工具').click();
  await page.getByPlaceholder('top_customers').fill('ask');
  await button(page, '保存').click();
  await page.getByText('服务器“data”已有工具“ask”。请换一个名称。').waitFor();
});

describe('the editor', () => {
  const SOURCE = `tools:
  greet:
    input: { type: object, properties: { name: { type: string } }, required: [name] }
    result: Hello \${{ args.name }}
triggers:
  pushed: { webhook: true, tool: greet, args: { name: "\${{ event.body.who }}" } }
`;
  const open = () => openEditor({ 'servers/shop.yaml': SOURCE }, '/servers/shop');

  test('holds up Publish until a rename in the YAML view has been followed', async () => {
    const { page, dialog, call } = await open();
    await page.getByRole('tab', { name: 'YAML' }).click();
    await page.locator('.cm-content').fill(SOURCE.replace('{ name: { type', '{ who: { type'));
    await button(page, 'Save').click();
    await dialog.getByText('has no description').waitFor();
    expect(await button(page, 'Publish').isDisabled()).toBe(true);
    await button(page, 'Update its uses').click();
    await button(page, 'Publish').click();
    await dialog.waitFor({ state: 'detached' });
    expect((await call('shop/greet', { who: 'Ana' })).text).toBe('Hello Ana');
  });

  test("keeps a trigger's typed event through its debug run", async () => {
    const { page, card, field, debug } = await open();
    await card('triggers', 'pushed').click();
    await expect.poll(() => field('Event').inputValue()).toContain('body');
    await field('Event').fill('{"body":{"who":"Bo"}}');
    await button(page.getByRole('region', { name: 'Webhook' }), 'Debug').click();
    await button(debug, 'Run').click();
    await debug.getByText('Hello Bo').first().waitFor();
    await card('triggers', 'pushed').click();
    expect(await field('Event').inputValue()).toBe('{"body":{"who":"Bo"}}');
  });
});
