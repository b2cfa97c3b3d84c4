import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import { InFlight } from '../base/in-flight.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { PlainObject } from '../base/plain-object.ts';
import { formatDuration } from '../base/quantities.ts';
import type { Secrets } from '../base/secrets.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { CANCEL_TOPIC } from '../catalog/topics.ts';
import type { Store } from '../store/store.ts';
import type { CalledTool, RunHost } from '../workflow/engine/run-host.ts';
import { StepCache } from '../workflow/engine/step-cache.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import { describeWrites, withWrites } from '../workflow/engine/writes.ts';
import type { Operation } from '../workflow/tools/operation.ts';
import type { Call, Outcome, RunInterceptor } from './call.ts';
import type { DurableRuns } from './durable/durable-runs.ts';
import { type Ending, endingOf, failedEnding, type Presenter } from './ending.ts';
import { type Attended, Run } from './run.ts';
import { toRow } from './run-row.ts';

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

/** The one path of every call: check the arguments, run, and commit the record before anyone hears the result. */
export class Runner {
  readonly store: Store;
  readonly limits: Limits;
  readonly secrets: Secrets;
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
    this.cache = new StepCache(limits.cache);
    this.outside = outside;
    this.#log = log;
    store.bus.subscribe<{ id: string; reason: string }>(CANCEL_TOPIC, ({ id, reason }) => {
      for (const run of this.active.values())
        if (run.id === id) run.cancellation.cancel(new PatchbayError('cancelled', reason));
    });
  }

  /** Never throws: a failure is an outcome. `server` is only an id when the call named nothing that exists. */
  perform<Result>(
    server: LiveServer | string,
    operation: Operation<Result>,
    call: Call,
    presenter: Presenter<Result>,
    prepare?: (run: Run) => void,
  ): Promise<Outcome<Result>> {
    const run = new Run(this, server, operation, call);
    prepare?.(run);
    return this.#carryOut(run, operation, presenter);
  }

  /** As `perform`, for a run that may ask something or become a task: its caller may get an outcome before its end. */
  attend<Result>(
    server: LiveServer | string,
    operation: Operation<Result>,
    call: Call,
    presenter: Presenter<Result>,
    prepare?: (run: Run) => void,
  ): Promise<Outcome<Result>> {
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
        resolve(follow(call) as Promise<Outcome<Result>>);
      };
      run.attended = { outcome, detach };
      prepare?.(run);
      outcome.then(resolve, reject).then(unlink);
    });
  }

  async #carryOut<Result>(
    run: Run,
    operation: Operation<Result>,
    presenter: Presenter<Result>,
  ): Promise<Outcome<Result>> {
    const { call } = run;
    this.#admit(run);
    let ending: Ending<Result>;
    try {
      const checked = operation.check ? operation.check(call.args) : call.args;
      const given = await this.#intercepted(0, operation, checked instanceof Promise ? await checked : checked, run);
      run.allowance.cover((given as { content?: unknown } | null)?.content ?? given);
      ending = endingOf(given, run, presenter);
      // A service that answers with an error has refused its write.
      if (ending.error) run.writes = undefined;
    } catch (thrown) {
      if (!run.cancellation.reason && toPatchbayError(thrown).code === 'internal' && thrown instanceof Error)
        this.#log.error(`Run ${run.id} failed: ${thrown.stack}`);
      ending = failedEnding(thrown, run, presenter);
    }
    const { shown, error } = ending;
    if (run.writes && call.parent) {
      const tool = `${run.serverId}/${run.tool}`;
      const writes = run.writes.map((write) => ({ tool, ...write, database: undefined }));
      call.parent.context.writes = withWrites(call.parent.context.writes, writes);
    }
    run.ended = true;
    run.journal?.runs.delete(run);
    this.active.delete(run);
    run.server?.leave();
    const status = statusOf(error);
    const outcome: Outcome<Result> = { runId: run.id, status, result: shown, resultJson: undefined, error };
    // It will go on from its checkpoints, so its record stays as it is.
    if (error && run.journal?.parked) {
      const aside: Outcome<Result> = { ...outcome, status: 'waiting', error: undefined };
      this.#finish(run, aside);
      return outcome;
    }
    try {
      await this.#record(run, outcome, ending);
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
    if (run.root === run) run.allowance.release();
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

  #record(run: Run, outcome: Outcome<unknown>, { whole: result, json: resultJson }: Ending<unknown>): Promise<void> {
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

  #unrecorded(thrown: unknown, run: Run): PatchbayError {
    const { message } = toPatchbayError(thrown);
    const warning = run.wrote ? ' The call did run and may have changed something, so check before repeating it.' : '';
    const told = `${message}${warning} ${describeWrites(run.writes)}`.trimEnd();
    return new PatchbayError('store_unavailable', this.secrets.mask(told));
  }
}

export function statusOf(error: PatchbayError | undefined): Outcome<unknown>['status'] {
  if (!error) return 'ok';
  return error.code === 'cancelled' || error.code === 'interrupted' ? error.code : 'error';
}
