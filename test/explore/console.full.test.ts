import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { expectAccessible, openConsole } from '../support/browser.ts';
import { serveWorkspace } from '../support/serve.ts';
import { SHOP } from './every-database.ts';

test('the Import dialog writes the two tools, with what is to be hidden', { timeout: 90_000 }, async () => {
  const served = await serveWorkspace({});
  new Database(join(served.dir, 'shop.db')).exec(SHOP.join(';')).close();
  const page = await openConsole(served);
  await page
    .getByRole('button', { name: /^Import/ })
    .first()
    .click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Tools for tables and views.').click();
  await dialog.getByPlaceholder('./shop.db').fill('./shop.db');
  await dialog.getByRole('checkbox', { name: /explore it/ }).click();
  await dialog.getByRole('textbox', { name: /^Hide/ }).fill('payroll, customer.phone');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Preview' }).click();
  await dialog.getByText(/These are hidden: .*customer\.phone/).waitFor();
  await dialog.getByRole('button', { name: 'Import 1 server' }).click();
  await page.getByText('Imported 1 server').waitFor();
  const query = async (sql) => (await served.call('db/run_query', { sql })).text;
  expect(await query('select name from customer where id = 1')).toBe('name\nAda\n');
  expect(await query('select phone from customer')).toContain('permission denied');
});
