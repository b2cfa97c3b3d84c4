import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/base/paths.ts';
import { writeFiles } from '../support/workspace.ts';
import { openEditor } from './open-editor.ts';

const FILE = 'servers/shop.yaml';
const SHOP = 'name: Shop\ndescription: Orders.\n\ntools:\n  ping:\n    description: Answers.\n    result: pong\n';

it("does not erase a colleague's change after Discard or Merge and then Undo", async () => {
  const { page, dir, field, button, save, read } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await field('Description').fill('Mine.');
  await page.getByText('Unsaved').waitFor();
  const theirs = SHOP.replace('pong', 'theirs');
  writeFiles(dir, { [FILE]: theirs });
  await button('Review').click();
  for (const way of ['Discard my changes', 'Merge into my draft']) {
    await button(way).click();
    await button('Undo').click();
    await button('Save').click();
  }
  await button('Merge into my draft').click();
  await save();
  expect(read(FILE)).toBe(theirs.replace('Orders.', 'Mine.'));
});

it('keeps a broken hand edit that Restore overwrites, and opens it as a draft', async () => {
  const { page, dir, card, field, button, dialog, read } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await card().waitFor();
  writeFiles(dir, { [FILE]: `${SHOP}  new:\n    reslt: an hour of work\n` });
  await card('tools', 'new').waitFor();
  await button('Version history').click();
  await button('Restore').dblclick();
  await dialog.waitFor({ state: 'detached' });
  expect(read(FILE)).toBe(SHOP);
  await button('Version history').click();
  await dialog.getByRole('button', { name: /Overwritten edit/ }).click();
  await dialog.getByText('cannot be published as it is').waitFor();
  await button('Open as draft').click();
  await page.getByRole('tab', { name: 'YAML' }).click();
  expect(await field('The server file').innerText()).toContain('an hour of work');
});

it('gives a draft back after a reload, but not to the next person', async () => {
  const { page, field, signInAs } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  page.on('dialog', (asked) => asked.accept());
  await field('Description').fill('Private thought.');
  await page.getByText('Unsaved', { exact: true }).waitFor();
  await page.reload();
  await page.getByText('Your unsaved draft is back').waitFor();
  expect(await field('Description').inputValue()).toBe('Private thought.');
  await signInAs('admin', '/servers/shop');
  await page.getByText('Version 1 is live').waitFor();
  expect(await field('Description').inputValue()).toBe('Orders.');
});

it('tells an editor at once what needs an admin, and offers nothing that would be refused', async () => {
  const source = `connections:\n  api:\n    http: http://127.0.0.1:1\n    auth: { bearer: "\${{ env.KEY }}" }\n${SHOP}  get:\n    steps:\n      - http: { connection: api, path: / }\n`;
  const { page, card, field, button, debug, dialog, signInAs } = await openEditor(
    { [FILE]: source, '.env': 'KEY=a-key-in-env\n' },
    '/',
  );
  await signInAs('editor', '/servers/shop');
  await button('Connection api').click();
  await page.getByText('Only an admin can change this.').waitFor();
  expect(await page.getByText('Replace', { exact: true }).count()).toBe(0);
  await card('tools', 'get', 'steps', 0).click();
  await field('Path').fill('/other');
  expect(await button('New connection').count()).toBe(0);
  await page.getByText(/This draft needs an admin.*uses the connection "api"/).waitFor();
  await button('Debug').click();
  expect([await button('Run').isDisabled(), await debug.getByRole('combobox', { name: 'Caller' }).count()]).toEqual([
    true,
    0,
  ]);
  await button('Save').click();
  await dialog.getByText('This draft needs an admin').waitFor();
  expect(await button('Publish').isDisabled()).toBe(true);
});

it("opens with the starter's third tool in view at 1280 px", async () => {
  const source = readFileSync(packageFile('starter/servers/employees.yaml'), 'utf8');
  const { canvas, card } = await openEditor({ [FILE]: source }, '/servers/shop');
  const third = Object.keys(parse(source).tools)[2];
  const right = async (locator) => locator.boundingBox().then(({ x, width }) => x + width);
  await expect.poll(async () => (await right(canvas)) - (await right(card('tools', third)))).toBeGreaterThan(0);
});

it('shows a viewer no token in the file or in Version history', async () => {
  const token = 'f3a9c1d27b6e4805a1c9';
  const source = `${SHOP}  get:\n    steps:\n      - http:\n          url: http://127.0.0.1:1\n          headers: { X-Api-Key: ${token} }\n`;
  const { page, button, dialog, signInAs } = await openEditor({ [FILE]: source }, '/');
  await signInAs('viewer', '/servers/shop');
  await button('Version history').click();
  await dialog.getByText(/X-Api-Key.*\[secret\]/).waitFor();
  expect(await page.content()).not.toContain(token);
});
