import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { storeError } from '../../store/store-error.ts';
import {
  type AskOptions,
  type ClientRequest,
  isForm,
  lacking,
  missingCapability,
} from '../../workflow/engine/client-requests.ts';
import type { Progress } from '../../workflow/engine/run-host.ts';
import type { StepContext } from '../../workflow/engine/step-context.ts';
import type { Outcome } from '../call.ts';
import type { Run } from '../run.ts';
import { type Checkpoint, Checkpoints, takenOver } from './checkpoints.ts';
import type { DurableRuns } from './durable-runs.ts';
import { HiddenValues } from './hidden-values.ts';
import { Journal } from './journal.ts';
import { QuestionWaiters } from './question-waiters.ts';
import { checkResult } from './questions.ts';
import { recheckCaller, stoppedFor } from './rights.ts';
import type { StoredCall } from './run-states.ts';
import { RunWatcher } from './run-watcher.ts';
import { writesIn } from './writes-made.ts';

const TICK_MS = 1000;
/** A run that only waits is kept in memory this long, since most answers come soon. */
const SUSPEND_AFTER_MS = 30_000;
/** How long a write in flight may take to end before the run is suspended anyway. */
const WRITE_GRACE_MS = 10_000;

/** What an earlier process left of a run. */
export interface SavedProgress {
  checkpoints: Map<string, Checkpoint>;
  expiries: Map<string, number>;
}

/** A durable run while this process owns it: keeps it in step with its stored state, and suspends it when idle. */
export class OwnedRun {
  readonly runs: DurableRuns;
  readonly run: Run;
  /** Resolves once this process has let go of it. */
  readonly released: Promise<void>;
  /** It has its row. Until then it is an ordinary call, and leaves nothing behind. */
  stored: boolean;
  readonly #storedCall: StoredCall;
  readonly #checkpoints: Checkpoints;
  readonly #journal: Journal;
  readonly #questionWaiters: QuestionWaiters;
  readonly #resumable: boolean;
  readonly #earlyAnswers: Map<string, unknown>;
  #created: Promise<void> | undefined;
  #syncing: Promise<void> = Promise.resolve();
  #syncQueued = false;
  /** Its caller now watches it through the store, and can find it again by its handle. */
  #detached = false;
  #timer: NodeJS.Timeout | undefined;
  #progress: Progress | undefined;
  #idleSince = Date.now();
  /** Set when it is suspended for being idle: when its first question expires, and how many are open. */
  #dueAt = 0;
  #waitingFor = 0;

