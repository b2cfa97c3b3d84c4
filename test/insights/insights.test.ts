import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { errorRises } from '../../src/calls/insights/error-rises.ts';
import { queryShape } from '../../src/calls/insights/sightings.ts';
import { signedIn } from '../access/visitor.ts';
import { apiClient } from '../console/api-client.ts';
import { storeRuns } from '../console/stored-runs.ts';
import { listenForTest } from '../support/loopback.ts';
import { bearer, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { openWorkspace } from '../support/workspace.ts';
import { insightTests } from './every-store.ts';
import { insightsOf } from './traffic.ts';

insightTests(() => ({}));

test.each([
  ["SELECT * FROM t1 WHERE a='it''s' AND b IN (1, 2.5,3);", "select *\n from t1 where a = 'x' and b in ( 4 )", true],
  ['select "col 1" from t', 'select "col 2" from t', false],
  ['select a1 from t', 'select a2 from t', false],
  ['select 列1 from t', 'select 列2 from t', false],
  ['select a from t where b<1', 'select a from t where b>1', false],
])('%s and %s have one shape: %s', (one, other, same) => {
  expect(queryShape(one) === queryShape(other)).toBe(same);
});

test('a rise in errors is one that chance does not explain, and says when it was mended', () => {
  const rises = (...versions) =>
    errorRises(new Map(versions.map(([errors, calls], at) => [at + 1, { errors, calls }])));
  expect(rises([10, 100], [13, 100], [1, 2], [30, 300])).toEqual([]);
  expect(rises([1, 100], [0, 50], [30, 100], [33, 100], [1, 90])).toEqual([
    { before: { errors: 1, calls: 150 }, after: { version: 3, errors: 30, calls: 100 }, fixedIn: 5 },
  ]);
});

test("a viewer sees no sensitive value, and no text of a call that used someone's own credential", async () => {
  const origin = await listenForTest(createServer((_request, response) => response.end('Mail')));
  const served = await serveWorkspace({
    'servers/mail.yaml': `connections:
  box: { http: '${origin}', auth: { personal: true } }
tools:
  read:
    input: { type: object, properties: { id: { type: integer } } }
    steps: [http: { connection: box, path: /mail }]
  pay:
    sensitive: [card]
    input: { type: object, properties: { card: { type: string } } }
    result: Paid`,
  });
  await apiClient(served)('PUT /api/me/credentials/mail/box', { token: 'my-own-token' });
  for (const call of Array(2)
    .fill([toolCall('pay', { card: '4111', for_4111: 1 }), toolCall('read', { from_my_doctor: 1 })])
    .flat())
    await post(`${served.url}/s/mail/mcp`, call, bearer(served.key));
  const viewer = await signedIn(served, 'vi@example.com', { role: 'viewer' });
  const { body } = await viewer.send('GET', '/api/insights');
  expect(body.totals.calls).toBe(4);
  expect(body.findings.map(({ subject }) => subject)).toEqual(['for_[sensitive]']);
  expect(JSON.stringify(await insightsOf(served))).toContain('from_my_doctor');
});

test('a period that makes no sense is refused', async () => {
  const served = await serveWorkspace({});
  const { error } = await insightsOf(served, '?since=2027-02-01T00:00:00Z&until=2027-01-01T00:00:00Z');
  expect(error.message).toContain('ends before it begins');
  expect((await runCli(['insights', '--since', 'yesterday', '--dir', served.dir])).stderr).toContain('such as 24h');
});

test('the serving command sums up records without being asked', async () => {
  const { dir, runtime } = await openWorkspace({});
  await storeRuns(runtime, 5200, (index) => ({ at: Date.now() - 60_000 + index }));
  await startServe(dir);
  const sums = () => runtime.store.db.selectFrom('run_digests').select('runs').execute();
  await expect.poll(sums, { timeout: 30_000 }).toEqual([{ runs: 5000 }]);
}, 60_000);
