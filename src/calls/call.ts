import type { IncomingHttpHeaders } from 'node:http';
import type { Identity } from '../access/identity.ts';
import type { Allowance } from '../base/byte-budget.ts';
import type { Cancellation } from '../base/cancellation.ts';
import type { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import type { JsonPieces } from '../base/json-text.ts';
import type { Composition } from '../catalog/composition.ts';
import type { PublishedTool } from '../catalog/endpoint.ts';
import type { ClientInfo, RunStatus } from '../store/run-record.ts';
import type { ClientRequest } from '../workflow/engine/client-requests.ts';
import type { StepInterceptor } from '../workflow/engine/run-host.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import type { ClientFeatures } from '../workflow/tools/operation.ts';
import type { Pending } from './durable/types.ts';
import type { Run } from './run.ts';

/** The way back to the client while a call runs. */
export interface Peer extends ClientFeatures {
  /** Asks it during the call. Without this, the call ends with a round of questions in its outcome. */
  ask?(request: ClientRequest, signal: AbortSignal): Promise<unknown>;
  /** Answers that came with the first request, by key, which only a handler in code may take. */
  answers?: PlainObject;
  /** It gives up on a silent call, so a long one is kept alive with progress. */
  timesOut?: boolean;
  /** How long it can be kept waiting for a task before it is told how to fetch the result instead. */
  patienceMs?: number;
}

/** One request to run a tool, a resource or a prompt, whichever way it came in. */
export interface Call {
  args: PlainObject;
  identity: Identity;
  client: ClientInfo;
  /** The client's whole JSON-RPC request. A way in that has none leaves it out, and the one a client would send is made. */
  request?: unknown;
  /** Its JSON, if that is short and its way in has it already. */
  requestJson?: string;
  /** Of the HTTP request that carried it. They are never recorded. */
  headers?: IncomingHttpHeaders;
  /** What the request holds of the budget for bytes, which its way in releases. Without it, the run opens its own. */
  allowance?: Allowance;
  cancellation?: Cancellation;
  peer?: Peer;
  conversation?: string;
  /** The server that was called, when it only includes the tool. */
  calledOn?: string;
  /** The fields that that server keeps out of records. */
  sensitive?: readonly string[];
  /** The `call` step that made this call. */
  parent?: { run: Run; context: StepContext };
  /** The text of the unsaved file, for a debug run. */
  draft?: string;
  /** Where the `call` steps of a debug run find tools: the draft's stand in for the live version's. */
  composition?: Composition;
  /** It goes on with a run that began earlier. */
  resumed?: { id: string; startedAt: number; count: number };
  /** The result is not for a model, so `limits.result` does not apply. */
  fullResult?: boolean;
  /** Its way in writes the result out as text, so the structured content need not be parsed. */
  keepsText?: boolean;
  /** Sees each tool that a script is about to call. It may refuse the call, or give a tool that asks first. */
  screen?(entry: PublishedTool): PublishedTool;
  /** Set by the runner for a run that may ask something or become a task. */
  detachable?: Detachable;
  /** Go around each step, as a test's replayed replies do. */
  interceptors?: readonly StepInterceptor[];
}

/** Lets a run answer its caller before it ends, with a question or a task's handle. */
export interface Detachable {
  /** The run's real end. */
  outcome: Promise<Outcome<unknown>>;
  /** Only the first call has an effect. From then on `follow` answers the caller and heeds its cancellation. */
  detach(follow: (call: Call) => Promise<Outcome<unknown>>): void;
}

/** How a call ended. Its record is committed by the time that anyone has this. */
export interface Outcome<Result> {
  runId: string;
  status: RunStatus;
  result: Result;
  /** The result as it was written out for the record, for the reply to reuse. */
  resultJson?: JsonPieces;
  error: PatchbayError | undefined;
  /** The run has not ended, and `result` says so. */
  pending?: Pending;
}

/** Wraps each run once its arguments are checked: for rate limits, tracing and the like. It may throw to refuse. */
export type RunInterceptor = (run: Run, next: () => Promise<unknown>) => Promise<unknown>;

/** Is told of every run that has ended, refused ones too. One that is suspended to be resumed later comes as `waiting`. */
export type RunObserver = (run: Run, outcome: Outcome<unknown>) => void;
