import type { Identity } from '../../access/identity.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { waitingNotice } from '../../calls/durable/pending.ts';
import { isForClient } from '../../calls/durable/questions.ts';
import { RESULT_KEPT_MS } from '../../calls/durable/run-states.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Capabilities } from '../../workflow/engine/client-requests.ts';
import { RPC } from './protocol.ts';

export interface TaskRequest {
  runtime: Runtime;
  identity: Identity;
  taskId: string;
}

/** A young task is polled often, since many end soon. */
const pollInterval = (ageMs: number): number => Math.min(5000, Math.max(100, Math.round(ageMs / 10)));

async function findTask({ runtime, identity, taskId }: TaskRequest) {
  const runs = await runtime.durable.load();
  const state = await runs.find(taskId, identity);
  const { created_at, updated_at, progress } = state;
  const about = {
    taskId,
    createdAt: new Date(created_at).toISOString(),
    lastUpdatedAt: new Date(updated_at).toISOString(),
    // It counts from the task's start, and the result is kept from its end.
    ttlMs: updated_at - created_at + RESULT_KEPT_MS,
    pollIntervalMs: pollInterval(Date.now() - created_at),
  };
  return { runs, state, about, statusMessage: progress === null ? undefined : JSON.parse(progress).message };
}

/** The reply to the call that started it. */
export async function createdTask(request: TaskRequest): Promise<PlainObject> {
  return { resultType: 'task', ...(await findTask(request)).about, status: 'working', content: [] };
}

export async function getTask(request: TaskRequest, capabilities: Capabilities | undefined): Promise<PlainObject> {
  const { runs, state, about, statusMessage } = await findTask(request);
  const { id, status } = state;
  if (status !== 'running') {
    const { result, error } = await runs.states.storedOutcome(id);
    if (status === 'cancelled') return { ...about, status, statusMessage: error?.message };
    if (error?.code === 'internal')
      return { ...about, status: 'failed', error: { code: RPC.internalError, message: error.message } };
    return { ...about, status: 'completed', result: { ...(result as object), resultType: 'complete' } };
  }
  await runs.ensureOwner(state);
  const open = state.stop ? [] : await runs.questions.open(id);
  const mine = open.filter((question) => isForClient(question, capabilities));
  const inputRequests = Object.fromEntries(mine.map((question) => [question.key, question.request]));
  if (mine.length > 0) return { ...about, status: 'input_required', inputRequests };
  const notice = open.length > 0 ? waitingNotice(request.runtime.baseUrl, id, open) : statusMessage;
  return { ...about, status: 'working', statusMessage: notice };
}

export async function updateTask(request: TaskRequest, answers: PlainObject): Promise<PlainObject> {
  const { runs, state } = await findTask(request);
  await runs.answer(state.id, answers, request.identity);
  return {};
}

export async function cancelTask(request: TaskRequest): Promise<PlainObject> {
  const { runs, state } = await findTask(request);
  await runs.stop(state.id, 'The client cancelled the task.');
  await runs.owned.get(state.id)?.released;
  return {};
}
