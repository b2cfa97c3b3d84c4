import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { bearer, post, runCli, startServe, toolCall } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { endedRuns, eventOf, PATIENT, runsOf, SECRET, sign } from './support.ts';

/** Side by side, so that a hundred ticks take 25 seconds. */
const SCHEDULES = ['a', 'b', 'c', 'd'];
const TICKS = 100 / SCHEDULES.length;

const FILE = `
connections: { up: { http: "\${{ env.UPSTREAM }}" } }
tools:
  tick:
    steps:
      - http: { connection: up, path: /read }
  broken: { steps: [fail: The disk is full.] }
  job: { task: true, result: done }
  post: { result: "\${{ args.text }}" }
triggers:
  paged: { on: tool.failing, tool: post, args: { text: "\${{ event.summary }}" } }
  pushed: { webhook: { hmac: { secret: "\${{ env.HOOK_SECRET }}", header: X-Mac } }, tool: job }
${SCHEDULES.map((name) => `  ${name}: { schedule: "* * * * * *", tool: tick }`).join('\n')}
`;

test('on two replicas, one of them killed during a run, each tick has one run and fifty failures one alert', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  let onRead = () => {};
  const upstream = await startUpstream(async ({ url }) => {
    await onRead(url);
    return {};
  });
  const env = { PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: 'shared-by-the-replicas', HOOK_SECRET: SECRET };
  const dir = makeWorkspace({ 'servers/clock.yaml': FILE });
  expect((await runCli(['push', '--dir', dir], { env })).code).toBe(0);
  const start = (at) => startServe(makeWorkspace(), { env: { ...env, UPSTREAM: `${upstream.url}/${at}` } });
  const replicas = await Promise.all([start(0), start(1)]);
  const { runtime } = await openWorkspace({}, { env });
  const key = await runtime.access.keys.create('caller', {});
  const fail = ({ url }) => post(`${url}/s/clock/mcp`, toolCall('broken'), bearer(key));

  const deliver = ({ url }) => post(`${url}/s/clock/hooks/pushed`, '{}', { 'X-Mac': sign('{}') });
  const deliveries = await Promise.all([...replicas, ...replicas].map(deliver));
  expect(new Set(deliveries.map(({ status, body }) => `${status} ${body.run}`)).size).toBe(1);
  await Promise.all(Array.from({ length: 30 }, (_, count) => fail(replicas[count % 2])));
  await endedRuns(runtime, 'clock/paged', 1);

  const killed = await new Promise((resolve) => {
    onRead = async (url) => {
      onRead = () => {};
      // Long enough for the run to have stored its record.
      await sleep(300);
      await replicas[Number(url[1])].stop('SIGKILL');
      resolve(Number(url[1]));
    };
  });
  for (let count = 0; count < 20; count++) await fail(replicas[1 - killed]);

  let takenOver = 0;
  for (const name of SCHEDULES) {
    const ended = async () => (await runsOf(runtime, `clock/${name}`)).filter(({ status }) => status !== 'running');
    await expect
      .poll(async () => (await ended()).length, { timeout: TICKS * 1000 + PATIENT.timeout * 2, interval: 1000 })
      .toBeGreaterThanOrEqual(TICKS);
    const runs = (await ended()).slice(0, TICKS);
    const times = runs.map((run) => Date.parse(eventOf(run).time));
    expect(times).toEqual(times.map((_, index) => times[0] + index * 1000));
    expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(['ok']));
    takenOver += runs.filter(({ resumed }) => resumed).length;
  }
  expect(takenOver).toBeGreaterThan(0);
  expect(await runtime.store.runs.count({ tool: 'broken', status: 'error' })).toMatchObject({ count: 50 });
  expect(await runsOf(runtime, 'clock/paged')).toMatchObject([{ status: 'ok' }]);
  expect(await runsOf(runtime, 'clock/pushed')).toMatchObject([{ status: 'ok', task: true }]);
}, 240_000);
