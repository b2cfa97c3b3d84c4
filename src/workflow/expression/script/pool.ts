import { MessageChannel } from 'node:worker_threads';
import type { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { packageFile } from '../../../base/paths.ts';
import { Semaphore } from '../../../base/semaphore.ts';
import { sandboxThreads } from '../code/sandbox-threads.ts';
import { type CodeOutcome, type CodeTask, TASK_STATE } from '../code/task.ts';
import type { ScriptTask } from './messages.ts';

const MOST_SCRIPTS = 16;
const MOST_PER_CALLER = 4;

// A script keeps its thread while its calls run. Sharing threads with `code` steps could leave none for those calls.
const pool = sandboxThreads<ScriptTask>(packageFile('dist/workflow/expression/script/worker.js'), MOST_SCRIPTS);

const busy = (whose: string) => (): PatchbayError =>
  new PatchbayError('overloaded', `${whose} are running or waiting for approval. Try again when one has ended.`, {
    retry: 'unsent',
  });
const threads = new Semaphore(MOST_SCRIPTS, busy(`${MOST_SCRIPTS} scripts`));
const callers = new Map<string, { turns: Semaphore; scripts: number }>();

/** Takes the JSON of the calls that the script has made, and the function that sends it one reply. */
type OnCalls = (calls: string, reply: (json: string) => void) => void;

export async function runScriptInWorker(
  job: Omit<CodeTask, 'state'>,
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
    return await caller.turns.use(cancellation, () => threads.use(cancellation, () => run(job, cancellation, onCalls)));
  } finally {
    if (--caller.scripts === 0) callers.delete(callerKey);
  }
}

async function run(job: Omit<CodeTask, 'state'>, cancellation: Cancellation, onCalls: OnCalls): Promise<CodeOutcome> {
  cancellation.throwIfCancelled();
  const shared = (): Int32Array => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const [state, wakeUps] = [shared(), shared()];
  const { port1: ours, port2: port } = new MessageChannel();
  const wake = (): void => {
    Atomics.add(wakeUps, 0, 1);
    Atomics.notify(wakeUps, 0);
  };
  // Calls that are committed together end together, and waking the worker costs more than a reply does.
  const replies: string[] = [];
  const send = (): void => {
    ours.postMessage(replies.splice(0).join());
    wake();
  };
  const reply = (json: string): void => {
    if (replies.push(json) === 1) process.nextTick(send);
  };
  ours.on('message', (calls: string) => onCalls(calls, reply));
  const stopListening = cancellation.onCancel(() => {
    Atomics.store(state, 0, TASK_STATE.cancelled);
    wake();
  });
  try {
    return await pool.run({ ...job, state, wakeUps, port }, { transferList: [port] as never });
  } finally {
    stopListening();
    ours.close();
  }
}
