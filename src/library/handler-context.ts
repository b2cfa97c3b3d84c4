import type { Caller } from '../base/caller.ts';
import type { Run } from '../catalog/run.ts';
import type { CalledTool, Progress } from '../engine/run-host.ts';
import type { StepContext } from '../engine/step-context.ts';

/** The second argument of every handler. */
export class HandlerContext {
  readonly caller: Caller;
  /** The client's whole JSON-RPC request. */
  readonly request: unknown;
  readonly runId: string;
  readonly #step: StepContext;
  readonly #run: Run;

  /** @internal */
  constructor(step: StepContext, run: Run) {
    this.caller = run.caller;
    this.request = run.request;
    this.runId = run.id;
    this.#step = step;
    this.#run = run;
  }

  /** Fires when the client cancels, or the call passes its time limit. */
  get signal(): AbortSignal {
    return this.#step.cancellation.signal;
  }

  progress(progress: string | Progress): void {
    this.#run.progress(typeof progress === 'string' ? { message: progress } : progress);
  }

  /** Keeps a line in the run's record. */
  note(line: string): void {
    this.#step.trace.log(line);
  }

  /** Calls `<server>/<tool>` as a child run. */
  call(tool: string, args: Record<string, unknown> = {}): Promise<CalledTool> {
    return this.#run.callTool(tool, args, this.#step);
  }
}
