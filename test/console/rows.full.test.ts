import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { SALES, shopFile } from '../explore/every-promotion.ts';
import { expectAccessible, openConsole } from '../support/browser.ts';
import { startModel } from '../support/model.ts';
import { runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { button } from './people.ts';

vi.setConfig({ testTimeout: 120_000 });

const SQL =
  "select id, city, amount, phone, '' as blank, '=1+1' as sum from sales where city = '北京' order by 1 limit 5";
const ROWS = [
  ['2', '北京', '10.75', 'NULL', '', '=1+1'],
  ['9007199254740993', '北京', '40.25', 'NULL', '', '=1+1'],
];

async function cellsOf(table) {
  await table.waitFor();
  return table
    .locator('tbody tr')
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

test("a model's query shows as a table, is downloaded, and is saved as a tool in the console and the terminal", async () => {
  const dir = makeWorkspace({ 'servers/shop.yaml': shopFile({ sqlite: './shop.db' }) });
  new Database(join(dir, 'shop.db')).exec(SALES.join(';')).close();
  const model = await startModel([{ calls: [['shop__run_query', { sql: SQL }]] }, { text: 'Two sales.' }]);
  const page = await openConsole(await serveWorkspace(dir, { env: model.env }), '/chat');
  await page.getByRole('textbox', { name: 'Message' }).fill('Sales in Beijing?');
  await page.keyboard.press('Enter');
  await page.getByText('Two sales.').waitFor();
  await page.getByRole('button', { name: /run_query/ }).click();
  const result = page.getByRole('table', { name: 'Result', exact: true });
  expect(await cellsOf(result)).toEqual(ROWS);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download as CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(
    /^\uFEFF"id",.*\r\n"'9007199254740993","北京","40.25",,"","'=1\+1"\r\n$/s,
  );

  await page
    .getByRole('group', { name: /run_query/ })
    .getByRole('link')
    .click();
  await page
    .getByRole('list', { name: /steps|timeline/i })
    .getByRole('button')
    .last()
    .click();
  const runId = new URL(page.url()).pathname.split('/').at(-1);
  expect(await cellsOf(page.getByRole('table', { name: 'Output' }))).toEqual(ROWS);
  await expectAccessible(page);
  await button(page, 'Save as tool').click();
  await page.getByLabel('Tool name').fill('run_query');
  await page.getByLabel('Argument name for value 3').fill('town');
  await page.getByRole('checkbox', { name: /limit 5/ }).uncheck();
  await button(page, 'Save').click();
  await page.getByText('already has a tool').waitFor();
  await page.getByLabel('Tool name').fill('sales_in');
  await button(page, 'Save').click();
  await page.getByText('Saved the tool sales_in').waitFor();
  expect(readFileSync(join(dir, 'servers/shop.yaml'), 'utf8')).toContain('city = :town order by 1 limit 5');

  const promoted = await runCli(['runs', 'promote', runId, '--name', 'first_sales', '--arg', '4=count', '--dir', dir]);
  expect(promoted.stdout).toMatch(/'北京' +\(kept\)\n.* 5 +count\n.*Wrote tests\/first_sales.yaml/s);
  expect((await runCli(['test', '--dir', dir])).stdout).toContain('2 passed');
});
