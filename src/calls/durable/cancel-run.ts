import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { CANCEL_TOPIC } from '../../catalog/topics.ts';
import type { Db } from '../../store/backend.ts';
import type { RunStatus } from '../../store/run-record.ts';
import type { DurableRuns } from './durable-runs.ts';
import { assertMayActOn } from './rights.ts';

const PATIENCE_MS = 5000;

const isUnfinished = (status: RunStatus): boolean => status === 'running' || status === 'waiting';

/** A run that another one called is part of it, so it is the outermost run that is answered or cancelled. */
export async function outermostRun(db: Db, id: string): Promise<{ id: string; status: RunStatus; caller_id: string }> {
  const run = await db
    .selectFrom('runs')
    .select(['id', 'status', 'parent', 'caller_id'])
    .where('id', '=', id)
    .executeTakeFirst();
  if (!run) throw new PatchbayError('not_found', `There is no run "${id}". "patchbay runs" lists them.`);
  return run.parent === null || !isUnfinished(run.status) ? run : outermostRun(db, run.parent);
}

export async function cancelRun(runs: DurableRuns, runId: string, identity: Identity): Promise<RunStatus> {
  const { db, bus } = runs.runtime.store;
  const { id, status, caller_id } = await outermostRun(db, runId);
  assertMayActOn(caller_id, identity, 'cancel');
  if (!isUnfinished(status)) throw new PatchbayError('conflict', `The run "${id}" has ended already, as "${status}".`);
  const reason = `The run was cancelled by ${identity.caller.name ?? identity.caller.id}.`;
  await runs.stop(id, reason);
  await bus.publish(CANCEL_TOPIC, { id, reason });
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
    const { status: now } = await outermostRun(db, id);
    if (!isUnfinished(now) || Date.now() > deadline) return now;
  }
}
