import { expect, test } from 'vitest';
import { serveWorkspace } from '../support/serve.ts';
import { apiClient, GREETER } from './api-client.ts';
import { checkActivity } from './stored-runs.ts';

const HOUR = 3_600_000;

async function start() {
  const served = await serveWorkspace({ 'servers/greeter.yaml': GREETER, 'servers/other.yaml': GREETER });
  return { ...served, send: apiClient(served) };
}

test('runs are filtered, searched and paged, and each keeps the file that it ran', async () => {
  const { send, call } = await start();
  for (const who of ['Ada', '北京', 'nobody']) await call('greeter/greet', { who });
  await send('PUT /api/servers/greeter', GREETER.replace('Hello', 'Hi'));
  const list = async (query) => (await send(`GET /api/runs?${new URLSearchParams(query)}`)).body;
  const found = async (query) => (await list(query)).runs.map((run) => JSON.parse(run.argsPreview).who);

  expect(await found({ status: 'error' })).toEqual(['nobody']);
  expect(await found({ search: '北京' })).toEqual(['北京']);
  expect(await found({ server: 'other' })).toEqual([]);
  expect(await found({ until: new Date(Date.now() - HOUR).toISOString() })).toEqual([]);
  const page = await list({ limit: 2 });
  expect(await found({ before: page.next })).toEqual(['Ada']);
  expect((await send(`GET /api/runs/${page.runs[0].id}`)).body.error.step).toBe('refuse');
  expect((await send(`GET /api/runs/${page.runs[0].id}/source`)).body.source).toBe(GREETER);
});

test('activity counts quiet and busy hours exactly, and callers are listed once', () => checkActivity({}));

test('a call to an included tool is listed and counted under both servers, even once they are deleted', async () => {
  const { send, call } = await start();
  await send('PUT /api/servers/front', 'include: [greeter/*]\n');
  await call('front/greet', { who: 'nobody' });
  await call('greeter/greet', { who: 'Ada' });
  const activity = (await send('GET /api/activity')).body;
  for (const [server, calls] of Object.entries({ front: 1, greeter: 2, other: 0 })) {
    expect(activity[server].reduce((sum, hour) => sum + hour.calls, 0)).toBe(calls);
    const filter = new URLSearchParams({ server, since: activity[server][0].since });
    expect((await send(`GET /api/run-count?${filter}`)).body).toEqual({ count: calls, more: false });
  }
  for (const id of ['front', 'greeter']) expect((await send(`DELETE /api/servers/${id}`)).status).toBe(204);
  const { runs } = (await send('GET /api/runs?server=front&status=error,interrupted')).body;
  expect(runs).toMatchObject([{ server: 'greeter', calledOn: 'front', tool: 'greet' }]);
  expect((await send('GET /api/run-names?server=front')).body).toEqual({
    servers: ['front', 'greeter'],
    tools: ['greet'],
  });
});

test("someone who may only call reads their own run without its steps, and nobody else's", async () => {
  const { url, call, runtime } = await start();
  const key = await runtime.access.keys.create('ann');
  const own = await call('greeter/greet', { who: 'Ann' }, { identity: await runtime.access.keys.verify(key) });
  const others = await call('greeter/greet', { who: 'Bob' });
  const send = apiClient({ url, key });
  expect((await send(`GET /api/runs/${own.runId}`)).body).toMatchObject({ result: own.result, steps: [] });
  expect((await send(`GET /api/runs/${others.runId}`)).status).toBe(404);
  expect((await send(`GET /api/runs/${own.runId}/source`)).status).toBe(403);
});
