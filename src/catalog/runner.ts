import { ByteBudget } from '../base/byte-budget.ts';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import { InFlight } from '../base/in-flight.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { PlainObject } from '../base/plain-object.ts';
import { formatDuration } from '../base/quantities.ts';
import type { Secrets } from '../base/secrets.ts';
import type { DurableRuns } from '../durable/durable-runs.ts';
import type { CalledTool, RunHost } from '../engine/run-host.ts';
import { StepCache } from '../engine/step-cache.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { Store } from '../store/store.ts';
import type { Call, Outcome, RunInterceptor } from './call.ts';
import type { LiveServer } from './live-server.ts';
import type { Operation } from './operation.ts';
import { type Attended, Run } from './run.ts';
import { toRow } from './run-row.ts';
import { CANCEL_TOPIC } from './topics.ts';

/** A run still going after this long is stored as `running`. A quicker one is written just once, when it ends. */
const LISTED_AFTER_MS = 100;
const WATCH_MS = 50;

export interface RunnerParts {
  store: Store;
  limits: Limits;
  secrets: Secrets;
  log: Log;
}

/** What steps can reach besides their connections. */
export interface Outside {
  callTool(reference: string, args: unknown, run: Run, context: StepContext): Promise<CalledTool>;
  askModel: RunHost['askModel'];
  durable(): Promise<DurableRuns>;
}

/** How one kind of operation shows its ending to the caller. */
export interface Presenter<Result, Shown> {
  /** The failure that a result stands for, if it is one. */
  failureIn?(result: Result): PatchbayError | undefined;
  /** A quicker way to the same text as JSON.stringify gives. */
  toJson?(result: Result | Shown): string;
  success(result: Result, run: Run): Shown;
  failure(error: PatchbayError, run: Run): Shown;
}

/** The one path of every call: check the arguments, run, and commit the record before anyone hears the result. */
export class Runner {
  readonly store: Store;
  readonly limits: Limits;
  readonly secrets: Secrets;
  readonly budget: ByteBudget;
  readonly cache: StepCache;
  readonly outside: Outside;
  readonly interceptors: RunInterceptor[] = [];
  /** Each is told of every run that has ended, refused ones too, and as `waiting` of one that is put aside. */
  readonly observers: ((run: Run, outcome: Outcome<unknown>) => void)[] = [];
  readonly active = new InFlight<Run, Run>();
  readonly #log: Log;
  #watch: NodeJS.Timeout | undefined;

  constructor({ store, limits, secrets, log }: RunnerParts, outside: Outside) {
    this.store = store;
    this.limits = limits;
    this.secrets = secrets;
    this.budget = new ByteBudget(limits.bytesInFlight);
    this.cache = new StepCache(limits.cache);
    this.outside = outside;
    this.#log = log;
    store.bus.subscribe<{ id: string; reason: string }>(CANCEL_TOPIC, ({ id, reason }) => {
      for (const run of this.active.values())
        if (run.id === id) run.cancellation.cancel(new PatchbayError('cancelled', reason));
    });
  }

  /** Never throws: a failure is an outcome. `server` is only an id when the call named nothing that exists. */
  perform<Result, Shown>(
    server: LiveServer | string,
    operation: Operation<Result>,
    call: Call,
    presenter: Presenter<Result, Shown>,
    prepare?: (run: Run) => void,
  ): Promise<Outcome<Shown>> {
    const run = new Run(this, server, operation, call);
    prepare?.(run);
    return this.#carryOut(run, operation, presenter);
  }

