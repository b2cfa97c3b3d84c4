import type { Allowance } from '../../base/byte-budget.ts';
import type { PatchbayError } from '../../base/errors.ts';
import type { Limits } from '../../base/limits.ts';
import type { Write } from '../../base/writes.ts';
import type { CallerCredentials } from '../connections/personal.ts';
import type { AllowRule } from '../definition/rule-schema.ts';
import type { SensitiveData } from '../expression/types.ts';
import type { AskOptions, ClientRequest, LogEntry } from './client-requests.ts';
import type { StepCache } from './step-cache.ts';
import type { Frame, StepContext } from './step-context.ts';
import type { Step } from './step-kind.ts';

export type StepStatus = 'ok' | 'error' | 'skipped' | 'cancelled' | 'waiting';

/** The events of one step. Records are built from them. */
export interface StepTrace {
  input(input: unknown): void;
  /** An attempt failed and another follows after `pauseMs`. */
  retrying(error: PatchbayError, pauseMs: number): void;
  /** A line for the record, such as one from `console.log`. */
  log(line: string): void;
  /** Adds facts such as `cached` or `childRun` to the step's record. */
  note(facts: Record<string, unknown>): void;
  /** It has begun, or has ceased, to wait for an answer. */
  waiting(waiting: boolean): void;
  end(status: StepStatus, output: unknown, error?: PatchbayError): void;
}

/** Wraps the work of each step, retries included: for checkpoints, replayed replies and tracing. */
export type StepInterceptor = (input: unknown, context: StepContext, next: () => Promise<unknown>) => Promise<unknown>;

/** Stands between the engine and all that a step works out or does, in a run that may have to start again. */
export interface StepJournal {
  decide(step: Step, frame: Frame, evaluate: () => boolean): boolean;
  /** Evaluates the step's input and passes it to `work`, unless the step has ended before. */
  run(context: StepContext, work: (input: unknown) => unknown): Promise<unknown>;
}

export interface CalledTool {
  text: string;
  data: unknown;
  content: unknown[];
}

export interface Progress {
  message?: string;
  progress?: number;
  total?: number;
}

export interface ModelPrompt {
  prompt: string;
  system?: string;
  /** A JSON Schema that the answer must fit. */
  output?: Record<string, unknown>;
}

/** Everything that a run needs from outside the engine. */
export interface RunHost {
  readonly limits: Limits;
  /** Replies and rows are counted against it as they arrive. */
  readonly allowance: Allowance;
  readonly cache: StepCache;
  /** Keeps cached outputs of different callers apart. */
  readonly callerKey: string;
  readonly credentials: CallerCredentials;
  /** It, or the call that it is part of, uses its caller's own credential, or sees what a rule keeps from others. */
  readonly personal: boolean;
  readonly interceptors: readonly StepInterceptor[];
  readonly journal: StepJournal | undefined;
  /** A question got no yes, so no `onError` or `retry` may go on from the failure. */
  unapproved: boolean;
  /** What its finished steps have changed outside. */
  writes: Write[] | undefined;
  /** It has been stored to wait for an answer, or as a task. */
  readonly isDurable: boolean;
  /** Headers, such as `traceparent`, that requests to upstreams carry. */
  upstreamHeaders?(context: StepContext): Record<string, string>;
  /** Set once a field of this run, or of one that it called, must be kept out of records. */
  readonly sensitive: SensitiveData | undefined;
  /** A JSON value with every secret in it masked. */
  masked<Value>(value: Value): Value;
  /** Whether the caller meets this rule. */
  admits(rule: AllowRule): boolean;
  /** Each rule that `admits` has been asked about in the whole call, with its answer. */
  readonly verdicts: [AllowRule, boolean][];
  stepStarted(step: Step, items: readonly number[]): StepTrace;
  /** Resolves once the run has a stored record, so that a crash during the write cannot hide it. */
  beforeWrite(origin: StepContext): Promise<void>;
  progress(progress: Progress): void;
  log(entry: LogEntry, context: StepContext): void;
  /** Tells the clients that subscribe to this resource of the run's server. */
  resourceChanged(uri: string): Promise<void>;
  /** Gives the client's result, however long it takes and whichever way it comes. */
  ask(request: ClientRequest, context: StepContext, options?: AskOptions): Promise<unknown>;
  callTool(reference: string, args: unknown, context: StepContext): Promise<CalledTool>;
  askModel(prompt: ModelPrompt, context: StepContext): Promise<{ text: string; data: unknown }>;
}
