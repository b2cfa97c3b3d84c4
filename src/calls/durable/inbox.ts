import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { isForm } from '../../workflow/engine/client-requests.ts';
import { outermostRun } from './cancel-run.ts';
import { toQuestion } from './questions.ts';
import { assertMayActOn, identityToGoOn } from './rights.ts';
import type { Answer, Approval, Question } from './types.ts';

/** The runs that wait for a person, oldest first; with an id, that run or the one that called it. */
export async function listApprovals({ durable, store }: Runtime, runId?: string): Promise<Approval[]> {
  const { questions, orphans } = await durable.load();
  const ending = await orphans.end();
  const only = runId === undefined ? undefined : (await outermostRun(store.db, runId)).id;
  const byRun = new Map<string, Question[]>();
  for (const asked of await questions.open(only)) {
    if (!isForm(asked.request) || ending.has(asked.run)) continue;
    const others = byRun.get(asked.run) ?? [];
    others.push(toQuestion(asked, asked.shown));
    byRun.set(asked.run, others);
  }
  const approvals: Approval[] = [];
  for (const [id, open] of byRun) {
    const record = await store.runs.get(id);
    if (record?.status !== 'waiting' && record?.status !== 'running') continue;
    const { request: _request, result: _result, steps: _steps, draft: _draft, ...run } = record;
    approvals.push({ run, questions: open });
  }
  return approvals;
}

/** Gives the id of the run that goes on. */
export async function answerQuestion(
  runtime: Runtime,
  runId: string,
  key: string,
  answer: Answer,
  identity: Identity,
): Promise<string> {
  const { durable, store } = runtime;
  const runs = await durable.load();
  const { id, caller_id, status } = await outermostRun(store.db, runId);
  assertMayActOn(caller_id, identity, 'answer');
  if (status !== 'waiting' && status !== 'running')
    throw new PatchbayError('conflict', `The run "${id}" has ended already, as "${status}".`);
  // Its owner asks again before it goes on. This is so that whoever answers is told.
  const origin = (await runs.ledger.get(id)) && (await runs.ledger.origin(id));
  const isKnownHere = origin && (origin.version !== null || runtime.catalog.servers.has(origin.server));
  const refusal = isKnownHere && (await identityToGoOn(runtime, origin));
  if (refusal instanceof PatchbayError) {
    await runs.stop(id, refusal.message);
    throw new PatchbayError('conflict', refusal.message);
  }
  await runs.questions.answer(id, key, answer, identity);
  await runs.ledger.wake(id);
  await runs.attend(id);
  return id;
}
