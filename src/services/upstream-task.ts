import { PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { DEFAULT_RETRY, withRetries } from '../workflow/engine/retry.ts';
import type { ForwardedCall } from './forwarder.ts';
import { answerAll } from './questions.ts';
import type { Supervisor } from './supervisor.ts';
import { refusal } from './transport.ts';

const POLL = { leastMs: 50, usualMs: 500, mostMs: 10_000 };
const CANCEL_MS = 5000;

/** The task that a reply stands for: 2026-07-28 puts its fields at the top, and 2025-11-25 under `task`. */
export function taskIn(result: PlainObject): PlainObject | undefined {
  if (result.resultType === 'task') return result;
  return isPlainObject(result.task) && typeof result.task.taskId === 'string' ? result.task : undefined;
}

/** Waits for a task's result. Its status reaches the caller as progress, and its questions as questions. */
export async function followTask(
  reply: PlainObject,
  call: ForwardedCall,
  supervisor: Supervisor,
): Promise<PlainObject> {
  const { cancellation, context, run } = call;
  const modern = reply.resultType === 'task';
  let task = taskIn(reply) ?? {};
  const taskId = String(task.taskId);
  call.taskId = taskId;
  context.trace.note({ task: taskId });
  // Asking about a task changes nothing, so it outlasts a lost connection even when the task is a write.
  const request = (method: string, more?: PlainObject): Promise<PlainObject> =>
    withRetries(() => supervisor.request(method, { taskId, ...more }, call), {
      policy: DEFAULT_RETRY,
      cancellation,
      mayRepeat: (error) => error.retry !== undefined,
      onRetry: (error, pauseMs) => context.trace.retrying(error, pauseMs),
    });
  const answered = new Set<string>();
  let told: unknown;
  try {
    await run.becomeTask();
    for (;;) {
      const { status, statusMessage, result, error } = task;
      if (typeof statusMessage === 'string' && statusMessage !== told) run.progress({ message: statusMessage });
      told = statusMessage;
      // This waits for the end, and is what makes a legacy service send its questions.
      if (!modern && status !== 'working') return await request('tasks/result');
      if (status === 'completed' && isPlainObject(result)) return result;
      if (status === 'failed' && error) throw refusal(error);
      if (status !== 'working' && status !== 'input_required' && task !== reply)
        throw new PatchbayError('upstream_error', `The service's task ended as "${status}". ${told ?? ''}`.trimEnd());
      const fresh = Object.entries(Object(task.inputRequests)).filter(([key]) => !answered.has(key));
      const inputResponses = await answerAll(Object.fromEntries(fresh), call);
      for (const [key] of fresh) answered.add(key);
      if (inputResponses) await request('tasks/update', { inputResponses });
      const wantedMs = Number(task.pollIntervalMs ?? task.pollInterval) || POLL.usualMs;
      await cancellation.sleep(Math.min(Math.max(wantedMs, POLL.leastMs), POLL.mostMs));
      task = await request('tasks/get');
    }
  } catch (error) {
    // Nobody will fetch its result now. A task that has ended refuses this, which does no harm.
    supervisor.connection?.ask('tasks/cancel', { taskId }, CANCEL_MS).catch(() => {});
    throw error;
  }
}
