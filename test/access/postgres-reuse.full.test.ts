import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MOST_FOR_STRANGERS, OAuthItems } from '../../src/access/oauth/items.ts';
import { startPostgres } from '../support/postgres.ts';
import { runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { callWith, HandClient, signedIn, WHOAMI } from './visitor.ts';

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

const sharedStore = async () => ({
  PATCHBAY_DATABASE_URL: await postgres.createDatabase(),
  PATCHBAY_SECRET: 'a-secret-for-tests-only',
});

test('a server that is pushed under a deleted id inherits nothing, though no replica saw the deletion', async () => {
  const env = await sharedStore();
  const dir = makeWorkspace({ 'servers/shop.yaml': WHOAMI });
  const push = async () => expect((await runCli(['push', '--dir', dir], { env })).code).toBe(0);
  await push();
  const first = await serveWorkspace(dir, { env });
  const key = await first.runtime.access.keys.create('old', { allow: ['shop/*'] });
  await (await HandClient.register(await signedIn(first, 'ana@example.com'))).tokens('/s/shop/mcp');
  await first.runtime.close();

  rmSync(join(dir, 'servers/shop.yaml'));
  await push();
  writeFiles(dir, { 'servers/shop.yaml': `name: Another\n${WHOAMI}` });
  await push();
  const { url, runtime } = await serveWorkspace(dir, { env });
  expect((await callWith(`${url}/s/shop/mcp`, key)).status).toBe(401);
  expect(await runtime.store.db.selectFrom('oauth_items').select('id').where('kind', '=', 'Grant').execute()).toEqual(
    [],
  );
});

test("strangers' registrations are bounded in a shared database too", async () => {
  const { runtime } = await openWorkspace({}, { env: await sharedStore() });
  const items = new OAuthItems(runtime.store);
  await items.save('Client', 'real', {}, 60_000, '192.0.2.2');
  const flood = Array.from({ length: MOST_FOR_STRANGERS + 5 }, (_, id) => ({
    id: String(id),
    kind: 'Client',
    payload: '{}',
    lookup: 'stranger 192.0.2.1',
    expires_at: Date.now() + 120_000,
  }));
  await runtime.store.db.insertInto('oauth_items').values(flood).execute();
  await items.save('Client', 'last', {}, 180_000, '192.0.2.1');
  expect(await runtime.store.db.selectFrom('oauth_items').select('id').execute()).toHaveLength(MOST_FOR_STRANGERS);
  expect(await items.find('Client', 'real')).toEqual({});
});
