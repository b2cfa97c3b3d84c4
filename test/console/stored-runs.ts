import { RunIds } from '../../src/store/run-id.ts';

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
