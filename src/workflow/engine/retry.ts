import type { Cancellation } from '../../base/cancellation.ts';
import { type PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { RetryPolicy } from './step-kind.ts';

export const DEFAULT_RETRY: RetryPolicy = { times: 3, delayMs: 500 };

/** An upstream that asks for a longer pause gets no retry: its error helps the caller more than the wait would. */
const LONGEST_PAUSE_MS = 60_000;

export interface RetryRules {
  policy: RetryPolicy;
  cancellation: Cancellation;
  mayRepeat(error: PatchbayError): boolean;
  onRetry(error: PatchbayError, pauseMs: number): void;
}

/** A write is tried again only when the other side is known to have done nothing. */
export function isRepeatable(error: PatchbayError, safeToRepeat: boolean): boolean {
  return error.retry === 'unsent' || (error.retry === 'transient' && safeToRepeat);
}

export async function withRetries<T>(attempt: () => T | Promise<T>, rules: RetryRules): Promise<T> {
  for (let retry = 1; ; retry++) {
    try {
      return await attempt();
    } catch (thrown) {
      const error = toPatchbayError(thrown);
      const askedFor = error.retryAfterMs ?? 0;
      const givingUp = retry > rules.policy.times || askedFor > LONGEST_PAUSE_MS || rules.cancellation.reason;
      if (givingUp || !rules.mayRepeat(error)) throw thrown;
      const pauseMs = Math.max(askedFor, retry * rules.policy.delayMs);
      rules.onRetry(error, pauseMs);
      await rules.cancellation.sleep(pauseMs);
    }
  }
}
