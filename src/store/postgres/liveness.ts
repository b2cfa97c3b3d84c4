import { sql } from 'kysely';
import type { Db } from '../backend.ts';
import { NOW } from './heartbeat-connection.ts';

const DEAD_AFTER_MS = 15_000;
const FORGOTTEN_AFTER_MS = 3_600_000;

const ago = (ms: number) => sql.raw(`${NOW} - ${ms}`);

/**
 * A process is dead once it has said goodbye, or has been silent for a while in which another was heard without a break.
 * So when the database itself was away, everyone gets that while to come back.
 */
export async function isAlive(db: Db, tag: string): Promise<boolean> {
  const { rows } = await sql`
    select from processes asked
    where tag = ${tag} and not exists (
      select from processes witness
      where witness.seen_at - greatest(witness.connected_at, asked.seen_at) > ${DEAD_AFTER_MS}
    )`.execute(db);
  return rows.length > 0;
}

export async function forgetLongDead(db: Db): Promise<void> {
  await sql`
    delete from processes
    where seen_at < ${ago(FORGOTTEN_AFTER_MS)}
      and exists (select from processes where seen_at > ${ago(DEAD_AFTER_MS)} and connected_at < ${ago(DEAD_AFTER_MS)})
  `.execute(db);
}
