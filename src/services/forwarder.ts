import { ANONYMOUS } from '../access/identity.ts';
import type { Allowance } from '../base/byte-budget.ts';
import type { Cancellation } from '../base/cancellation.ts';
import { type ErrorCode, PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { InFlight } from '../base/in-flight.ts';
import { lazilyParsed, unparsed } from '../base/json-text.ts';
import { Semaphore } from '../base/semaphore.ts';
import { afterEarlierRequest } from '../workflow/connections/http/failures.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import type { OperationContext } from '../workflow/tools/operation.ts';
import type { MessageSource, RequestContext, ServiceConnection } from './connection.ts';
import { answerAll, askCaller, envelopeFor, tellCaller } from './questions.ts';
import type { Supervisor } from './supervisor.ts';
import { rpcCodeOf } from './transport.ts';
import { followTask, taskIn } from './upstream-task.ts';

const MOST_ROUNDS = 20;
/** A round that asks nothing is the service's way of saying "not yet". */
const EMPTY_ROUND_MS = 250;
const RELATED_TASK = 'io.modelcontextprotocol/related-task';
/** Keys of `_meta` that describe the upstream connection, and would mislead our client. */
const PROTOCOL_META = ['io.modelcontextprotocol/serverInfo', RELATED_TASK];

export interface ServiceRequest {
  method: string;
  params: PlainObject;
  writes: boolean;
  headers?: Record<string, string>;
}

/** One caller's request, for as long as the service works on it. */
export class ForwardedCall implements RequestContext {
  readonly cancellation: Cancellation;
  readonly headers: RequestContext['headers'];
  readonly meta: RequestContext['meta'];
  readonly onProgress: RequestContext['onProgress'];
  readonly context: StepContext;
  readonly run: OperationContext;
  sentOn: ServiceConnection | undefined;
  taskId: string | undefined;

  constructor(context: StepContext, run: OperationContext, headers: RequestContext['headers']) {
    this.cancellation = context.cancellation;
    this.headers = headers;
    this.meta = run.upstreamHeaders?.(context);
    this.onProgress = run.client?.progress && ((progress) => run.progress(progress));
    this.context = context;
    this.run = run;
  }

  get allowance(): Allowance {
    return this.context.allowance;
  }

  get caller(): { id: string | undefined } {
    const { id } = this.run.caller;
    return { id: id === ANONYMOUS.caller.id ? undefined : id };
  }

  get envelope(): PlainObject {
    return envelopeFor(this.run);
  }
}

/** Takes callers' requests to a service and sees each through to its result, whatever the service asks on the way. */
export class Forwarder {
  readonly #supervisor: Supervisor;
  readonly #semaphore: Semaphore | undefined;
  readonly #inFlight = new InFlight<ForwardedCall, ForwardedCall>();

  constructor(supervisor: Supervisor, concurrency: number | undefined) {
    this.#supervisor = supervisor;
    this.#semaphore = concurrency ? new Semaphore(concurrency) : undefined;
  }

  async forward(request: ServiceRequest, context: StepContext, run: OperationContext): Promise<PlainObject> {
    if (this.#semaphore) await this.#semaphore.acquire(context.cancellation);
    const call = new ForwardedCall(context, run, request.headers);
    this.#inFlight.set(call, call);
    try {
      const first = await this.#supervisor.request(request.method, request.params, call);
      const isFinal = first.resultType !== 'input_required' && !taskIn(first);
      const result = isFinal ? first : await this.#carryOn(first, request, call);
      context.allowance.cover(result);
      return withoutProtocolFields(result);
    } catch (error) {
      throw explain(error, request);
    } finally {
      this.#inFlight.delete(call);
      this.#semaphore?.release();
    }
  }

  /** A legacy service's own request to us. It must never reach another caller than the one that it is for. */
  async asked(method: string, params: PlainObject, source: MessageSource, signal: AbortSignal): Promise<unknown> {
    const call = this.#callOf(params, source);
    if (call && mayBeAnothers(call, params, source)) {
      const cause = `Patchbay cannot tell whom to ask: ${method} may be for another caller's cancelled call.`;
      // Nothing short of a new connection shows that the cancelled call has ended.
      if (source === this.#supervisor.connection) void this.#supervisor.restart(cause);
      throw new PatchbayError('conflict', `${cause} The service is being restarted: call again.`);
    }
    if (call) return askCaller({ method, params: withoutProtocolFields(params) }, call, { signal });
    // Roots are a caller's, so outside any call there are none. Some services ask as they start.
    if (method === 'roots/list' && this.#callsOn(source).length === 0) return { roots: [] };
    const cause = `Patchbay cannot tell whom to ask: ${method} names no call, and there is not exactly one in flight.`;
    throw new PatchbayError('conflict', `${cause} Set "concurrency: 1" on the service, and ask during a call.`);
  }

  logged(params: PlainObject, source: MessageSource): void {
    const call = this.#callOf(params, source);
    if (call && !mayBeAnothers(call, params, source)) tellCaller(params, call);
  }

  #callOf(params: PlainObject, source: MessageSource): ForwardedCall | undefined {
    if (source instanceof ForwardedCall) return this.#inFlight.get(source);
    const taskId = relatedTask(params);
    const calls = this.#callsOn(source);
    if (taskId !== undefined) return calls.find((call) => call.taskId === taskId);
    return calls.length === 1 ? calls[0] : undefined;
  }

  /** A call that waits for a restart is not among them, so it is not the cause of what the service asks as it starts. */
  #callsOn(source: MessageSource): ForwardedCall[] {
    return [...this.#inFlight.values()].filter((call) => call.sentOn === source);
  }

  async #carryOn(first: PlainObject, { method, params }: ServiceRequest, call: ForwardedCall): Promise<PlainObject> {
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

const relatedTask = ({ _meta }: PlainObject): unknown => Object(Object(_meta)[RELATED_TASK]).taskId;

/** A service may ignore a cancellation, so the only call in flight for us need not be the only one for it. */
function mayBeAnothers({ sentOn, caller }: ForwardedCall, params: PlainObject, source: MessageSource): boolean {
  return source === sentOn && relatedTask(params) === undefined && sentOn.abandoned.anyOfAnother(caller.id);
}

function withoutProtocolFields(message: PlainObject): PlainObject {
  if (message.resultType === undefined && message._meta === undefined) return message;
  const { resultType: _type, _meta, ...rest } = unparsed(message);
  const kept = Object.entries(isPlainObject(_meta) ? _meta : {}).filter(([key]) => !PROTOCOL_META.includes(key));
  return lazilyParsed(kept.length > 0 ? { ...rest, _meta: Object.fromEntries(kept) } : rest);
}

function explain(error: unknown, { method, writes }: ServiceRequest): unknown {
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