  /** As `perform`, for a run that may ask something or become a task: its caller may get an outcome before its end. */
  attend<Result, Shown>(
    server: LiveServer | string,
    operation: Operation<Result>,
    call: Call,
    presenter: Presenter<Result, Shown>,
    prepare?: (run: Run) => void,
  ): Promise<Outcome<Shown>> {
    const cancellation = new Cancellation();
    const unlink = call.cancellation?.onCancel((reason) => cancellation.cancel(reason));
    const run = new Run(this, server, operation, { ...call, cancellation });
    return new Promise((resolve, reject) => {
      let detached = false;
      // Starting a moment later lets `prepare` find the run complete, before its first step.
      const outcome = prepare
        ? Promise.resolve().then(() => this.#carryOut(run, operation, presenter))
        : this.#carryOut(run, operation, presenter);
      const detach: Attended['detach'] = (follow) => {
        if (detached) return;
        detached = true;
        unlink?.();
        resolve(follow(call) as Promise<Outcome<Shown>>);
      };
      run.attended = { outcome, detach };
      prepare?.(run);
      outcome.then(resolve, reject).then(unlink);
    });
  }

  async #carryOut<Result, Shown>(
    run: Run,
    operation: Operation<Result>,
    presenter: Presenter<Result, Shown>,
  ): Promise<Outcome<Shown>> {
    const { call } = run;
    this.#admit(run);
    let recorded: Result | Shown;
    let shown: Shown;
    let error: PatchbayError | undefined;
    try {
      const checked = operation.check ? operation.check(call.args) : call.args;
      const given = await this.#intercepted(0, operation, checked instanceof Promise ? await checked : checked, run);
      // A result that stands for a failure is an error message, and is masked as one.
      const result = presenter.failureIn?.(given) ? run.masked(given) : given;
      error = presenter.failureIn?.(result);
      shown = presenter.success(result, run);
      recorded = result;
    } catch (thrown) {
      error = this.#explain(thrown, run);
      shown = presenter.failure(error, run);
      recorded = shown;
    }
    run.ended = true;
    run.journal?.runs.delete(run);
    this.active.delete(run);
    run.server?.leave();
    const status = statusOf(error);
    const outcome: Outcome<Shown> = { runId: run.id, status, result: shown, resultJson: undefined, error };
    // It will go on from its checkpoints, so its record stays as it is.
    if (error && run.journal?.parked) {
      const aside: Outcome<Shown> = { ...outcome, status: 'waiting', error: undefined };
      this.#finish(run, aside);
      return outcome;
    }
    try {
      await this.#record(run, outcome, recorded, presenter.toJson?.(recorded) ?? JSON.stringify(recorded ?? null));
    } catch (thrown) {
      // A call that was refused before it ran has the better explanation.
      const refusal = error?.retry === 'unsent' && error.code === 'store_unavailable' ? error : undefined;
      const unrecorded = refusal ?? this.#unrecorded(thrown, run);
      Object.assign(outcome, {
        status: 'error',
        error: unrecorded,
        result: presenter.failure(unrecorded, run),
        resultJson: undefined,
      });
    }
    this.#finish(run, outcome);
    return outcome;
  }

  #finish(run: Run, outcome: Outcome<unknown>): void {
    if (run.root === run && !run.call.allowance) run.allowance.release();
    for (const observe of this.observers) observe(run, outcome);
  }

  #admit(run: Run): void {
    this.active.set(run, run);
    run.server?.enter();
    this.#watch ??= setInterval(() => this.#watchRuns(), WATCH_MS);
  }

  #intercepted<Result>(index: number, operation: Operation<Result>, args: PlainObject, run: Run): Promise<Result> {
    const interceptor = this.interceptors[index];
    if (!interceptor) return operation.run(args, run);
    return interceptor(run, () => this.#intercepted(index + 1, operation, args, run)) as Promise<Result>;
  }

  #record(run: Run, outcome: Outcome<unknown>, result: unknown, resultJson: string): Promise<void> {
    if (result === outcome.result) outcome.resultJson = resultJson;
    run.sensitive?.learn(result);
    const row = toRow(run, this, outcome.status, resultJson, outcome.error);
    const save = (): Promise<void> => this.store.writer.save(row);
    const saved = run.root.held?.patiently(save) ?? save();
    if (run.storedAt > 0) saved.catch(() => this.store.writer.saveEventually(row));
    return saved;
  }

  /** One timer watches every run, which is cheaper than one each. */
  #watchRuns(): void {
    const now = performance.now();
    for (const run of this.active.values()) {
      const age = now - run.began;
      if (age < LISTED_AFTER_MS) break;
      // The record that counts is the final one, whose failure is reported.
      if (run.stale) run.storeAsRunning().catch(() => {});
      if (run.busyMs(now) < this.limits.call || run.call.parent) continue;
      const cause = `The call took longer than the limit of ${formatDuration(this.limits.call)}.`;
      run.cancellation.cancel(new PatchbayError('timeout', `${cause} ${raiseLimit('call')}`));
    }
    if (this.active.size > 0) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
  }

  /** The error as the caller sees it: with the step's name, and without secrets. */
  #explain(thrown: unknown, run: Run): PatchbayError {
    const cause = run.cancellation.reason ?? toPatchbayError(thrown);
    if (cause.code === 'internal' && thrown instanceof Error) this.#log.error(`Run ${run.id} failed: ${thrown.stack}`);
    const place =
      cause.step && cause.code !== 'failed' && cause.code !== 'declined' && run.server?.definition
        ? `Step "${cause.step}" failed: `
        : '';
    const details = cause.details && this.secrets.maskValue(cause.details);
    const error = new PatchbayError(cause.code, this.secrets.mask(place + cause.message), { ...cause, details });
    error.step = cause.step;
    return error;
  }

  #unrecorded(thrown: unknown, run: Run): PatchbayError {
    const { message } = toPatchbayError(thrown);
    const warning = run.wrote ? ' The call did run and may have changed something, so check before repeating it.' : '';
    return new PatchbayError('store_unavailable', this.secrets.mask(message) + warning);
  }
}

export function statusOf(error: PatchbayError | undefined): Outcome<unknown>['status'] {
  if (!error) return 'ok';
  return error.code === 'cancelled' || error.code === 'interrupted' ? error.code : 'error';
}
