import { setImmediate } from 'node:timers/promises';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';

/** Steps that never wait would otherwise hold up every other caller until the last item. */
const LONGEST_TURN_MS = 5;

/**
 * Does `count` pieces of work, at most `concurrency` at once, and gives their results in order. The first failure
 * cancels the others, and is thrown once they have all stopped.
 */
export async function fanOut<Result>(
  count: number,
  concurrency: number,
  outer: Cancellation,
  work: (index: number, cancellation: Cancellation) => Promise<Result>,
): Promise<Result[]> {
  const cancellation = new Cancellation();
  const unlink = outer.onCancel((reason) => cancellation.cancel(reason));
  const results = new Array<Result>(count);
  const failures: unknown[] = [];
  let next = 0;
  let turnBegan = performance.now();
  const worker = async (): Promise<void> => {
    try {
      while (next < count) {
        cancellation.throwIfCancelled();
        const index = next++;
        results[index] = await work(index, cancellation);
        if (performance.now() - turnBegan < LONGEST_TURN_MS) continue;
        await setImmediate();
        turnBegan = performance.now();
      }
    } catch (error) {
      failures.push(error);
      cancellation.cancel(new PatchbayError('cancelled', 'Stopped because a step running beside it failed.'));
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, count) }, worker));
  unlink();
  if (failures.length > 0) throw failures[0];
  return results;
}
