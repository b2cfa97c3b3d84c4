import { expect, it, onTestFinished } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { startPostgres } from '../support/postgres.ts';
import { openWorkspace } from '../support/workspace.ts';

const SHOP = 'tools:\n  ping:\n    result: pong\n';

it('disables a broken file in the shared database, and keeps a copy when it is overwritten', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const env = { PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: 'a-secret-that-replicas-share-0123456789' };
  const { runtime, call } = await openWorkspace({}, { env });
  const { workspace, store } = runtime;
  const publisher = new Publisher(runtime);
  const identity = localIdentity();
  await publisher.save('shop', SHOP, { identity });
  await workspace.writeServer('shop', 'tools: [\n');
  await publisher.setDisabled('shop', true, identity);
  expect((await call('shop/ping')).status).toBe('error');
  expect((await publisher.save('shop', SHOP.replace('pong', 'again'), { identity })).version).toBe(2);
  expect((await store.versions.get('shop', -1)).source).toBe('disabled: true\ntools: [\n');
  expect((await call('shop/ping')).result.content[0].text).toBe('again');
});
