import { expect, test } from 'vitest';
import { httpTool, json, upstream } from './upstream.ts';

const drop = ({ socket }) => socket.destroy();

test.each([
  ['GET', 503, {}, 4],
  ['GET', 400, {}, 1],
  ['POST', 503, {}, 1],
  ['POST', 429, {}, 4],
  ['PUT', 503, { idempotent: true }, 4],
])('%s answered with %i and marked %j is sent %i times', async (method, status, step, times) => {
  const api = await upstream((_, response) => json(response, {}, status));
  await (await httpTool(api, { method }, { step }))();
  expect(api.requests).toHaveLength(times);
});

test('a write whose connection drops is sent once, and its outcome is unknown', async () => {
  const api = await upstream(drop);
  const { text, record } = await (await httpTool(api, { json: { add: 1 } }))();
  expect(api.requests).toHaveLength(1);
  expect(record.error.code).toBe('outcome_unknown');
  expect(text).toMatch(/outcome is unknown/);
});

test('a read whose connection drops is tried again', async () => {
  const api = await upstream((request, response, count) => (count < 3 ? drop(request) : json(response, { count })));
  expect((await (await httpTool(api, {}))()).data).toEqual({ count: 3 });
});

test('a write that never left is tried again', async () => {
  const api = await upstream();
  const call = await httpTool(api, { method: 'POST' });
  api.close();
  const { record } = await call();
  expect(record.error).toMatchObject({ code: 'connection_failed', message: expect.stringContaining('ECONNREFUSED') });
  expect(record.steps[0].attempts).toBe(4);
});

test('a write is not repeated when the page that it redirects to fails', async () => {
  const api = await upstream(({ path }, response) =>
    path === '/orders' ? json(response, {}, 303, { location: '/orders/1' }) : json(response, {}, 429),
  );
  await (await httpTool(api, { path: '/orders', json: {} }))();
  expect(api.requests.map(({ method }) => method)).toEqual(['POST', 'GET']);
});

test('Retry-After sets the pause, and a long one ends the retries', async () => {
  const times = [];
  const api = await upstream((_, response, count) => {
    times.push(performance.now());
    json(response, {}, 429, { 'retry-after': count === 1 ? '1' : new Date(Date.now() + 3_600_000).toUTCString() });
  });
  await (await httpTool(api, {}))();
  expect(times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThan(950);
});
