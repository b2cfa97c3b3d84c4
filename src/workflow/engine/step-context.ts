import type { Allowance } from '../../base/byte-budget.ts';
import type { Cancellation } from '../../base/cancellation.ts';
import type { Write } from '../../base/writes.ts';
import type { Scope } from '../expression/types.ts';
import type { RunHost, StepTrace } from './run-host.ts';
import type { Block, Step } from './step-kind.ts';

export interface RunScope extends Scope {
  steps: Record<string, unknown>;
}

/** What a list of steps runs in. */
export interface Frame {
  readonly host: RunHost;
  readonly scope: RunScope;
  readonly cancellation: Cancellation;
  /** The index of the current item in each enclosing `each`. With the step's path it names one pass of one step. */
  readonly items: readonly number[];
  /** What enclosing blocks hold open for the steps inside, such as a transaction by its connection. */
  readonly held: ReadonlyMap<object, unknown> | undefined;
  /** What this work holds of the budget for bytes. Without it, the run's own. */
  readonly allowance?: Allowance;
  /** The block step that this list belongs to. */
  readonly parent: StepContext | undefined;
}

export type FrameChanges = Partial<Pick<Frame, 'scope' | 'cancellation' | 'items' | 'held'>>;

/** One running step. */
export interface StepContext extends Frame {
  readonly step: Step;
  readonly trace: StepTrace;
  readonly allowance: Allowance;
  /** True once a write has begun in this step or in one inside it. */
  wrote: boolean;
  /** What it and the steps inside it have changed. The enclosing step, or the run, takes these over when it ends. */
  writes: Write[] | undefined;
  /** When it first began, if that was before the run was resumed. */
  firstBeganAt: number | undefined;
  /** True inside a block that is retried and checkpointed as a whole. */
  readonly insideUnit: boolean;
  /** Runs nested steps and gives their value. */
  runBlock(block: Block, changes?: FrameChanges): Promise<unknown>;
  /** Resolves once the run's record is stored. The engine calls it for steps whose effect says so. */
  beginWrite(origin?: StepContext): Promise<void>;
}
