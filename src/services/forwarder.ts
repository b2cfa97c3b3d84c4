import type { Cancellation } from '../base/cancellation.ts';
import { type ErrorCode, PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import type { Run } from '../catalog/run.ts';
import { afterEarlierRequest } from '../connections/http/failures.ts';
import { Turns } from '../connections/sql/turns.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { Exchange } from './link.ts';
import { answerAll, askCaller, envelopeFor, tellCaller } from './questions.ts';
import type { Supervisor } from './supervisor.ts';
import { followTask, taskIn } from './upstream-task.ts';
import { rpcCodeOf } from './wire.ts';

const MOST_ROUNDS = 20;
/** A round that asks nothing is the service's way of saying "not yet". */
const EMPTY_ROUND_MS = 250;
const RELATED_TASK = 'io.modelcontextprotocol/related-task';
/** Keys of `_meta` that describe the upstream connection, and would mislead our client. */
const WIRE_META = ['io.modelcontextprotocol/serverInfo', RELATED_TASK];

export interface Request {
  method: string;
  params: PlainObject;
  writes: boolean;
  headers?: Record<string, string>;
}

/** One caller's request, for as long as the service works on it. */
export class Forwarded implements Exchange {
  readonly cancellation: Cancellation;
  readonly headers: Exchange['headers'];
  readonly meta: Exchange['meta'];
  readonly onProgress: Exchange['onProgress'];
  readonly context: StepContext;
  readonly run: Run;
  taskId: string | undefined;

  constructor(context: StepContext, run: Run, headers: Exchange['headers']) {
    this.cancellation = context.cancellation;
    this.headers = headers;
    this.meta = run.upstreamHeaders?.(context);
    this.onProgress = run.call.peer?.progress && ((progress) => run.progress(progress));
    this.context = context;
    this.run = run;
  }

  get envelope(): PlainObject {
    return envelopeFor(this);
  }
}

/** Takes callers' requests to a service and sees each through to its result, whatever the service asks on the way. */
export class Forwarder {
  readonly #supervisor: Supervisor;
  readonly #turns: Turns | undefined;
  readonly #inFlight = new Set<Forwarded>();

  constructor(supervisor: Supervisor, concurrency: number | undefined) {
    this.#supervisor = supervisor;
    this.#turns = concurrency ? new Turns(concurrency) : undefined;
  }

  async forward(request: Request, context: StepContext, run: Run): Promise<PlainObject> {
    if (this.#turns) await this.#turns.take(context.cancellation);
    const call = new Forwarded(context, run, request.headers);
    this.#inFlight.add(call);
    try {
      const first = await this.#supervisor.request(request.method, request.params, call);
      const isFinal = first.resultType !== 'input_required' && !taskIn(first);
      return withoutWireFields(isFinal ? first : await this.#carryOn(first, request, call));
    } catch (error) {
      throw explain(error, request);
    } finally {
      this.#inFlight.delete(call);
      this.#turns?.giveBack();
    }
  }

  /** A legacy service's own request to us. It must never reach another caller than the one that it is for. */
  async asked(method: string, params: PlainObject, about: Exchange | undefined, signal: AbortSignal): Promise<unknown> {
    const call = this.#callOf(params, about);
    if (call) return askCaller(method, withoutWireFields(params), call, { signal });
    const why =
      this.#inFlight.size === 0
        ? 'no call is in flight, so there is nobody to ask.'
        : 'several calls are in flight, and it names none of them. Set "concurrency: 1" on the service.';
    throw new PatchbayError('conflict', `Patchbay cannot pass on ${method}: ${why}`);
  }

  logged(params: PlainObject, about: Exchange | undefined): void {
    const call = this.#callOf(params, about);
    if (call) tellCaller(params, call);
  }

  #callOf({ _meta }: PlainObject, about: Exchange | undefined): Forwarded | undefined {
    if (about) return about instanceof Forwarded && this.#inFlight.has(about) ? about : undefined;
    const taskId = Object(Object(_meta)[RELATED_TASK]).taskId;
    if (taskId !== undefined) return [...this.#inFlight].find((call) => call.taskId === taskId);
    return this.#inFlight.size === 1 ? this.#inFlight.values().next().value : undefined;
  }

  async #carryOn(first: PlainObject, { method, params }: Request, call: Forwarded): Promise<PlainObject> {
    let result = first;
    try {
      for (let round = 1; result.resultType === 'input_required'; round++) {
        if (round > MOST_ROUNDS)
          throw new PatchbayError('upstream_error', `The service still asks for input after ${MOST_ROUNDS} rounds.`);
        const inputResponses = await answerAll(Object(result.inputRequests), call);
        if (!inputResponses) await call.cancellation.sleep(EMPTY_ROUND_MS);
        const next = { ...params, inputResponses, requestState: result.requestState };
        result = await this.#supervisor.request(method, next, call);
      }
      return taskIn(result) ? await followTask(result, call, this.#supervisor) : result;
    } catch (error) {
      throw afterEarlierRequest(error);
    }
  }
}

function withoutWireFields(message: PlainObject): PlainObject {
  if (message.resultType === undefined && message._meta === undefined) return message;
  const { resultType: _type, _meta, ...rest } = message;
  const kept = Object.entries(isPlainObject(_meta) ? _meta : {}).filter(([key]) => !WIRE_META.includes(key));
  return kept.length > 0 ? { ...rest, _meta: Object.fromEntries(kept) } : rest;
}

function explain(error: unknown, { method, writes }: Request): unknown {
  if (!(error instanceof PatchbayError)) return error;
  const { message, details, retry } = error;
  if (writes && retry === 'transient' && error.code !== 'upstream_error') {
    const remedy = 'The outcome is unknown: check whether it took effect before trying again.';
    return new PatchbayError('outcome_unknown', `The call was sent, but no result came. ${message} ${remedy}`, {
      retry,
    });
  }
  const rpcCode = rpcCodeOf(error);
  if (rpcCode !== -32602 && rpcCode !== -32002) return error;
  const code: ErrorCode = method === 'resources/read' ? 'not_found' : 'invalid_arguments';
  return new PatchbayError(code, message, { details });
}
