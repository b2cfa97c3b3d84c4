import { expect, onTestFinished, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { startPostgres } from '../support/postgres.ts';
import { runCli, serveWorkspace, startServe } from '../support/serve.ts';
import { eventually, serviceFile } from './hosting.ts';
import { comeBack, pressSignIn, startProtected } from './protected-server.ts';

test('replicas on PostgreSQL share one sign-in and one refresh, and one of them answers `status`', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const env = { PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: 'a-secret-that-the-replicas-share-0123456789' };
  const upstream = await startProtected();
  const replicas = [await serveWorkspace({}, { env }), await serveWorkspace({}, { env })];
  const [first] = replicas;
  const source = serviceFile({ url: upstream.url, checkEvery: '1h' });
  await new Publisher(first.runtime).save('up', source, { identity: localIdentity() });
  const statuses = () => replicas.map(({ runtime }) => runtime.catalog.servers.get('up')?.health().status);
  await eventually(statuses).toEqual(['down', 'down']);
  await comeBack(await pressSignIn(first));
  await eventually(statuses).toEqual(['healthy', 'healthy']);

  upstream.valid.clear();
  const outcomes = await Promise.all([...replicas, ...replicas].map(({ call }) => call('up/echo')));
  expect(outcomes.map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'ok']);
  expect(upstream.grants).toEqual(['authorization_code', 'refresh_token']);

  const { url } = await startServe(first.dir, { env });
  const { stdout } = await runCli(['status', '--json', '--dir', first.dir], { env });
  expect(JSON.parse(stdout)).toMatchObject([{ url: `${url}/s/up/mcp` }]);
}, 60_000);
