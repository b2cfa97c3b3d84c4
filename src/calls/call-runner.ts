import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import { InFlight } from '../base/in-flight.ts';
import { raiseLimit } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import { formatDuration } from '../base/quantities.ts';
import { describeWrites, withWrites } from '../base/writes.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { CANCEL_TOPIC } from '../catalog/topics.ts';
import type { Operation } from '../workflow/tools/operation.ts';
import type { Call, Detachable, Outcome } from './call.ts';
import { type Ending, endingOf, failedEnding, type Presenter } from './ending.ts';
import { Run, type RunServices } from './run.ts';
import { noteUnknownArguments } from './unknown-arguments.ts';

/** A run still going after this long is stored as `running`. A quicker one is written just once, when it ends. */
const LISTED_AFTER_MS = 100;
const WATCH_MS = 50;

/** The one path of every call: check the arguments, run, and commit the record before anyone hears the result. */
export class CallRunner {
  readonly active = new InFlight<Run, Run>();
  readonly #services: RunServices;
  readonly #log: Log;
  #watch: NodeJS.Timeout | undefined;

  constructor(services: RunServices, log: Log) {
    this.#services = services;
    this.#log = log;
    services.store.bus.subscribe<{ id: string; reason: string }>(CANCEL_TOPIC, ({ id, reason }) => {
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
    const run = new Run(this.#services, server, operation, call);
    prepare?.(run);
    return this.#execute(run, operation, presenter);
  }

  /** As `perform`, for a run that may ask something or become a task: its caller may get an outcome before its end. */
  performDetachable<Result>(
    server: LiveServer | string,
    operation: Operation<Result>,
    call: Call,
    presenter: Presenter<Result>,
    prepare?: (run: Run) => void,
  ): Promise<Outcome<Result>> {
    const cancellation = new Cancellation();
    const unlink = call.cancellation?.onCancel((reason) => cancellation.cancel(reason));
    return new Promise((resolve, reject) => {
      let end: (outcome: Promise<Outcome<Result>>) => void = () => {};
      const outcome = new Promise<Outcome<Result>>((settle) => {
        end = settle;
      });
      let detached = false;
      const detach: Detachable['detach'] = (follow) => {
        if (detached) return;
        detached = true;
        unlink?.();
        resolve(follow(call) as Promise<Outcome<Result>>);
      };
      end(
        this.perform(server, operation, { ...call, cancellation, detachable: { outcome, detach } }, presenter, prepare),
      );
      outcome.then(resolve, reject).then(unlink);
    });
  }

  /** For shutdown. Each run ends as `interrupted`, with its record. */
  interruptAll(): void {
    const message = 'Patchbay stopped during this call. A write that had begun may have happened.';
    for (const run of this.active.values()) run.cancellation.cancel(new PatchbayError('interrupted', message));
  }

  async #execute<Result>(
    run: Run,
    operation: Operation<Result>,
    presenter: Presenter<Result>,
  ): Promise<Outcome<Result>> {
    const { call } = run;
    this.#track(run);
    let ending: Ending<Result>;
    try {
      noteUnknownArguments(run);
      const checked = operation.check ? operation.check(call.args) : call.args;
      const args = checked instanceof Promise ? await checked : checked;
      run.checkedArgs = args;
      const given = await this.#services.wrappers.aroundRun(run, () => operation.run(args, run));
      run.allowance.cover((given as { content?: unknown } | null)?.content ?? given);
      ending = endingOf(given, run, presenter);
      // A service that answers with an error has refused its write.
      if (ending.error) run.writes = undefined;
    } catch (thrown) {
      if (!run.cancellation.reason && toPatchbayError(thrown).code === 'internal' && thrown instanceof Error)
        this.#log.error(`Run ${run.id} failed: ${thrown.stack}`);
      ending = failedEnding(thrown, run, presenter);
    }
    const { shown, recorded, json, error } = ending;
    if (run.writes && call.parent) {
      const tool = `${run.serverId}/${run.tool}`;
      const writes = run.writes.map((write) => ({ tool, ...write, database: undefined }));
      call.parent.context.writes = withWrites(call.parent.context.writes, writes);
    }
    run.record.markEnded();
    run.journal?.runs.delete(run);
    this.active.delete(run);
    run.server?.leave();
    const status = statusOf(error);
    const outcome: Outcome<Result> = { runId: run.id, status, result: shown, resultJson: undefined, error };
    // It will go on from its checkpoints, so its record stays as it is.
    if (error && run.journal?.suspended) {
      this.#finish(run, { ...outcome, status: 'waiting', error: undefined });
      return outcome;
    }
    try {
      if (recorded === shown) outcome.resultJson = json;
      await run.record.storeFinal(status, recorded, json, error);
    } catch (thrown) {
      // A call that was refused before it ran has the better explanation.
      const refusal = error?.retry === 'unsent' && error.code === 'store_unavailable' ? error : undefined;
      const unrecorded = refusal ?? this.#notRecordedError(thrown, run);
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
    this.#services.wrappers.observe(run, outcome);
  }

  #track(run: Run): void {
    this.active.set(run, run);
    run.server?.enter();
    this.#watch ??= setInterval(() => this.#watchRuns(), WATCH_MS);
  }

  /** One timer watches every run, which is cheaper than one each. */
  #watchRuns(): void {
    const now = performance.now();
    for (const run of this.active.values()) {
      const age = now - run.began;
      if (age < LISTED_AFTER_MS) break;
      run.record.storeIfStale();
      if (run.busyMs(now) < run.limits.call || run.call.parent) continue;
      const cause = `The call took longer than the limit of ${formatDuration(run.limits.call)}.`;
      run.cancellation.cancel(new PatchbayError('timeout', `${cause} ${raiseLimit('call')}`));
    }
    if (this.active.size > 0) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
  }

  #notRecordedError(thrown: unknown, run: Run): PatchbayError {
    const { message } = toPatchbayError(thrown);
    const warning = run.record.wrote
      ? ' The call did run and may have changed something, so check before repeating it.'
      : '';
    const told = `${message}${warning} ${describeWrites(run.writes)}`.trimEnd();
    return new PatchbayError('store_unavailable', this.#services.secrets.mask(told));
  }
}

export function statusOf(error: PatchbayError | undefined): Outcome<unknown>['status'] {
  if (!error) return 'ok';
  return error.code === 'cancelled' || error.code === 'interrupted' ? error.code : 'error';
}
