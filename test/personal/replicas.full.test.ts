import { expect, onTestFinished, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { startPostgres } from '../support/postgres.ts';
import { startServe } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { keyHolder, OWN_FILE, startOwnApi } from './own-api.ts';

test('a token is refreshed once for many calls on two PostgreSQL replicas', async () => {
  const [postgres, api] = [await startPostgres(), await startOwnApi()];
  onTestFinished(() => postgres.close());
  const env = {
    PATCHBAY_DATABASE_URL: await postgres.createDatabase(),
    PATCHBAY_SECRET: 'a-secret-that-both-replicas-share',
    API: api.url,
    CLIENT_SECRET: 'client-secret',
  };
  const { runtime } = await openWorkspace(makeWorkspace(), { env });
  await new Publisher(runtime).save('own', OWN_FILE, { identity: localIdentity() });
  const key = await runtime.access.keys.create('ann');
  const replicas = [await startServe(makeWorkspace(), { env }), await startServe(makeWorkspace(), { env })];
  const ann = keyHolder(replicas[0].url, key, 'ann');
  await ann.signIn();
  for (const { url } of replicas) expect((await ann.call('signed', {}, url)).data.name).toBe('ann');

  // Each refresh token works once, so a second round also shows that the new one reached both.
  for (const round of [1, 2, 3]) {
    api.owners.clear();
    const calls = Array.from({ length: 20 }, (_, index) => ann.call('signed_write', {}, replicas[index % 2].url));
    expect((await Promise.all(calls)).map(({ data }) => data?.name)).toEqual(Array(20).fill('ann'));
    expect(api.grants).toEqual(['authorization_code', ...Array(round).fill('refresh_token')]);
    expect(api.writes).toHaveLength(20 * round);
  }
}, 120_000);
