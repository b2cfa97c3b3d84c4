import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { type DurableRunRow, withDurableRuns } from './durable/tables.ts';
import type { RunRow } from './tables.ts';
import { tryInsert } from './try-insert.ts';

/** What all processes must agree on to fire once: where a schedule stands, a tool's failures, a service's outage. */
type StateKind = 'schedule' | 'failures' | 'outage';

const tables = (db: Db) =>
  db.withTables<{
    trigger_states: { kind: StateKind; name: string; value: string };
    trigger_receipts: { digest: string; run: string; created_at: number };
  }>();

/** A write that gives false when another process was first. */
export type Claim = (transaction: Db) => Promise<boolean>;

export interface QueuedRows {
  state: Omit<DurableRunRow, 'stop' | 'progress' | 'ending'>;
  record: RunRow;
}

export async function readStates<Value>(db: Db, kind: StateKind, name?: string): Promise<Map<string, Value>> {
  const all = tables(db).selectFrom('trigger_states').select(['name', 'value']).where('kind', '=', kind);
  const rows = await (name === undefined ? all : all.where('name', '=', name)).execute();
  return new Map(rows.map((row) => [row.name, JSON.parse(row.value)]));
}

/** A compare-and-set from the value that was read. `undefined` stands for no row. */
export function changeState<Value>(
  kind: StateKind,
  name: string,
  from: Value | undefined,
  to: Value | undefined,
): Claim {
  const [before, value] = [JSON.stringify(from), JSON.stringify(to)];
  const unchanged = sql<boolean>`kind = ${kind} and name = ${name} and value = ${before}`;
  return async (db) => {
    if (from === undefined)
      return to === undefined || tryInsert(tables(db).insertInto('trigger_states').values({ kind, name, value }));
    if (to === undefined)
      return (
        (await tables(db).deleteFrom('trigger_states').where(unchanged).executeTakeFirstOrThrow()).numDeletedRows > 0
      );
    const update = tables(db).updateTable('trigger_states').set({ value }).where(unchanged);
    return (await update.executeTakeFirstOrThrow()).numUpdatedRows > 0;
  };
}

/** Notes that a run stands for these deliveries or questions. False if any has been seen before. */
export function addReceipts(digests: string[], run: string): Claim {
  return async (db) => {
    for (const digest of digests) {
      const insert = tables(db).insertInto('trigger_receipts').values({ digest, run, created_at: Date.now() });
      if (!(await tryInsert(insert))) return false;
    }
    return true;
  };
}

export async function runOfReceipts(db: Db, digests: string[]): Promise<string | undefined> {
  if (digests.length === 0) return undefined;
  const found = tables(db).selectFrom('trigger_receipts').select('run').where('digest', 'in', digests);
  return (await found.executeTakeFirst())?.run;
}

export async function deleteReceiptsBefore(db: Db, time: number): Promise<void> {
  await tables(db).deleteFrom('trigger_receipts').where('created_at', '<', time).execute();
}

const LOST = new Error('Another process was first.');

/** Commits the claim and the runs together or not at all, so a crash neither loses a run nor doubles one. */
export async function queueRuns(db: Db, claim: Claim, runs: QueuedRows[]): Promise<boolean> {
  try {
    await db.transaction().execute(async (transaction) => {
      if (!(await claim(transaction))) throw LOST;
      for (const { state, record } of runs) {
        await withDurableRuns(transaction).insertInto('durable_runs').values(state).execute();
        await transaction.insertInto('runs').values(record).execute();
      }
    });
    return true;
  } catch (error) {
    if (error === LOST) return false;
    throw error;
  }
}

/** A caller's durable runs that have not ended: how many, what they were given, and when the oldest began. */
export async function backlogOf(db: Db, caller: string): Promise<{ runs: number; bytes: number; since: number }> {
  const { runs, bytes, since } = await withDurableRuns(db)
    .selectFrom('durable_runs')
    .select([sql`count(*)`.as('runs'), sql`sum(octet_length(origin))`.as('bytes'), sql`min(created_at)`.as('since')])
    .where('status', '=', 'running')
    .where('caller_id', '=', caller)
    .executeTakeFirstOrThrow();
  return { runs: Number(runs), bytes: Number(bytes), since: Number(since) };
}

export function listOpenQuestionKeys(db: Db): Promise<{ run: string; key: string }[]> {
  return withDurableRuns(db).selectFrom('questions').select(['run', 'key']).where('status', '=', 'open').execute();
}
