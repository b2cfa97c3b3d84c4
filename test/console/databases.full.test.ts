import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { openConsole } from '../support/browser.ts';
import { startMysql } from '../support/mysql.ts';
import { startPostgres } from '../support/postgres.ts';
import { bearer, connect, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { apiClient } from './api-client.ts';
import { button, PAYMENTS } from './people.ts';

vi.setConfig({ testTimeout: 120_000 });

const servers = {};
beforeAll(async () => {
  await Promise.all([
    startPostgres().then((server) => (servers.PostgreSQL = server)),
    startMysql().then((server) => (servers.MySQL = server)),
  ]);
}, 180_000);
afterAll(() => Promise.all(Object.values(servers).map((server) => server.close())));

test.each(['PostgreSQL', 'MySQL'])('a %s database is imported, tested in the editor and called', async (kind) => {
  const database = servers[kind];
  const address = await database.createDatabase();
  await database.query('create table orders (id integer primary key, city varchar(20))', address);
  await database.query("insert into orders values (1, '北京')", address);
  const { password } = new URL(address);
  const served = await serveWorkspace({});
  const page = await openConsole(served);

  await button(page, 'Import').click();
  await page.getByRole('radio', { name: /^Database/ }).click();
  const field = page.getByRole('textbox', { name: 'Database' });
  await field.fill(address.replace(password, 'not-the-password'));
  await button(page, 'Preview').click();
  await page
    .getByRole('alert')
    .getByText(/password|denied/i)
    .waitFor();
  await field.fill(address);
  await button(page, 'Preview').click();
  await button(page, 'Import 1 server').waitFor();
  expect(await page.getByRole('dialog').innerText()).not.toContain(password);
  await button(page, 'Import 1 server').click();
  await page.getByText('Healthy').waitFor();

  await page.goto('/servers/db');
  await page.getByRole('button', { name: /^Connection / }).click();
  await button(page, 'Test the connection').click();
  await page.getByRole('status').getByText(kind).waitFor();

  const client = await connect(`${served.url}/s/db/mcp`, { key: served.key });
  const { name } = (await client.listTools()).tools.find((tool) => !tool.inputSchema.required?.length);
  await client.callTool({ name, arguments: {} });
  await page.goto('/runs');
  await page.getByRole('link', { name }).click();
  await page.getByText(/北京/).first().waitFor();
});

test('with a PostgreSQL store, what is done on one replica shows on another', async () => {
  const env = {
    PATCHBAY_DATABASE_URL: await servers.PostgreSQL.createDatabase(),
    PATCHBAY_SECRET: crypto.randomUUID(),
  };
  const first = await serveWorkspace({}, { env });
  const second = await serveWorkspace({}, { env });
  await apiClient(first)('PUT /api/servers/pay', PAYMENTS);
  const page = await openConsole(second);
  await button(page, 'Connect').click();
  await button(page, 'Create a key').click();
  const [key] = /pb_[\w-]{32}/.exec(await page.getByText(/pb_[\w-]{32}/).innerText());
  await button(page, 'Close').click();

  await post(`${first.url}/s/pay/mcp`, toolCall('pay', { invoice: '发票 7' }), bearer(key));
  await page.getByRole('link', { name: 'Approvals 1' }).click();
  await button(page, 'Approve').click();
  await page.getByText('Nothing is waiting').waitFor();
  await page.getByRole('link', { name: 'Executions' }).click();
  await page.getByRole('link', { name: 'pay', exact: true }).first().click();
  await page.getByText('Paid 发票 7.').first().waitFor();

  await page.getByRole('link', { name: 'Workflows' }).click();
  await button(page, 'More for Payments').click();
  await page.getByRole('menuitem', { name: 'Disable' }).click();
  await expect
    .poll(() => first.runtime.catalog.servers.get('pay').health().status, { timeout: 20_000 })
    .toBe('disabled');
  await page.getByRole('link', { name: 'Audit log' }).click();
  await page.getByRole('row', { name: /Made a key pay-/ }).waitFor();
});
