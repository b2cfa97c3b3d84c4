import type { Identity } from '../access/identity.ts';
import { bytesInFlight, REQUEST_BYTES } from '../base/byte-budget.ts';
import { PatchbayError } from '../base/errors.ts';
import { Shares } from '../base/in-flight.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { Store } from '../store/store.ts';
import type { AccessRules } from '../workflow/definition/rule-schema.ts';
import type { RunHost, StepInterceptor } from '../workflow/engine/run-host.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import type { Call, Outcome, RunInterceptor, RunObserver } from './call.ts';
import { CallLimits } from './call-limits.ts';
import { logCalls } from './call-log.ts';
import { CallTally } from './call-tally.ts';
import type { Run } from './run.ts';
import type { Tracing } from './tracing.ts';

const RETRY_AFTER_MS = 1000;

/** Fewer records than this may be those of one busy turn, and are no sign of a slow store. */
const LEAST_BACKLOG = 256;
/** A caller with no more than this in flight is not the one that is filling the store's queue. */
const FEW_REQUESTS = 16 * REQUEST_BYTES;

/** The wrappers that differ from one kind of process to another. */
export interface WrapperOptions {
  tracing?: Tracing;
  /** For a process that serves: refuses calls when it is overloaded or its store is down. */
  admission?: boolean;
  /** On, except in replayed tests. */
  rateLimits?: boolean;
  callLog?: boolean;
  metrics?: boolean;
  /** Set while a trigger listens for tools that fail. */
  events?: RunObserver;
}

export interface WrapperParts {
  store: Store;
  limits: Limits;
  log: Log;
  catalog: Catalog;
  /** Of patchbay.yaml. It is read at each call, since it can change. */
  settings: Pick<AccessRules, 'rateLimit'>;
}

interface Wrapper {
  around: RunInterceptor;
  /** Without it, the wrapper applies to every run. */
  when?(run: Run): boolean;
}

/**
 * Everything that wraps a call, in order. The steps with a function's name beside them are part of every call and
 * cannot be switched off. The others are the lists below, and nothing adds to those from outside.
 *
 * 1. Rights: a caller finds only the tools that it may use (`Endpoint.resolve`).
 * 2. The check of the arguments (`Operation.check`).
 * 3. Around the run: its span, admission, the masking of refused calls, rate limits.
 * 4. Around each step: its checkpoint if the run may wait (`Journal.run`), its span, a test's replayed reply.
 * 5. Secrets are masked in the result (`endingOf`), and the record is masked and committed (`RunRecorder`).
 * 6. Observers: the span's end, the call log, the metrics, the triggers' events.
 */
export class CallWrappers {
  readonly tally = new CallTally();
  readonly #parts: WrapperParts;
  readonly #admission: RunInterceptor;
  readonly #rateLimits: CallLimits;
  #options: WrapperOptions = {};
  #aroundRun: Wrapper[] = [];
  #observers: RunObserver[] = [];

  constructor(parts: WrapperParts) {
    this.#parts = parts;
    this.#admission = admission(parts);
    this.#rateLimits = new CallLimits(parts.store, () => parts.settings.rateLimit);
    this.configure({ rateLimits: true });
  }

  /** Changes the options that are given, and keeps the rest. */
  configure(changes: WrapperOptions): void {
    this.#options = { ...this.#options, ...changes };
    const { tracing, admission, rateLimits, callLog, metrics, events } = this.#options;
    const { catalog, log } = this.#parts;
    this.#aroundRun = enabled<Wrapper>([
      tracing && { around: tracing.aroundRun },
      // What has been admitted once is allowed to finish.
      admission && { around: this.#admission, when: (run) => !run.call.parent && !run.call.resumed },
      { around: (run, next) => maskIfRefused(run, next, catalog), when: () => catalog.sensitiveNames.length > 0 },
      rateLimits && {
        around: this.#rateLimits.intercept,
        when: (run) => run.resumed === 0 && (run.rules.length > 0 || !!this.#parts.settings.rateLimit),
      },
    ]);
    this.#observers = enabled([tracing?.observe, callLog && logCalls(log), metrics && this.tally.observe, events]);
  }

  /** Does a run's work inside the wrappers that apply to it. */
  aroundRun<Result>(run: Run, work: () => Promise<Result>, index = 0): Promise<Result> {
    const wrapper = this.#aroundRun[index];
    if (!wrapper) return work();
    const next = (): Promise<Result> => this.aroundRun(run, work, index + 1);
    return wrapper.when?.(run) === false ? next() : (wrapper.around(run, next) as Promise<Result>);
  }

  aroundSteps({ interceptors = [] }: Call): readonly StepInterceptor[] {
    const { tracing } = this.#options;
    return tracing ? [tracing.aroundStep, ...interceptors] : interceptors;
  }

  get upstreamHeaders(): RunHost['upstreamHeaders'] {
    return this.#options.tracing?.upstreamHeaders;
  }

  observe(run: Run, outcome: Outcome<unknown>): void {
    for (const observer of this.#observers) observer(run, outcome);
  }

  async close(): Promise<void> {
    await this.#options.tracing?.close();
    this.#rateLimits.close();
  }
}

const enabled = <Item>(items: (Item | false | undefined)[]): Item[] => items.filter(Boolean) as Item[];

/** A call to a misspelt or forbidden tool is recorded with its arguments, so it is masked as any tool's would be. */
function maskIfRefused(run: Run, next: () => Promise<unknown>, { sensitiveNames }: Catalog): Promise<unknown> {
  return next().catch((error: unknown) => {
    if (error instanceof PatchbayError && !error.step) run.record.hideFields(sensitiveNames);
    throw error;
  });
}

function overloaded(calls: number): PatchbayError {
  const cause = `Patchbay is busy with ${calls} calls and this caller has had its share, so this one was not run.`;
  return new PatchbayError('overloaded', `${cause} Try again soon. ${raiseLimit('callsInFlight')}`, {
    retry: 'unsent',
    retryAfterMs: RETRY_AFTER_MS,
  });
}

/** Even a refused call waits for its record, so when records pile up a request is turned away before it is a call. */
export function assertKeepingUp({ store, limits }: WrapperParts, { caller }: Identity): void {
  const { backlog } = store.writer;
  if (backlog >= Math.max(limits.callsInFlight, LEAST_BACKLOG) && bytesInFlight(caller.id) > FEW_REQUESTS)
    throw overloaded(backlog);
}

/** Refuses a new call before any step runs, when it could not be recorded or its caller has its share in flight. */
function admission({ store, limits }: WrapperParts): RunInterceptor {
  const calls = new Shares();
  return async (run, next) => {
    const { failure } = store.writer;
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
