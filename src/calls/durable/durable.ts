import type { Identity } from '../../access/identity.ts';
import { CREDENTIALS_CHANGED } from '../../access/identity.ts';
import { messageOf } from '../../base/errors.ts';
import { hasDueRuns, hasUnfinishedRuns } from '../../store/durable/run-states.ts';
import type { RunStatus } from '../../store/run-record.ts';
import type { Call } from '../call.ts';
import type { ToolOutcome } from '../tool-calls.ts';
import type { DurableDependencies } from './dependencies.ts';
import type { DurableRuns } from './durable-runs.ts';
import type { Answer, Approval, Scheduling, TaskQueue } from './types.ts';

const SWEEP_MS = 1000;
/** A key's expiry is not announced, and an announcement can be lost. */
const CHECK_CALLERS_MS = 30_000;

/** The entry point for runs that wait or outlive a request. The rest of this folder loads on first use. */
export class Durable implements Scheduling {
  queue: TaskQueue | undefined;
  draining = false;
  readonly #deps: DurableDependencies;
  #loaded: Promise<DurableRuns> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #sweep: Promise<void> | undefined;
  #callersCheckedAt = 0;

  constructor(deps: DurableDependencies) {
    this.#deps = deps;
  }

  load(): Promise<DurableRuns> {
    this.#loaded ??= import('./durable-runs.ts').then(({ DurableRuns }) => new DurableRuns(this.#deps, this));
    return this.#loaded;
  }

  /** Gives a round's answers, by key, and follows the run to its end or its next round. */
  async resume(state: string, answers: Record<string, unknown>, call: Omit<Call, 'args'>): Promise<ToolOutcome> {
    return (await (await this.load()).resume(state, answers, call)) as ToolOutcome;
  }

  /** The runs that wait for a person, oldest first; with an id, that run or the one that called it. */
  async listApprovals(runId?: string, person?: Identity): Promise<Approval[]> {
    const { listApprovals } = await import('./inbox.ts');
    return listApprovals(await this.load(), runId, person);
  }

  /** Stores a person's answer, and resumes the run. */
  async answerQuestion(
    runId: string,
    key: string,
    answer: Answer & { reason?: string },
    identity: Identity,
  ): Promise<void> {
    const { answerQuestion } = await import('./inbox.ts');
    await answerQuestion(await this.load(), runId, key, answer, identity);
  }

  /** Stops any unfinished run, in whichever process. Gives the status of its record afterwards. */
  async cancel(runId: string, identity: Identity): Promise<RunStatus> {
    const { cancelRun } = await import('./inbox.ts');
    return cancelRun(await this.load(), runId, identity);
  }

  /** For a queue's worker. Resolves when the task has ended or been suspended, or at once if another process has it. */
  async work(runId: string): Promise<void> {
    await (await this.load()).work(runId);
  }

  /** From now on, takes over from dead processes, ends the runs of ended credentials, expires questions and removes old results. */
  startSweeping(): void {
    this.#deps.store.bus.subscribe(CREDENTIALS_CHANGED, () => {
      this.#callersCheckedAt = 0;
    });
    this.#sweepIn(0);
  }

  #sweepIn(delayMs: number): void {
    this.#timer = setTimeout(async () => {
      this.#sweep = this.#lookForWork().catch((error) =>
        this.#deps.log.debug(`Waiting runs could not be checked: ${messageOf(error)}`),
      );
      await this.#sweep;
      if (!this.draining) this.#sweepIn(SWEEP_MS);
    }, delayMs).unref();
  }

  /** Leaves tasks and waiting runs for another process, while other calls go on to their ends. */
  async handOver(): Promise<void> {
    this.draining = true;
    clearTimeout(this.#timer);
    await this.#sweep;
    await (await this.#loaded)?.handOver();
  }

  async close(): Promise<void> {
    await this.handOver();
    await (await this.#loaded)?.close();
  }

  async #lookForWork(): Promise<void> {
    const { db } = this.#deps.store;
    if (Date.now() - this.#callersCheckedAt >= CHECK_CALLERS_MS) {
      this.#callersCheckedAt = Date.now();
      if (await hasUnfinishedRuns(db)) await (await this.load()).callerCheck.stopRevokedRuns();
    }
    if (await hasDueRuns(db)) await (await this.load()).sweep();
  }
}