  constructor(runs: DurableRuns, run: Run, storedCall: StoredCall, resumable: boolean, earlier?: SavedProgress) {
    const { detachable } = run.call;
    if (!detachable) throw new PatchbayError('invalid_request', `${run.tool} has no way back to its client.`);
    this.runs = runs;
    this.run = run;
    this.stored = !!earlier;
    this.#storedCall = storedCall;
    this.#earlyAnswers = new Map(Object.entries(run.client?.answers ?? {}));
    this.#resumable = resumable;
    const lost = (): void => this.#stopLocally(takenOver());
    this.#checkpoints = new Checkpoints(runs.states, run.id, earlier?.checkpoints ?? new Map(), lost);
    this.#journal = new Journal(this.#checkpoints, new HiddenValues(this.#checkpoints, run, runs.deps.secrets));
    // Known from the start, since the run may fail before it has passed their steps again.
    if (earlier) run.writes = writesIn(earlier.checkpoints);
    this.#questionWaiters = new QuestionWaiters(this, earlier?.expiries ?? new Map());
    run.waits.owned = this;
    runs.owned.set(run.id, this);
    if (resumable) this.#journal.track(run);
    if (earlier) this.#startSyncing();
    if (earlier) this.#notifyWatchers();
    this.released = detachable.outcome.then((outcome) => this.#release(outcome));
  }

  async ask(request: ClientRequest, context: StepContext, options: AskOptions): Promise<unknown> {
    if (options.approvers && !this.#storedCall.isTool)
      throw new PatchbayError('invalid_definition', 'Only a tool can wait for approvers. Move this step into a tool.');
    const missing = lacking(request, this.#storedCall.capabilities);
    if (missing && !(isForm(request) && this.#storedCall.isTool))
      throw missingCapability(Object.keys(missing).join(), missing);
    for (let outer: StepContext | undefined = context; outer; outer = (outer.host as Run).call.parent?.context) {
      if (!outer.insideUnit) continue;
      const message = 'A question cannot be asked inside a transaction. Move the step before or after the transaction.';
      throw new PatchbayError('invalid_definition', message);
    }
    // A client may send a handler's input with its first request. An approval counts only after its question.
    const { key } = options;
    const early = context.step.kind === 'handler' && key !== undefined ? this.#earlyAnswers.get(key) : undefined;
    if (early) {
      this.#earlyAnswers.delete(key ?? '');
      const { result, faults } = await checkResult(request, early);
      if (!faults) return result;
    }
    this.#idleSince = Date.now();
    return this.#questionWaiters.ask(request, context, options);
  }

  async becomeTask(): Promise<void> {
    const { run, runs } = this;
    if (run.record.facts?.task || !this.#storedCall.isTool) return;
    run.record.note({ task: true });
    await this.store();
    await runs.states.update(run.id, { task: 1 });
    await run.record.storeAsRunning();
    this.detach();
    await runs.states.announce(run.id);
    const { queue, draining } = runs.scheduling;
    if (this.#resumable && (queue || draining)) await this.#suspend();
    run.cancellation.throwIfCancelled();
  }

  /** Resolves once the run has its row, and all of its checkpoints so far are committed. */
  async store(): Promise<void> {
    const { run, runs } = this;
    if (!this.stored) {
      this.#created ??= runs.states.create(run.id, run.startedAt, this.#storedCall, this.#resumable).then(
        () => this.#startSyncing(),
        (error) => Promise.reject(storeError(error, 'store the run')),
      );
      await this.#created;
    }
    await this.#checkpoints.flush();
  }

  /** A plain call fails when the store is down, but a detached run waits for the store to come back. */
  async retryDuringOutage(work: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        const waits = this.#detached && !this.runs.closing && !this.#journal.suspended;
        if (!waits || toPatchbayError(error).code !== 'store_unavailable') throw error;
        await sleep(TICK_MS);
      }
    }
  }

  /** From here on the caller watches the run through the store, as a caller in any other process would. */
  detach(): void {
    const { run, runs } = this;
    if (!run.call.resumed) run.call.detachable?.detach((call) => new RunWatcher(runs, run.id, call).outcome());
    this.#notifyWatchers();
  }

  #notifyWatchers(): void {
    const { run, runs } = this;
    this.#detached = true;
    run.waits.peer = {
      capabilities: this.#storedCall.capabilities,
      log: (entry) => runs.notifications.emit(run.id, { entry }),
      progress: (progress) => {
        this.#progress = progress;
        runs.notifications.emit(run.id, { progress });
      },
    };
  }

  /** Suspends it for another process to resume, if it is resumable. */
  async handOver(): Promise<void> {
    if (!this.#resumable || !this.stored) return;
    await this.#suspend();
    await this.released;
  }

  async #suspend(): Promise<void> {
    const journal = this.#journal;
    journal.suspending = true;
    const deadline = Date.now() + WRITE_GRACE_MS;
    while (journal.writing.size > 0 && Date.now() < deadline) await sleep(20);
    await this.#questionWaiters.stored;
    if (this.run.record.ended || this.run.cancellation.reason) return;
    for (const run of journal.runs) run.record.storeAsRunning().catch(() => {});
    this.#stopLocally(new PatchbayError('interrupted', 'The run was put aside, to go on later.'));
  }

  #stopLocally(reason: PatchbayError): void {
    this.#journal.suspended = true;
    this.run.cancellation.cancel(reason);
  }

  #startSyncing(): void {
    this.stored = true;
    this.#checkpoints.startWriting();
    this.runs.states.changes.on(this.run.id, this.#sync);
    this.#timer = setInterval(this.#sync, TICK_MS).unref();
  }

  /** Errors are ignored, since the timer tries again each second. */
  readonly #sync = (): void => {
    if (this.#syncQueued) return;
    this.#syncQueued = true;
    this.#syncing = this.#syncing.then(() => this.#syncWithStore()).catch(() => {});
  };

  async #syncWithStore(): Promise<void> {
    const { run, runs } = this;
    this.#syncQueued = false;
    if (run.record.ended) return;
    const state = await runs.states.get(run.id);
    if (state?.owner !== runs.states.processTag) return this.#stopLocally(takenOver());
    if (state.stop) return run.cancellation.cancel(stoppedFor(state.stop));
    if (this.#progress) {
      const progress = runs.deps.secrets.maskJson(JSON.stringify(this.#progress));
      this.#progress = undefined;
      await runs.states.update(run.id, { progress });
    }
    await this.#questionWaiters.deliver(async () => {
      this.#idleSince = Date.now();
      const identity = await recheckCaller(runs.deps, this.#storedCall);
      if (identity instanceof PatchbayError) run.cancellation.cancel(identity);
    });
    if (this.#journal.busy > 0 || this.#questionWaiters.waiters.size === 0) this.#idleSince = Date.now();
    if (!this.#resumable || Date.now() - this.#idleSince < SUSPEND_AFTER_MS) return;
    this.#dueAt = this.#questionWaiters.dueAt;
    this.#waitingFor = this.#questionWaiters.waiters.size;
    await this.#suspend();
  }

  async #release(outcome: Outcome<unknown>): Promise<void> {
    const { run, runs } = this;
    await this.#questionWaiters.stored;
    clearInterval(this.#timer);
    runs.states.changes.off(run.id, this.#sync);
    const unfinished = this.#journal.suspended && !!outcome.error;
    // Watchers wait for the outcome, so storing it is retried for as long as the store is down.
    while (this.stored) {
      try {
        await (unfinished ? this.#giveUpOwnership() : this.#end(outcome));
        break;
      } catch (error) {
        runs.deps.log.warn(`The state of run ${run.id} could not be stored: ${messageOf(error)}`);
        if (runs.scheduling.draining) break;
        await sleep(TICK_MS);
      }
    }
    runs.owned.delete(run.id);
    if (unfinished && this.#dueAt === 0) await runs.ensureOwner(run.id).catch(() => {});
  }

  async #end(outcome: Outcome<unknown>): Promise<void> {
    const { run, runs } = this;
    await this.#checkpoints.stopWriting();
    if (run.resumed > 0) await runs.states.failRecords('parent', run.id, takenOver());
    await runs.states.end(outcome, !!this.#storedCall.trigger);
  }

  async #giveUpOwnership(): Promise<void> {
    const { run, runs } = this;
    const { states, questions } = runs;
    if ((await states.get(run.id))?.owner !== states.processTag) return;
    await this.#checkpoints.flush();
    await run.record.lastStored?.catch(() => {});
    await states.update(run.id, { owner: null, due_at: this.#dueAt });
    if (this.#dueAt === 0) return;
    // An answer or a cancellation that arrived just now saw an owner, so nobody else will wake the run for it.
    const [state, open] = await Promise.all([states.get(run.id), questions.open(run.id)]);
    if (!state?.stop && open.length === this.#waitingFor) return;
    this.#dueAt = 0;
    await states.wake(run.id);
  }
}
