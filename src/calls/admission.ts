import type { Identity } from '../access/identity.ts';
import { bytesInFlight, REQUEST_BYTES } from '../base/byte-budget.ts';
import { PatchbayError } from '../base/errors.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import { Shares } from '../base/shares.ts';
import type { Store } from '../store/store.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import type { RunInterceptor } from './call.ts';

const RETRY_AFTER_MS = 1000;
const STORE_CHECK_MS = 250;

/** Fewer records than this may be those of one busy turn, and are no sign of a slow store. */
const LEAST_BACKLOG = 256;
/** A caller with no more than this in flight is not the one that is filling the store's queue. */
const FEW_REQUESTS = 16 * REQUEST_BYTES;

interface Capacity {
  store: Store;
  limits: Limits;
}

function overloaded(calls: number): PatchbayError {
  const cause = `Patchbay is busy with ${calls} calls and this caller has had its share, so this one was not run.`;
  return new PatchbayError('overloaded', `${cause} Try again soon. ${raiseLimit('callsInFlight')}`, {
    retry: 'unsent',
    retryAfterMs: RETRY_AFTER_MS,
  });
}

/** Even a refused call waits for its record, so when records pile up a request is turned away before it is a call. */
export function assertKeepingUp({ store, limits }: Capacity, { caller }: Identity): void {
  const { backlog } = store.writer;
  if (backlog >= Math.max(limits.callsInFlight, LEAST_BACKLOG) && bytesInFlight(caller.id) > FEW_REQUESTS)
    throw overloaded(backlog);
}

/** Refuses a new call before any step runs, when it could not be recorded or its caller has its share in flight. */
export function admission({ store, limits }: Capacity): RunInterceptor {
  const calls = new Shares();
  return async (run, next) => {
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
    // If it waits, or is sent on to a service, its arguments and its request are written out and parsed again.
    if ((run.operation as Partial<Tool>).usesClient) run.allowance.takeCopy([run.call.args, run.call.args]);
    if (!calls.take(run.caller.id, 1, limits.callsInFlight)) throw overloaded(calls.used);
    try {
      return await next();
    } finally {
      calls.giveBack(run.caller.id, 1);
    }
  };
}

/** Logs once when the store fails and once when it is back. Returns the function that stops. */
export function logOutages(store: Store, log: Log): () => void {
  let failing = false;
  const timer = setInterval(() => {
    const { failure } = store;
    if (failure && !failing) log.error(`Calls are refused until they can be recorded. ${failure.message}`);
    if (failing && !failure) log.info('Calls can be recorded again.');
    failing = !!failure;
  }, STORE_CHECK_MS).unref();
  return () => clearInterval(timer);
}
