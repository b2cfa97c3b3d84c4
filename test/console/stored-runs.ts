import { expect } from 'vitest';
import { RunIds } from '../../src/store/run-id.ts';
import { serveWorkspace } from '../support/serve.ts';
import { apiClient, GREETER } from './api-client.ts';

/** Puts past runs straight into the store. `describe(index)` gives what differs in each, with `at` as its start. */
export async function storeRuns({ store }, count, describe) {
  const ids = new Map();
  for (let first = 0; first < count; first += 2000) {
    const rows = Array.from({ length: Math.min(2000, count - first) }, (_, offset) => {
      const {
        at,
        server = 'greeter',
        tool = 'greet',
        status = 'ok',
        ms = 5,
        args = {},
        caller = 'ada',
      } = describe(first + offset);
      if (!ids.has(server)) ids.set(server, new RunIds(`past${ids.size}`));
      const error = status === 'error' ? { code: 'upstream_error', message: 'The upstream answered 503.' } : null;
      const head = {
        version: 1,
        caller: { id: caller, name: caller },
        client: { via: 'http' },
        error,
        argsPreview: JSON.stringify(args),
      };
      const body = JSON.stringify({ request: { params: { arguments: args } }, result: null, steps: [] });
      return {
        id: ids.get(server).next(at),
        server,
        tool,
        status,
        started_at: at,
        duration_ms: ms,
        caller_id: caller,
        head: JSON.stringify(head),
        body,
      };
    });
    await store.db.insertInto('runs').values(rows).execute();
  }
}

/** The same check for either store. */
export async function checkActivity(env) {
  const served = await serveWorkspace({}, { env });
  const { runtime } = served;
  const send = apiClient(served);
  for (const id of ['greeter', 'other']) await send(`PUT /api/servers/${id}`, GREETER);
  const hoursAgo = (count) => (Math.floor(Date.now() / 3_600_000) - count) * 3_600_000;
  await storeRuns(runtime, 5, () => ({ at: hoursAgo(30) }));
  await storeRuns(runtime, 3, (index) => ({ at: hoursAgo(9), ms: 10 * (index + 1), caller: 'bob' }));
  await storeRuns(runtime, 22_000, (index) => ({
    at: hoursAgo(2) + index,
    server: index % 2 ? 'greeter' : 'other',
    status: index % 10 === 1 ? 'error' : 'ok',
  }));

  const iso = (count) => new Date(hoursAgo(count)).toISOString();
  const { greeter, other } = (await send('GET /api/activity')).body;
  expect(greeter).toHaveLength(24);
  expect(greeter.filter(({ calls }) => calls)).toEqual([
    { since: iso(9), calls: 3, errors: 0, medianMs: 20 },
    { since: iso(2), calls: 11_000, errors: 2200, medianMs: 5 },
  ]);
  expect(other.filter(({ calls }) => calls)).toEqual([{ since: iso(2), calls: 11_000, errors: 0, medianMs: 5 }]);
  expect((await send('GET /api/callers')).body.map(({ name }) => name)).toEqual(['ada', 'bob']);
}
