import type { PatchbayError } from '../base/errors.ts';
import type { Limits } from '../base/limits.ts';
import type { StepCache } from './step-cache.ts';
import type { StepContext } from './step-context.ts';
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
  end(status: StepStatus, output: unknown, error?: PatchbayError): void;
}

/** Wraps the work of each step, retries included: for checkpoints, replayed replies and tracing. */
export type StepInterceptor = (input: unknown, context: StepContext, next: () => Promise<unknown>) => Promise<unknown>;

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
  readonly cache: StepCache;
  /** Keeps cached outputs of different callers apart. */
  readonly callerKey: string;
  readonly interceptors: readonly StepInterceptor[];
  /** Headers, such as `traceparent`, that requests to upstreams carry. */
  upstreamHeaders?(context: StepContext): Record<string, string>;
  stepStarted(step: Step, items: readonly number[]): StepTrace;
  /** Resolves once the run has a stored record, so that a crash during the write cannot hide it. */
  beforeWrite(): Promise<void>;
  progress(progress: Progress): void;
  callTool(reference: string, args: unknown, context: StepContext): Promise<CalledTool>;
  askModel(prompt: ModelPrompt, context: StepContext): Promise<{ text: string; data: unknown }>;
}
