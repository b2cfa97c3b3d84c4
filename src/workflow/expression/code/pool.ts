import { availableParallelism } from 'node:os';
import type { Cancellation } from '../../../base/cancellation.ts';
import { packageFile } from '../../../base/paths.ts';
import { sandboxThreads } from './sandbox-threads.ts';
import { type CodeOutcome, type CodeTask, TASK_STATE } from './task.ts';

const THREADS_PER_CALLER = Math.max(4, availableParallelism());

// More threads than cores, so that busy steps share the processor with quick ones and do not queue ahead of them.
const pool = sandboxThreads<CodeTask>(packageFile('dist/workflow/expression/code/worker.js'), 4 * THREADS_PER_CALLER);

const callers = new Map<string, { running: number; waiting: Set<() => void> }>();

/** Runs code off the main thread. A step that is cancelled while it runs still gives its log. */
export function runInWorker(
  job: Omit<CodeTask, 'state'>,
  callerKey: string,
  cancellation: Cancellation,
): Promise<CodeOutcome> {
  const state = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  return new Promise((resolve, reject) => {
    const stopListening = cancellation.onCancel((reason) => {
      if (Atomics.exchange(state, 0, TASK_STATE.cancelled) === TASK_STATE.queued) reject(reason);
    });
    inTurn(callerKey, async () => {
      if (!cancellation.reason) await pool.run({ ...job, state }).then(resolve, reject);
      stopListening();
    });
  });
}

/** One caller, with an `each` over many items for instance, cannot take every thread. */
function inTurn(callerKey: string, work: () => Promise<void>): void {
  const caller = callers.get(callerKey) ?? { running: 0, waiting: new Set() };
  callers.set(callerKey, caller);
  const start = (): void => {
    caller.waiting.delete(start);
    caller.running++;
    void work().finally(() => {
      caller.running--;
      const [next] = caller.waiting;
      if (next) next();
      else if (caller.running === 0) callers.delete(callerKey);
    });
  };
  if (caller.running < THREADS_PER_CALLER) start();
  else caller.waiting.add(start);
}
