import { constants, getPriority, setPriority } from 'node:os';
import { receiveMessageOnPort } from 'node:worker_threads';
import { LogLines } from '../code/log-lines.ts';
import { type CodeOutcome, TASK_STATE } from '../code/task.ts';
import type { Outcome } from '../sandbox/job.ts';
import type { Sandbox, Watcher } from '../sandbox/sandbox.ts';
import type { ScriptTask } from './messages.ts';
import { withSandbox } from './script-sandboxes.ts';

const DIVERGED = 'It had to move to another thread, and made other calls there from the same values';

// Busy scripts must leave the main thread its share of a core. Only Linux gives each thread a priority of its own.
if (process.platform === 'linux') {
  try {
    setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch {}
}

const isCancelled = ({ state }: ScriptTask): boolean => Atomics.load(state, 0) === TASK_STATE.cancelled;

/** Sleeps until there is a reply. Nothing is given once the script is cancelled. */
function nextAnswer(task: ScriptTask): string | undefined {
  const { port, wakeUps } = task;
  for (;;) {
    const seen = Atomics.load(wakeUps, 0);
    if (isCancelled(task)) return undefined;
    const replies: string[] = [];
    for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) replies.push(got.message);
    if (replies.length > 0) return `[${replies.join()}]`;
    Atomics.wait(wakeUps, 0, seen);
  }
}

/** The rounds of its past get the same answers, times and random values again, and their calls are not sent. */
function run(task: ScriptTask, sandbox: Sandbox, lines: LogLines): Outcome {
  const { rounds, answers, port } = task;
  let [at, drawn] = [0, 0];
  const watcher: Watcher = {
    log: (line) => lines.add(line),
    shouldStop: () => isCancelled(task),
    now: () => rounds[at]?.now,
    chance: <Value>(draw: () => Value) => (rounds[at]?.draws[drawn++] as Value | undefined) ?? draw(),
  };
  let leftMs = task.timeMs;
  for (let answer: string | undefined; ; at++, drawn = 0) {
    const began = performance.now();
    const reached = answer === undefined ? sandbox.begin(task, watcher) : sandbox.resume(answer, leftMs);
    leftMs -= performance.now() - began;
    if (typeof reached !== 'string' && reached.failure) return reached;
    if (at < rounds.length && reached !== rounds[at]?.asked) return { failure: { kind: 'thrown', message: DIVERGED } };
    if (typeof reached !== 'string') return reached;
    if (at >= rounds.length && reached !== '[]') port.postMessage(reached);
    answer = answers[at] ?? nextAnswer(task);
    if (answer === undefined) return { failure: { kind: 'stopped' } };
  }
}

export default async function runScript(task: ScriptTask): Promise<CodeOutcome> {
  const lines = new LogLines();
  try {
    const outcome = await withSandbox(task.memoryBytes, (sandbox) => run(task, sandbox, lines));
    return { ...outcome, log: lines.all };
  } finally {
    task.port.close();
  }
}
