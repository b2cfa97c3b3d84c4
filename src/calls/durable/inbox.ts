import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { CANCEL_TOPIC } from '../../catalog/topics.ts';
import { getRecordStatus, isUnfinished, type RecordStatus } from '../../store/durable/records.ts';
import type { RunStatus } from '../../store/run-record.ts';
import { isForm } from '../../workflow/engine/client-requests.ts';
import type { DurableRuns } from './durable-runs.ts';
import { toQuestion } from './questions.ts';
import { assertMayActOn, recheckCaller } from './rights.ts';
import type { Answer, Approval, Question } from './types.ts';

// What a person can do to a run by its id: see its questions, answer them, or cancel it.

const CANCEL_WAIT_MS = 5000;

export async function listApprovals(runs: DurableRuns, runId?: string): Promise<Approval[]> {
  const stopping = await runs.callerCheck.stopRevokedRuns();
  const only = runId === undefined ? undefined : (await outermostRun(runs, runId)).id;
  const byRun = new Map<string, Question[]>();
  for (const asked of await runs.questions.open(only)) {
    if (!isForm(asked.request) || stopping.has(asked.run)) continue;
    const others = byRun.get(asked.run) ?? [];
    others.push(toQuestion(asked, asked.shown));
    byRun.set(asked.run, others);
  }
  const approvals: Approval[] = [];
  for (const [id, questions] of byRun) {
    const record = await runs.deps.store.runs.get(id);
    if (!record || !isUnfinished(record.status)) continue;
    const { request: _request, result: _result, steps: _steps, draft: _draft, ...run } = record;
    approvals.push({ run, questions });
  }
  return approvals;
}

export async function answerQuestion(
  runs: DurableRuns,
  runId: string,
  key: string,
  answer: Answer,
  identity: Identity,
): Promise<void> {
  const { states, questions, deps } = runs;
  const id = await runToActOn(runs, runId, identity, 'answer');
  // The owner checks the caller again before it resumes. Checking here too tells whoever answers of a refusal.
  const call = (await states.get(id)) && (await states.storedCall(id));
  const isKnownHere = call && (call.version !== null || deps.catalog.servers.has(call.server));
  const refusal = isKnownHere && (await recheckCaller(deps, call));
  if (refusal instanceof PatchbayError) {
    await runs.stop(id, refusal.message);
    throw new PatchbayError('conflict', refusal.message);
  }
  await questions.answer(id, key, answer, identity);
  await states.wake(id);
  await runs.ensureOwner(id);
}

export async function cancelRun(runs: DurableRuns, runId: string, identity: Identity): Promise<RunStatus> {
  const id = await runToActOn(runs, runId, identity, 'cancel');
  const reason = `The run was cancelled by ${identity.caller.name ?? identity.caller.id}.`;
  await runs.stop(id, reason);
  await runs.deps.store.bus.publish(CANCEL_TOPIC, { id, reason });
  for (const deadline = Date.now() + CANCEL_WAIT_MS; ; await sleep(25)) {
    const { status } = await outermostRun(runs, id);
    if (!isUnfinished(status) || Date.now() > deadline) return status;
  }
}

async function runToActOn(runs: DurableRuns, runId: string, identity: Identity, action: string): Promise<string> {
  const { id, status, caller_id } = await outermostRun(runs, runId);
  assertMayActOn(caller_id, identity, action);
  if (!isUnfinished(status)) throw new PatchbayError('conflict', `The run "${id}" has ended already, as "${status}".`);
  return id;
}

/** A run that another one called is part of it, so it is the outermost run that is answered or cancelled. */
async function outermostRun(runs: DurableRuns, id: string): Promise<RecordStatus> {
  const run = await getRecordStatus(runs.deps.store.db, id);
  if (!run) throw new PatchbayError('not_found', `There is no run "${id}". "patchbay runs" lists them.`);
  return run.parent === null || !isUnfinished(run.status) ? run : outermostRun(runs, run.parent);
}
