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
