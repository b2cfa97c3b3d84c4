import { PatchbayError } from '../base/errors.ts';
import { raiseLimit } from '../base/limits.ts';
import type { RunInterceptor } from '../catalog/call.ts';
import type { Runtime } from '../runtime/runtime.ts';

const RETRY_AFTER_MS = 1000;
const STORE_CHECK_MS = 250;

export function overloaded(limit: number): PatchbayError {
  const cause = `Patchbay is busy with ${limit} calls, so this one was not run. Try again soon.`;
  return new PatchbayError('overloaded', `${cause} ${raiseLimit('callsInFlight')}`, {
    retry: 'unsent',
    retryAfterMs: RETRY_AFTER_MS,
  });
}

/** Refuses a new call before any step runs, when it could not be recorded or when too many are in flight. */
export function admission({ store, runner, limits }: Runtime): RunInterceptor {
  return (run, next) => {
    // What has been admitted once is let finish.
    if (run.call.parent || run.resumed > 0) return next();
    const { failure } = store;
    if (failure) {
      throw new PatchbayError(
        'store_unavailable',
        `The call was not run, since it could not be recorded. ${failure.message}`,
        {
          retry: 'unsent',
          retryAfterMs: RETRY_AFTER_MS,
        },
      );
    }
    if (runner.active.size > limits.callsInFlight) throw overloaded(limits.callsInFlight);
    return next();
  };
}

/** Logs once when the store fails and once when it is back, however many calls are refused between. */
export function logOutages(runtime: Runtime): void {
  const { store, log } = runtime;
  let failing = false;
  const timer = setInterval(() => {
    const { failure } = store;
    if (failure && !failing) log.error(`Calls are refused until they can be recorded. ${failure.message}`);
    if (failing && !failure) log.info('Calls can be recorded again.');
    failing = !!failure;
  }, STORE_CHECK_MS).unref();
  runtime.onClose(() => clearInterval(timer));
}
