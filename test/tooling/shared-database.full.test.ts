import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';

const SHOP = 'tools:\n  price:\n    description: The price of tea.\n    result: 3\n';

test('a folder is checked against the shared database, and its runs become tests', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const cwd = makeWorkspace({ 'servers/shop.yaml': SHOP });
  const env = { PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: 'a-secret-that-replicas-share-0123456789' };
  const patchbay = (...args) => runCli(args, { cwd, env });
  expect(await patchbay('push')).toMatchObject({ code: 0 });
  await patchbay('call', 'shop/price');
  const [{ id }] = JSON.parse((await patchbay('runs', '--json')).stdout);
  expect((await patchbay('runs', 'save', id)).stdout).toBe('Wrote tests/shop-price.yaml.\n');

  writeFiles(cwd, { 'servers/shop.yaml': SHOP.replace('price:', 'cost:') });
  expect((await patchbay('check')).stderr).toContain('renamed to "cost"');
  expect((await patchbay('call', 'shop/price')).stdout).toBe('3\n');

  writeFiles(cwd, { 'servers/shop.yaml': SHOP });
  const withoutDatabase = { ...env, PATCHBAY_DATABASE_URL: 'postgres://127.0.0.1:9/none' };
  expect((await runCli(['test'], { cwd, env: withoutDatabase })).stdout).toContain('1 passed');
});
