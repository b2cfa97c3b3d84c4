import { PatchbayError } from '../base/errors.ts';
import { formatDuration } from '../base/quantities.ts';
import { type Release, Slots } from '../store/call-slots.ts';
import type { Counters } from '../store/rate-counters.ts';
import type { Store } from '../store/store.ts';
import { storeError } from '../store/store-error.ts';
import type { AccessRules, RateLimit } from '../workflow/definition/rule-schema.ts';
import type { RunInterceptor } from './call.ts';
import type { Run } from './run.ts';

const DEFAULT_PERIOD_MS = 60_000;
const RETRY_WHEN_BUSY_MS = 1000;

/** One limit as it bears on one run. */
interface Applied extends RateLimit {
  key: string;
  /** What is limited, for the message. */
  subject: string;
}

/** Holds each run to the `rateLimit` of patchbay.yaml, of its server and of its tool. */
export class CallLimits {
  readonly #store: Store;
  readonly #overall: () => AccessRules['rateLimit'];
  readonly #slots: Slots;
  #counters: Promise<Counters> | undefined;

  /** `overall` gives the current `rateLimit` of patchbay.yaml. */
  constructor(store: Store, overall: () => AccessRules['rateLimit']) {
    this.#store = store;
    this.#overall = overall;
    this.#slots = new Slots(store);
  }

  close(): void {
    this.#slots.close();
  }

  readonly intercept: RunInterceptor = (run, next) => {
    const limits = this.#limitsOn(run, run.rules);
    return limits.length === 0 ? next() : this.#within(limits, next);
  };

  /**
   * A `call` step counts against the tool that it calls, but not again against a limit that its caller is inside. A
   * script's calls count as its caller's own, and it leaves the places under `concurrent` to them.
   */
  #limitsOn(run: Run, [ofServer, ...ofTool]: readonly AccessRules[]): Applied[] {
    const above = run.lineage.slice(1).filter(({ operation }) => !operation.callsAsCaller);
    const inServer = above.filter(({ serverId }) => serverId === run.serverId);
    const applied = (subject: string, rules: (AccessRules | undefined)[], enclosing: Run[]): Applied[] =>
      (enclosing.length > 0 ? [] : rules)
        .flatMap((rule) => rule?.rateLimit ?? [])
        .map((limit, index) => ({
          ...limit,
          concurrent: run.operation.callsAsCaller ? undefined : limit.concurrent,
          subject,
          key: `${subject}#${index} ${limit.shared ? '' : run.caller.id}`,
        }));
    const inTool = inServer.filter(({ tool }) => tool === run.tool);
    return [
      ...applied(`${run.serverId}/${run.tool}`, ofTool, inTool),
      ...applied(`the server "${run.serverId}"`, [ofServer], inServer),
      ...applied('Patchbay', [{ rateLimit: this.#overall() }], above),
    ];
  }

  async #within(limits: Applied[], next: () => Promise<unknown>): Promise<unknown> {
    const releases: Release[] = [];
    try {
      await this.#admit(limits, releases).catch((error) => {
        throw error instanceof PatchbayError ? error : storeError(error, 'count this call');
      });
      return await next();
    } finally {
      for (const release of releases) await release();
    }
  }

  /** A refused call uses up nothing, so one caller's retries cannot drain a limit that all share. */
  async #admit(limits: Applied[], releases: Release[]): Promise<void> {
    for (const limit of limits) {
      if (!limit.concurrent) continue;
      const release = await this.#slots.take(limit.key, limit.concurrent);
      if (!release) throw refusal(limit, `${limit.concurrent} at once`, RETRY_WHEN_BUSY_MS);
      releases.push(release);
    }
    const refunds: Release[] = [];
    for (const limit of limits) {
      if (!limit.calls) continue;
      this.#counters ??= import('../store/rate-counters.ts').then(({ Counters }) => new Counters(this.#store));
      const counters = await this.#counters;
      const quota = { count: limit.calls, periodMs: limit.per ?? DEFAULT_PERIOD_MS };
      const waitMs = await counters.take(limit.key, quota);
      if (waitMs !== undefined) {
        for (const refund of refunds) await refund();
        throw refusal(limit, `${quota.count} in ${formatDuration(quota.periodMs)}`, waitMs);
      }
      refunds.push(() => counters.giveBack(limit.key, quota));
    }
  }
}

function refusal({ subject, shared }: Applied, amount: string, retryAfterMs: number): PatchbayError {
  const cause = `Calls to ${subject} are limited to ${amount} for ${shared ? 'all callers together' : 'each caller'}.`;
  return new PatchbayError('rate_limited', `${cause} Try again in ${Math.ceil(retryAfterMs / 1000)}s.`, {
    retry: 'unsent',
    retryAfterMs,
  });
}
