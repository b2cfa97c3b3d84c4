import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { firstIdAt } from './run-id.ts';

const SLICE_ROWS = 10_000;

interface RunCounts {
  calls: number;
  errors: number;
}

/** By server, for runs that began between two times. Counts a slice at a time, so that calls are served meanwhile. */
export async function countRuns(db: Db, since: number, until: number): Promise<Map<string, RunCounts>> {
  const [fromId, toId] = [firstIdAt(since), firstIdAt(until)];
  const servers = new Map<string, RunCounts>();
  const between = (from: string, to: string) => db.selectFrom('runs').where('id', '>=', from).where('id', '<', to);
  for (let from = fromId; from < toId; await setImmediate()) {
    const next = await between(from, toId).select('id').orderBy('id').limit(1).offset(SLICE_ROWS).executeTakeFirst();
    const counts = await between(from, next?.id ?? toId)
      .select(['server', 'called_on', sql<number>`count(*)`.as('calls')])
      .select(sql<number>`count(*) filter (where status in ('error', 'interrupted'))`.as('errors'))
      .groupBy(['server', 'called_on'])
      .execute();
    for (const { server, called_on, calls, errors } of counts) {
      // A run of an included tool counts for both servers, as it does in the filter by server.
      for (const id of called_on ? [server, called_on] : [server]) {
        const before = servers.get(id) ?? { calls: 0, errors: 0 };
        servers.set(id, { calls: before.calls + calls, errors: before.errors + errors });
      }
    }
    from = next?.id ?? toId;
  }
  return servers;
}
