import type { Partner } from '../sandbox/sandbox.ts';
import { openSandbox, sandboxFor } from '../sandbox/sandboxes.ts';
import { type CodeOutcome, type CodeTask, TASK_STATE } from './task.ts';

const MOST_LINES = 200;
const LONGEST_LINE = 2000;

export default async function runTask(task: CodeTask, partner?: Partner): Promise<CodeOutcome> {
  await openSandbox(task.memoryBytes);
  const log: string[] = [];
  if (Atomics.compareExchange(task.state, 0, TASK_STATE.queued, TASK_STATE.running) !== TASK_STATE.queued) {
    return { log, failure: { kind: 'stopped' } };
  }
  let leftOut = 0;
  const began = performance.now();
  const outcome = sandboxFor(task.memoryBytes).run(task, {
    partner,
    shouldStop: () => Atomics.load(task.state, 0) === TASK_STATE.cancelled,
    log(line) {
      const excess = line.length - LONGEST_LINE;
      if (log.length === MOST_LINES) leftOut++;
      else log.push(excess > 0 ? `${line.slice(0, LONGEST_LINE)}… (${excess} more characters were cut)` : line);
    },
  });
  if (leftOut > 0) log.push(`… (${leftOut} more lines were cut)`);
  return { ...outcome, log, tookMs: performance.now() - began };
}
