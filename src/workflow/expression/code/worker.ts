import { openSandbox, sandboxFor } from '../sandbox/sandboxes.ts';
import { LogLines } from './log-lines.ts';
import { type CodeOutcome, type CodeTask, TASK_STATE } from './task.ts';

export default async function runTask(task: CodeTask): Promise<CodeOutcome> {
  await openSandbox(task.memoryBytes);
  if (Atomics.compareExchange(task.state, 0, TASK_STATE.queued, TASK_STATE.running) !== TASK_STATE.queued) {
    return { log: [], failure: { kind: 'stopped' } };
  }
  const lines = new LogLines();
  const began = performance.now();
  const outcome = sandboxFor(task.memoryBytes).run(task, {
    shouldStop: () => Atomics.load(task.state, 0) === TASK_STATE.cancelled,
    log: (line) => lines.add(line),
  });
  return { log: lines.all, tookMs: performance.now() - began, ...outcome };
}
