import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openConsole } from '../support/browser.ts';
import { serveWorkspace } from '../support/serve.ts';
import { FILESYSTEM } from './shop.ts';

vi.setConfig({ testTimeout: 90_000 });

const button = (scope, name) => scope.getByRole('button', { name, exact: true });

async function addService(page, fields) {
  await button(page, 'Add service').click();
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
  await button(page.getByRole('dialog'), 'Add service').click();
}

test('a service is added, shows its health, tools and log, and restarts', async () => {
  const served = await serveWorkspace({});
  const page = await openConsole(served, '/services');
  const fields = { Program: process.execPath, Arguments: `${FILESYSTEM}\n.`, Environment: 'API_TOKEN=a-secret=value' };
  await addService(page, { Name: 'Team files', ...fields });
  await page.getByText('Healthy', { exact: true }).waitFor();
  await page.getByRole('link', { name: 'list_directory', exact: true }).waitFor();
  await page
    .getByRole('log')
    .getByText(/running on stdio/)
    .waitFor();
  expect(readFileSync(join(served.dir, 'servers/team-files.yaml'), 'utf8')).not.toContain('a-secret');
  expect(served.runtime.env.TEAM_FILES_API_TOKEN).toBe('a-secret=value');

  const pid = page.locator('dt:text("Process") + dd');
  const before = await pid.innerText();
  await button(page, 'Restart').click();
  await pid.filter({ hasNotText: before }).waitFor();
});

test('a service that cannot start says why, and when it is tried again', async () => {
  const page = await openConsole(await serveWorkspace({}), '/services');
  await addService(page, { Name: 'Missing', Program: 'no-such-program' });
  await page
    .getByRole('alert')
    .filter({ hasText: /no-such-program.*Next try/s })
    .waitFor();
  await page.getByRole('link', { name: 'Edit its settings' }).click();
  await page.getByRole('region', { name: 'Canvas' }).getByText('no-such-program').waitFor();
});
