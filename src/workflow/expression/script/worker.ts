import { receiveMessageOnPort } from 'node:worker_threads';
import { type CodeOutcome, TASK_STATE } from '../code/task.ts';
import runTask from '../code/worker.ts';
import { SCRIPT_PARTNER, type ScriptTask } from './messages.ts';

export default async function runScript(task: ScriptTask): Promise<CodeOutcome> {
  const { port, wakeUps, state } = task;
  /** Sleeps until there is a reply. Nothing is given once the script is cancelled. */
  const exchange = (calls: string): string | undefined => {
    if (calls !== '[]') port.postMessage(calls);
    for (;;) {
      const seen = Atomics.load(wakeUps, 0);
      if (Atomics.load(state, 0) === TASK_STATE.cancelled) return undefined;
      const replies: string[] = [];
      for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) replies.push(got.message);
      if (replies.length > 0) return `[${replies.join()}]`;
      Atomics.wait(wakeUps, 0, seen);
    }
  };
  try {
    return await runTask(task, { source: SCRIPT_PARTNER, exchange });
  } finally {
    port.close();
  }
}
