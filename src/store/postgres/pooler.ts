import type pg from 'pg';
import { PatchbayError } from '../../base/errors.ts';
import { drop, newClient } from './connections.ts';

const serverProcessOf = async (client: pg.Client): Promise<number> =>
  (await client.query('select pg_backend_pid() as pid')).rows[0].pid;

/** Refuses a pooler that lends one session to several clients in turn. It changes nothing in the sessions that it tries. */
export async function assertOwnSessions(url: string): Promise<void> {
  const [one, other] = [newClient(url), newClient(url)];
  try {
    await one.connect();
    const own = await serverProcessOf(one);
    // Only PostgreSQL itself greets a client with the id of the process that serves it.
    if (own === (one as pg.Client & { processID?: number }).processID) return;
    await other.connect();
    if (await staysApart(one, own, other)) return;
  } finally {
    for (const client of [one, other]) drop(client);
  }
  throw new PatchbayError(
    'store_unavailable',
    'PATCHBAY_DATABASE_URL leads to a transaction pooler, such as PgBouncer with "pool_mode = transaction". The store needs sessions of its own, for LISTEN and for locks. Connect to PostgreSQL directly, or through a pooler in session mode.',
  );
}

/** Whichever session a pooler hands out next, it either gives the other client this one's, or gives one of them a new one. */
async function staysApart(one: pg.Client, own: number, other: pg.Client): Promise<boolean> {
  const others = await serverProcessOf(other);
  if (others === own) return false;
  return (await serverProcessOf(other)) === others && (await serverProcessOf(one)) === own;
}
