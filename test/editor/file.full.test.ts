import { expect, it } from 'vitest';
import { expectAccessible } from '../support/browser.ts';
import { writeFiles } from '../support/workspace.ts';
import { openEditor } from './open-editor.ts';

const FILE = 'servers/shop.yaml';
const SHOP = 'name: Shop\ndescription: Orders.\n\ntools:\n  ping:\n    description: Answers.\n    result: pong\n';

it('opens a broken file in the YAML view at its error, and keeps its BOM and CRLF once corrected', async () => {
  const asSaved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const broken = SHOP.replace('pong', "${{ true ? 'a' : 'b' }}");
  const { page, card, field, save, read } = await openEditor({ [FILE]: asSaved(broken) }, '/servers/shop');
  await page
    .getByRole('list', { name: 'Problems' })
    .getByRole('button', { name: /holds ": ".*line 7/ })
    .click();
  expect(await field('The server file').locator('.cm-lintRange-error').allInnerTexts()).toContain(
    "${{ true ? 'a' : 'b' }}",
  );
  await expectAccessible(page);
  await page.keyboard.press('Shift+End');
  await page.keyboard.type('mended');
  await card('tools', 'ping', 'result').getByText('mended').waitFor();
  await save();
  expect(read(FILE)).toBe(asSaved(SHOP.replace('pong', 'mended')));
});

it('follows the file while nothing is edited, and never overwrites a change made meanwhile', async () => {
  const { page, dir, card, field, button, dialog, save, read } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await card().waitFor();
  const renamed = SHOP.replace('Shop', 'Store');
  writeFiles(dir, { [FILE]: renamed });
  await card().getByText('Store').waitFor();

  await field('Description').fill('Mine.');
  await button('Save').click();
  await button('Publish').waitFor();
  const theirs = renamed.replace('pong', 'theirs');
  writeFiles(dir, { [FILE]: theirs });
  await button('Publish').click();
  await dialog.getByText('both can be kept').waitFor();
  expect(read(FILE)).toBe(theirs);
  await expectAccessible(page);
  await button('Merge into my draft').click();
  await save();
  expect(read(FILE)).toBe(theirs.replace('Orders.', 'Mine.'));

  await field('Description').fill('Mine again.');
  await page.getByText('Unsaved').waitFor();
  writeFiles(dir, { [FILE]: theirs.replace('Orders.', 'Also theirs.') });
  await button('Review').click();
  await button('Merge into my draft').click();
  expect(await field('The server file').innerText()).toMatch(/<{7}.*Mine again.*={7}.*Also theirs.*>{7}/s);
  await button('Save').click();
  await dialog.getByText('cannot be published').waitFor();
  expect(await button('Publish').isDisabled()).toBe(true);
}, 60_000);

it('shows what a version changed and restores it in one click', async () => {
  const { page, field, button, dialog, save, read } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await field('Description').fill('Changed.');
  await save();
  await button('Version history').click();
  expect(await dialog.locator('.cm-deletedChunk').innerText()).toBe('description: Orders.');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: /Version 1/ }).click();
  await button('Restore').click();
  await page.getByText('Version 3 is live', { exact: true }).waitFor();
  expect(read(FILE)).toBe(SHOP);
  expect(await field('Description').inputValue()).toBe('Orders.');
});

it('asks before unsaved work is left', async () => {
  const { page, field, button } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await field('Description').fill('Unsaved.');
  const leave = () => page.getByRole('main').getByRole('link', { name: 'Workflows' }).click();
  await leave();
  await button('Cancel').click();
  expect(await field('Description').inputValue()).toBe('Unsaved.');
  const asked = page.waitForEvent('dialog');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  expect((await asked).type()).toBe('beforeunload');
  await (await asked).dismiss();
  await leave();
  await button('Discard and leave').click();
  await page.getByRole('heading', { name: 'Workflows' }).waitFor();
});

it('keeps the draft when the sign-in expires', async () => {
  const { page, key, field, save, read } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await field('Description').fill('Kept.');
  await page.context().clearCookies();
  await page.locator('input[type=password]').fill(key);
  await page.keyboard.press('Enter');
  await page.getByText('Unsaved', { exact: true }).waitFor();
  await save();
  expect(read(FILE)).toBe(SHOP.replace('Orders.', 'Kept.'));
});

it('warns before a save that breaks callers, and leads to the cause', async () => {
  const { page, card, field, button, dialog } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await card('tools', 'ping').click();
  await button('Add a field').click();
  await card().click();
  await button('Save').click();
  await dialog.getByText(/costs a model about \d+ tokens/).waitFor();
  expect(await button('Publish').isEnabled()).toBe(true);
  await dialog.getByRole('button', { name: /Breaks callers/ }).click();
  expect(await field('Field name').inputValue()).toBe('field');
  await page.getByText('Unsaved').waitFor();
});

it('lets a viewer read everything and change nothing', async () => {
  const { page, card, field, button, signInAs } = await openEditor({ [FILE]: SHOP }, '/');
  await signInAs('viewer', '/servers/shop');
  await page.getByText('Read only').waitFor();
  await card('tools', 'ping').click();
  await page.keyboard.press('Delete');
  expect(await field('Description').isDisabled()).toBe(true);
  await expectAccessible(page);
  await page.getByRole('tab', { name: 'YAML' }).click();
  await field('The server file').pressSequentially('typed');
  expect(await field('The server file').innerText()).not.toContain('typed');
  expect(await button('Save').or(button('Add a step')).count()).toBe(0);
});
