import { expect, test } from 'vitest';
import { connect, serveWorkspace } from '../support/serve.ts';
import { startGate } from './gate.ts';
import { callWith } from './visitor.ts';

async function setUp(shop, settings = '') {
  const served = await serveWorkspace({ 'servers/shop.yaml': shop, 'patchbay.yaml': settings });
  const [ana, bo] = await Promise.all(['ana', 'bo'].map((name) => served.runtime.access.keys.create(name)));
  const call = (key, tool) => callWith(`${served.url}/s/shop/mcp`, key, tool);
  async function statuses(...calls) {
    const got = [];
    for (const [key, tool] of calls) got.push((await call(key, tool)).status);
    return got;
  }
  return { ...served, ana, bo, call, statuses };
}

test("past a tool's limit its caller gets 429 with Retry-After and a record, and nobody else is held", async () => {
  const { ana, bo, call, statuses, url, runtime } = await setUp(
    'tools:\n  a: { rateLimit: { calls: 2, per: 1h }, result: 1 }\n  b: { result: 1 }',
  );
  expect(await statuses([ana, 'a'], [ana, 'a'], [ana, 'a'], [ana, 'b'], [bo, 'a'])).toEqual([200, 200, 429, 200, 200]);
  const { headers, body } = await call(ana, 'a');
  expect(Number(headers.get('retry-after'))).toBeGreaterThan(3000);
  expect(body.error.message).toContain('shop/a are limited to 2 in 1h for each caller');
  expect((await runtime.store.runs.list({ status: 'error' }, {})).runs).toHaveLength(2);
  expect((await callWith(`${url}/mcp`, ana, 'shop__a')).status).toBe(429);
  for (const era of ['modern', 'old'])
    await expect((await connect(`${url}/s/shop/mcp`, { key: ana, era })).callTool({ name: 'a' })).rejects.toThrow(
      /limited to 2/,
    );
});

test('a caller is let in again when the period ends', async () => {
  const { ana, call } = await setUp('tools:\n  a: { rateLimit: { calls: 1, per: 1s }, result: 1 }');
  await expect.poll(async () => (await call(ana, 'a')).status, { interval: 5, timeout: 10_000 }).toBe(429);
  await expect.poll(async () => (await call(ana, 'a')).status, { timeout: 10_000 }).toBe(200);
});

test('limits of the workspace, the server and all callers together add up, and a refused call uses none', async () => {
  const shop = `
rateLimit: { calls: 2, per: 1h }
tools:
  scarce: { rateLimit: { calls: 3, per: 1h, shared: true }, result: 1 }
`;
  const { ana, bo, statuses } = await setUp(shop, 'rateLimit: { calls: 100 }');
  const by = (key, count) => Array(count).fill([key, 'scarce']);
  expect(await statuses(...by(ana, 4), ...by(bo, 2))).toEqual([200, 200, 429, 429, 200, 429]);
});

test('a call step counts against the tool that it calls, but not again against its caller', async () => {
  const shop = `
tools:
  inner: { rateLimit: { calls: 1, per: 1h }, result: 1 }
  outer:
    steps:
      - call: { tool: shop/inner }
        retry: false
`;
  const { ana, call } = await setUp(shop, 'rateLimit: { calls: 2, per: 1h, concurrent: 1 }');
  expect((await call(ana, 'outer')).body.result.isError).toBeUndefined();
  expect((await call(ana, 'outer')).body.result.content[0].text).toContain('shop/inner are limited');
  expect((await call(ana, 'outer')).body.error.message).toContain('Patchbay are limited');
});

test('calls at once are limited, and a slot is freed by a failure too', async () => {
  const gate = await startGate();
  const { ana, bo, call } = await setUp(gate.server('{ concurrent: 2 }'));
  const held = [call(ana, 'slow'), call(ana, 'slow'), call(bo, 'slow')];
  await expect.poll(gate.waiting, { timeout: 10_000 }).toBe(3);
  const refused = await call(ana, 'slow');
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  gate.open(400);
  expect((await Promise.all(held)).map(({ body }) => body.result.isError)).toEqual([true, true, true]);
  expect((await call(ana, 'slow')).status).toBe(200);
});
