import { setTimeout as sleep } from 'node:timers/promises';
import { approvalRefusal } from '../../access/approvers.ts';
import { hasRole, type Identity } from '../../access/identity.ts';
import { withheldFrom } from '../../access/personal-records.ts';
import { PatchbayError } from '../../base/errors.ts';
import { CANCEL_TOPIC } from '../../catalog/topics.ts';
import { getRecordStatus, isUnfinished, type RecordStatus } from '../../store/durable/records.ts';
import type { RunStatus } from '../../store/run-record.ts';
import { isForm } from '../../workflow/engine/client-requests.ts';
import type { DurableRuns } from './durable-runs.ts';
import { toQuestion } from './questions.ts';
import { approversToday, assertMayActOn, belongsElsewhere, recheckCaller, stoppedFor } from './rights.ts';
import type { Answer, Approval, Question } from './types.ts';

// What a person can do to a run by its id: see its questions, answer them, or cancel it.

const CANCEL_WAIT_MS = 5000;

/** With a `person`, what that person may see; without one, everything, as masked as the records are. */
export async function listApprovals(runs: DurableRuns, runId?: string, person?: Identity): Promise<Approval[]> {
  const stopping = await runs.callerCheck.stopRevokedRuns();
  const only = runId === undefined ? undefined : (await outermostRun(runs, runId)).id;
  const readsRecords = !person || hasRole(person, 'viewer');
  const byRun = new Map<string, Question[]>();
  for (const asked of await runs.questions.open(only)) {
    const asker = isForm(asked.request) && !stopping.has(asked.run) && (await runs.callerCheck.callerOf(asked.run));
    if (!asker) continue;
    const { secondPerson } = asked;
    const approvers = secondPerson && approversToday(runs.deps, secondPerson);
    let question: Question = { ...toQuestion(asked, asked.shown), approvers };
    if (approvers && person && !approvalRefusal(approvers, person, asker))
      question = { ...toQuestion(asked, asked.request), approvers, call: secondPerson.call };
    // Someone else's to answer: it is on its run's page, and in nobody else's inbox.
    else if (approvers && person && !only) continue;
    else if (!readsRecords && asker.caller.id !== person.caller.id) continue;
    // The caller learns who must answer, but not what they are asked.
    else if (approvers && !readsRecords) question = { ...question, message: '', schema: {} };
    byRun.set(asked.run, [...(byRun.get(asked.run) ?? []), question]);
  }
  const approvals: Approval[] = [];
  for (const [id, questions] of byRun) {
    const record = await runs.deps.store.runs.get(id);
    if (!record || !isUnfinished(record.status)) continue;
    const { request: _request, result: _result, steps: _steps, draft: _draft, ...run } = record;
    if (!readsRecords && run.caller.id !== person.caller.id) run.caller = { ...run.caller, claims: {} };
    // A question may quote a personal run's payloads, so it is only for those whom it names as approvers.
    const shown = person && withheldFrom(person, record) ? questions.filter(({ call }) => call) : questions;
    if (shown.length > 0) approvals.push({ run, questions: shown });
  }
  return approvals;
}

export async function answerQuestion(
  runs: DurableRuns,
  runId: string,
  key: string,
  { reason, ...answer }: Answer & { reason?: string },
  identity: Identity,
): Promise<void> {
  const { states, questions, deps } = runs;
  const run = await outermostRun(runs, runId);
  const { id } = run;
  await assertUnfinished(runs, run);
  const { secondPerson } = await questions.find(id, key).catch(async (error) => {
    // Its questions go when it ends, which another answer may have brought about just now.
    await assertUnfinished(runs, await outermostRun(runs, id));
    assertMayActOn(run.caller_id, identity, 'answer');
    throw error;
  });
  const call = await states.storedCall(id);
  if (secondPerson) {
    const refusal = approvalRefusal(approversToday(deps, secondPerson), identity, call.identity);
    if (refusal) throw new PatchbayError('forbidden', refusal);
  } else assertMayActOn(run.caller_id, identity, 'answer');
  // The owner checks the caller again before it resumes. Checking here too tells whoever answers of a refusal.
  const refusal = !belongsElsewhere(deps, call) && (await recheckCaller(deps, call));
  if (refusal instanceof PatchbayError) {
    await runs.stop(id, refusal.message);
    throw new PatchbayError('conflict', refusal.message);
  }
  const { id: approverId, name, email } = identity.caller;
  const signature = secondPerson && { approver: { id: approverId, name, email }, reason: reason?.trim() || undefined };
  await questions.answer(id, key, answer, identity, signature);
  if (secondPerson) {
    const { server, tool } = secondPerson.call;
    const { caller } = call.identity;
    const details = { run: id, caller: caller.email ?? caller.name ?? caller.id, reason: signature?.reason };
    const action = answer.action === 'accept' ? 'approval.granted' : 'approval.denied';
    await deps.audit.record(identity, action, `${server}/${tool}`, deps.secrets.maskValue(details));
  }
  await states.wake(id);
  await runs.ensureOwner(id);
}

export async function cancelRun(runs: DurableRuns, runId: string, identity: Identity): Promise<RunStatus> {
  const run = await outermostRun(runs, runId);
  const { id } = run;
  assertMayActOn(run.caller_id, identity, 'cancel');
  await assertUnfinished(runs, run);
  const reason = `The run was cancelled by ${identity.caller.name ?? identity.caller.id}.`;
  await runs.stop(id, reason);
  await runs.deps.store.bus.publish(CANCEL_TOPIC, { id, reason });
  for (const deadline = Date.now() + CANCEL_WAIT_MS; ; await sleep(25)) {
    const { status } = await outermostRun(runs, id);
    if (!isUnfinished(status) || Date.now() > deadline) return status;
  }
}

async function assertUnfinished(runs: DurableRuns, { id, status }: RecordStatus): Promise<void> {
  if (isUnfinished(status)) return;
  // A run that lost its rights ends by itself, perhaps just before someone answers it.
  const reason = (await runs.deps.store.runs.get(id))?.error?.message ?? '';
  if (stoppedFor(reason).code === 'forbidden') throw new PatchbayError('conflict', reason);
  throw new PatchbayError('conflict', `The run "${id}" has ended already, as "${status}".`);
}

/** A run that another one called is part of it, so it is the outermost run that is answered or cancelled. */
async function outermostRun(runs: DurableRuns, id: string): Promise<RecordStatus> {
  const run = await getRecordStatus(runs.deps.store.db, id);
  if (!run) throw new PatchbayError('not_found', `There is no run "${id}". "patchbay runs" lists them.`);
  return run.parent === null || !isUnfinished(run.status) ? run : outermostRun(runs, run.parent);
}
