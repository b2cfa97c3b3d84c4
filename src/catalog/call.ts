import type { Identity } from '../access/identity.ts';
import type { Cancellation } from '../base/cancellation.ts';
import type { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { Progress, StepInterceptor } from '../engine/run-host.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { ClientInfo, RunStatus } from '../store/run-record.ts';
import type { Run } from './run.ts';

/** The way back to the client while a call runs. */
export interface Peer {
  progress?(progress: Progress & { progress: number }): void;
}

/** What a way in hands to the catalogue. */
export interface Call {
  args: PlainObject;
  identity: Identity;
  client: ClientInfo;
  /** The client's whole JSON-RPC request. A way in that has none leaves it out, and the one a client would send is made. */
  request?: unknown;
  /** The request as it arrived, which saves serialising it again for the record. */
  requestJson?: string;
  cancellation?: Cancellation;
  peer?: Peer;
  conversation?: string;
  /** The `call` step that made this call. */
  parent?: { run: Run; context: StepContext };
  /** The text of the unsaved file, for a debug run. */
  draft?: string;
  /** The result is not for a model, so `limits.result` does not apply. */
  whole?: boolean;
  interceptors?: readonly StepInterceptor[];
}

/** How a call ended. Its record is committed by the time that anyone has this. */
export interface Outcome<Result> {
  runId: string;
  status: RunStatus;
  result: Result;
  error: PatchbayError | undefined;
}

/** Wraps each run once its arguments are checked: for rate limits, tracing and the like. It may throw to refuse. */
export type RunInterceptor = (run: Run, next: () => Promise<unknown>) => Promise<unknown>;
