import { performance } from 'node:perf_hooks';
import type { Peer } from './call.ts';
import type { Journal } from './durable/journal.ts';
import type { OwnedRun } from './durable/owned-run.ts';
import type { Run } from './run.ts';

/** The part of a run that waits for an answer or outlives its request. The code in `durable/` sets its fields. */
export class RunWaits {
  /** Set on the root only. */
  owned: OwnedRun | undefined;
  /** Set when its steps are checkpointed. */
  journal: Journal | undefined;
  /** Stands in for the call's own peer once the caller follows the run through the store. */
  peer: Peer | undefined;
  readonly #run: Run;
  #openQuestions = 0;
  #waitingSince = 0;
  #waitedMs = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  get waiting(): boolean {
    return this.#openQuestions > 0;
  }

  waitedMs(now: number): number {
    return this.#waitedMs + (this.waiting ? now - this.#waitingSince : 0);
  }

  /** Stops the clock of the run and of those that called it. Returns the function to call when the wait is over. */
  start(): () => void {
    const lineage = this.#run.lineage.map((run) => run.waits);
    for (const waits of lineage) if (waits.#openQuestions++ === 0) waits.#waitingSince = performance.now();
    return () => {
      for (const waits of lineage) {
        if (--waits.#openQuestions > 0) continue;
        waits.#waitedMs += performance.now() - waits.#waitingSince;
        waits.#run.record.markStale();
      }
    };
  }
}
