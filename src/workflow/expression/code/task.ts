import type { Job, Outcome } from '../sandbox/job.ts';

export const TASK_STATE = { queued: 0, running: 1, cancelled: 2 };

/** What a worker is sent for one `code` step. */
export interface CodeTask extends Job {
  memoryBytes: number;
  /** One TASK_STATE in shared memory. Through it a step is stopped without losing the worker or the lines it logged. */
  state: Int32Array;
}

export interface CodeOutcome extends Outcome {
  log: string[];
  tookMs?: number;
}
