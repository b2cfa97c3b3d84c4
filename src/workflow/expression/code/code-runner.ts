import type { Cancellation } from '../../../base/cancellation.ts';
import { extended } from '../../../base/extended.ts';
import { type CodeOutcome, type CodeTask, TASK_STATE } from './task.ts';
import { currentTurn, spentTurn } from './turns.ts';
import runTask from './worker.ts';

/** Code that takes less than this costs more to hand to another thread than to run. */
const QUICK_MS = 2;
/** A try on this thread is given up after this long. */
const TRY_MS = 5;
/** In a row. One may be only a pause of the machine, which should not send every call to threads that have yet to start. */
const MOST_OVERRUNS = 3;
/** Reading more than this would use up the try. */
const MOST_CHARACTERS = 100_000;

/**
 * Runs one step's code: on this thread while it has been quick, and otherwise in a worker. Code can change nothing outside
 * its sandbox, so a try that runs out of time or room is simply made again there, with the full limits.
 */
export function codeRunner() {
  let overruns = 0;
  return async (job: Omit<CodeTask, 'state'>, callerKey: string, cancellation: Cancellation): Promise<CodeOutcome> => {
    if (overruns < MOST_OVERRUNS && job.data.length <= MOST_CHARACTERS) {
      while (spentTurn()) await spentTurn();
      cancellation.throwIfCancelled();
      const outcome = await tryHere(job);
      const kind = outcome.failure?.kind;
      const fitted = kind === undefined || kind === 'thrown' || kind === 'absent';
      overruns = fitted ? 0 : overruns + 1;
      if (fitted) return outcome;
    }
    const outcome = await (await import('./pool.ts')).runInWorker(job, callerKey, cancellation);
    if (job.data.length <= MOST_CHARACTERS && !outcome.failure && (outcome.tookMs ?? Infinity) < QUICK_MS) overruns = 0;
    return outcome;
  };
}

async function tryHere(job: Omit<CodeTask, 'state'>): Promise<CodeOutcome> {
  const current = currentTurn();
  // Taken in advance, so that tries which start together cannot overrun the turn.
  current.spentMs += TRY_MS;
  const state = Int32Array.of(TASK_STATE.queued);
  const outcome = await runTask(extended(job, { timeMs: Math.min(job.timeMs, TRY_MS), state }));
  current.spentMs += (outcome.tookMs ?? 0) - TRY_MS;
  return outcome;
}
