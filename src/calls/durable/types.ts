// The console imports this file too, so it uses nothing of Node.js.
import type { PlainObject } from '../../base/exact-json.ts';
import type { RunSummary } from '../../store/run-record.ts';
import type { AllowRule } from '../../workflow/definition/rule-schema.ts';

export type { Answer } from '../../workflow/engine/client-requests.ts';

/** A question as a person sees it. */
export interface Question {
  /** Unique in its run. An answer names it. */
  key: string;
  message: string;
  /** A flat JSON Schema for the answer's `content`. Without properties, the question is a plain yes or no. */
  schema: PlainObject;
  askedAt: string;
  expiresAt: string;
  /** Who must answer, when the caller may not. */
  approvers?: AllowRule;
  /** For one of those approvers: the tool that asks, which may be one that the run called, and its arguments as JSON. */
  call?: { server: string; tool: string; arguments: string };
}

/** An entry of the approvals inbox. */
export interface Approval {
  run: RunSummary;
  questions: Question[];
}

/** The second person that a run waits for. */
export type Awaited = Required<Pick<Question, 'approvers' | 'expiresAt'>>;

/** What a caller has in place of a result while its run goes on. */
export interface Pending {
  /** Fetches the result later. It is also the task's id. */
  handle: string;
  /** The run is a task, and the caller can follow one. */
  task?: true;
  /** Says who must approve, when it waits for a second person. */
  approval?: string;
  awaited?: Awaited;
  /** There when the caller itself can answer. */
  round?: Round;
}

export interface Round {
  /** Goes back with the answers. It is good once, and only from the same caller. */
  state: string;
  /** Every open request by its key, in the protocol's words. */
  requests: Record<string, { method: string; params?: PlainObject }>;
  /** Those that are for a person. */
  questions: Question[];
}

/** Hands tasks to a job queue, whose workers call `runtime.durable.work`. */
export interface TaskQueue {
  /** Called whenever a task can go on and no living process has it, so possibly many times for one task. */
  add(runId: string): Promise<void>;
}

/** How this process takes on runs that have no owner. */
export interface Scheduling {
  /** Where tasks run. Without one, each process that stays up runs those that it finds. */
  readonly queue: TaskQueue | undefined;
  /** True once this process is shutting down. */
  readonly draining: boolean;
}
