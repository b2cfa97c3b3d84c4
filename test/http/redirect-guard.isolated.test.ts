import { expect, test, vi } from 'vitest';
import { httpTool, json, upstream } from './upstream.ts';

// Every test server is on loopback, so the first one has to be declared public.
vi.mock('../../src/workflow/connections/http/private-address.ts', async (original) => ({
  ...(await original()),
  isPrivateOrigin: async () => false,
}));

test('a public API cannot redirect to a private address unless the step allows it', async () => {
  const inner = await upstream();
  const api = await upstream((_, response) => json(response, {}, 302, { location: inner.url }));
  expect((await (await httpTool(api, {}))()).record.error.code).toBe('blocked_address');
  expect(inner.requests).toEqual([]);
  expect((await (await httpTool(api, { allowPrivate: true }))()).data).toEqual({ ok: true });
});
