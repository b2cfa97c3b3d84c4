import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject, withNumbersAsText } from '../base/exact-json.ts';
import { extended } from '../base/extended.ts';
import { InFlight } from '../base/in-flight.ts';
import { JsonPieces, lazilyParsed } from '../base/json-text.ts';
import { raiseLimit } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import { formatDuration } from '../base/quantities.ts';
import type { Mask } from '../base/secrets.ts';
import { describeWrites, withWrites } from '../base/writes.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { CANCEL_TOPIC } from '../catalog/topics.ts';
import type { Operation } from '../workflow/tools/operation.ts';
import type { Call, Detachable, Outcome } from './call.ts';
import { Run, type RunServices } from './run.ts';

/** A run still going after this long is stored as `running`. A quicker one is written just once, when it ends. */
const LISTED_AFTER_MS = 100;
const WATCH_MS = 50;

/** The one path of every call: check the arguments, run, mask the result, and commit the record before replying. */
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
      const own = extended(call, { cancellation, detachable: { outcome, detach } });
      end(this.perform(server, operation, own, presenter, prepare));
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

/** How one kind of operation shows its ending to the caller. */
export interface Presenter<Result> {
  failure(error: PatchbayError, run: Run): Result;
  /** The failure that a result stands for, if it is one. */
  failureIn?(result: Result): PatchbayError | undefined;
  /** Chooses how a result with long numbers is shown. By default they are text. */
  withEveryDigit?(exact: Result, asText: Result, run: Run): Result;
  shorten?(result: Result, json: JsonPieces, run: Run): Result;
}

interface Ending<Result> {
  /** What the caller gets. */
  shown: Result;
  /** The result as the record has it, which is never shortened. */
  recorded: Result;
  json: JsonPieces;
  error: PatchbayError | undefined;
}

/** All that a caller gets passes through here. A calling step gets real values, since it may pass them on. */
function endingOf<Result>(given: Result, run: Run, presenter: Presenter<Result>): Ending<Result> {
  const written = new JsonPieces(given);
  if (run.call.parent) return { shown: given, recorded: given, json: written, error: presenter.failureIn?.(given) };
  lazilyParsed(given, run.allowance);
  const plain = written.mayHoldLongNumbers ? withNumbersAsText(given).value : given;
  const exact = plain === given ? given : (presenter.withEveryDigit?.(given, plain, run) ?? plain);
  const recorded = maskedResult(exact, written, run.mask);
  const json = recorded === given ? written : new JsonPieces(recorded);
  // Parsing may be refused for lack of memory, which must happen before the record says that the call succeeded.
  if (!run.call.keepsText) void (recorded as PlainObject | null)?.structuredContent;
  return {
    shown: presenter.shorten?.(recorded, json, run) ?? recorded,
    recorded,
    json,
    error: presenter.failureIn?.(recorded),
  };
}

/** The error gains the step's name and, for the caller, the writes that were made before it. */
function failedEnding<Result>(thrown: unknown, run: Run, presenter: Presenter<Result>): Ending<Result> {
  const cause = run.cancellation.reason ?? toPatchbayError(thrown);
  const named = cause.step && cause.code !== 'failed' && cause.code !== 'declined' && run.server?.definition;
  let message = (named ? `Step "${cause.step}" failed: ` : '') + cause.message;
  let { details } = cause;
  if (!run.call.parent) {
    // Such an error already says this of its own write.
    const writes = run.writes?.filter(
      ({ step, made }) => made > 0 || cause.code !== 'outcome_unknown' || step !== cause.step,
    );
    if (writes?.length) {
      const warning = describeWrites(writes);
      // The end of a long message may be cut off.
      message = message.length > 1000 ? `${warning}\n${message}` : `${message}\n${warning}`;
      details = { ...details, writes };
    }
    message = run.mask.text(message);
    details &&= run.masked(details);
  }
  const error = new PatchbayError(cause.code, message, { ...cause, details });
  error.step = cause.step;
  return { ...endingOf(presenter.failure(error, run), run, presenter), error };
}

/** The protocol's own words, which a secret that is an ordinary word must not change, and the bytes of media. */
const UNMASKED = new Set(['type', 'role', 'mimeType', 'data']);
const FREE_FORM = new Set(['structuredContent', '_meta']);

/** A tool's result, a resource or a prompt with its secrets masked. The very same value if it has none. */
export function maskedResult<Result>(result: Result, json: JsonPieces, mask: Mask): Result {
  return json.some((text) => mask.mayFind(text)) || holdsBlob(result) ? (maskInside(result, mask) as Result) : result;
}

function holdsBlob(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsBlob);
  for (const key in value)
    if (key === 'blob' || (!FREE_FORM.has(key) && holdsBlob((value as PlainObject)[key]))) return true;
  return false;
}

function maskInside(value: unknown, mask: Mask): unknown {
  if (Array.isArray(value)) return value.map((item) => maskInside(item, mask));
  if (!isPlainObject(value)) return typeof value === 'string' ? mask.text(value) : value;
  const masked = (key: string, inner: unknown): unknown => {
    if (FREE_FORM.has(key)) return mask.value(inner);
    if (typeof inner !== 'string') return maskInside(inner, mask);
    if (key === 'blob') return maskInBytes(inner, mask);
    return UNMASKED.has(key) ? inner : mask.text(inner);
  };
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, masked(key, inner)]));
}

function maskInBytes(base64: string, mask: Mask): string {
  const text = Buffer.from(base64, 'base64').toString('latin1');
  return mask.mayFind(text) ? Buffer.from(mask.text(text), 'latin1').toString('base64') : base64;
}
