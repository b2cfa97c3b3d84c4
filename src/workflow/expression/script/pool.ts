import { MessageChannel } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import type { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { packageFile } from '../../../base/paths.ts';
import { Semaphore } from '../../../base/semaphore.ts';
import { type CodeOutcome, TASK_STATE } from '../code/task.ts';
import type { Past, ScriptJob, ScriptTask } from './messages.ts';
import { runHere } from './run-here.ts';
import { type OnCalls, ScriptLine } from './script-line.ts';

const MOST_SCRIPTS = 16;
const MOST_PER_CALLER = 4;

let pool: Piscina<ScriptTask, CodeOutcome> | undefined;

const busy = (whose: string) => (): PatchbayError =>
  new PatchbayError('overloaded', `${whose} are running or waiting for approval. Try again when one has ended.`, {
    retry: 'unsent',
  });
const scripts = new Semaphore(MOST_SCRIPTS, busy(`${MOST_SCRIPTS} scripts`));
const callers = new Map<string, { turns: Semaphore; scripts: number }>();

export async function runScript(
  job: ScriptJob,
  callerKey: string,
  cancellation: Cancellation,
  onCalls: OnCalls,
): Promise<CodeOutcome> {
  const caller = callers.get(callerKey) ?? {
    turns: new Semaphore(MOST_PER_CALLER, busy(`${MOST_PER_CALLER} of your scripts`)),
    scripts: 0,
  };
  callers.set(callerKey, caller);
  caller.scripts++;
  try {
    return await caller.turns.use(cancellation, () => scripts.use(cancellation, () => run(job, cancellation, onCalls)));
  } finally {
    if (--caller.scripts === 0) callers.delete(callerKey);
  }
}

/** A script runs on this thread while it is brief between its calls, and otherwise moves to a worker. */
async function run(job: ScriptJob, cancellation: Cancellation, onCalls: OnCalls): Promise<CodeOutcome> {
  const line = new ScriptLine(onCalls);
  const reached = await runHere(job, line, cancellation);
  return 'rounds' in reached ? runInWorker(job, reached, line, cancellation) : reached;
}

async function runInWorker(
  job: ScriptJob,
  past: Past,
  line: ScriptLine,
  cancellation: Cancellation,
): Promise<CodeOutcome> {
  const { sandboxThreads } = await import('../code/sandbox-threads.ts');
  // A script keeps its thread while its calls run. Sharing threads with `code` steps could leave none for those calls.
  pool ??= sandboxThreads<ScriptTask>(packageFile('dist/workflow/expression/script/worker.js'), MOST_SCRIPTS);
  cancellation.throwIfCancelled();
  const shared = (): Int32Array => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const [state, wakeUps] = [shared(), shared()];
  const { port1: ours, port2: port } = new MessageChannel();
  const wake = (): void => {
    Atomics.add(wakeUps, 0, 1);
    Atomics.notify(wakeUps, 0);
  };
  line.listen(() => {
    ours.postMessage(line.take());
    wake();
  });
  ours.on('message', (calls: string) => line.send(calls));
  const stopListening = cancellation.onCancel(() => {
    Atomics.store(state, 0, TASK_STATE.cancelled);
    wake();
  });
  try {
    return await pool.run({ ...job, ...past, state, wakeUps, port }, { transferList: [port] as never });
  } finally {
    stopListening();
    ours.close();
  }
}
