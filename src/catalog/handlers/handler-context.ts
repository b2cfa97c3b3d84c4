import type { ListRootsResult, Root } from '@modelcontextprotocol/server';
import type { Caller } from '../../base/caller.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { withNumbersAsText } from '../../base/exact-json.ts';
import { type Sampling, sample } from '../../workflow/engine/ask-client.ts';
import {
  type Answer,
  type AskOptions,
  type ClientRequest,
  formRequest,
  type LogLevel,
} from '../../workflow/engine/client-requests.ts';
import type { CalledTool, Progress } from '../../workflow/engine/run-host.ts';
import type { StepContext } from '../../workflow/engine/step-context.ts';
import type { OperationContext } from '../../workflow/tools/operation.ts';

const METHODS = { elicitation: 'elicitation/create', sampling: 'sampling/createMessage', roots: 'roots/list' };

/** The second argument of every handler. */
export class HandlerContext {
  readonly caller: Caller;
  /** The client's whole JSON-RPC request. */
  readonly request: unknown;
  readonly runId: string;
  readonly #step: StepContext;
  readonly #run: OperationContext;

  /** @internal */
  constructor(step: StepContext, run: OperationContext) {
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

  /** Keeps it in the record, and sends it to a client that has asked for logs of this level. */
  log(level: LogLevel, data: unknown, logger?: string): void {
    this.#run.log({ level, data, logger }, this.#step);
  }

  /** Whether the client itself can be asked. Without elicitation, a question waits in the approvals inbox. */
  supports(feature: keyof typeof METHODS): boolean {
    return this.#run.canAsk({ method: METHODS[feature] });
  }

  /** Asks the person. With a `schema`, `content` has its fields. No answer is thrown as `expired`. */
  async ask(
    message: string,
    { schema, ...options }: AskOptions & { schema?: PlainObject } = {},
  ): Promise<Answer & { accepted: boolean }> {
    const answer = (await this.send(formRequest(message, schema), options)) as Answer;
    return { ...answer, accepted: answer.action === 'accept' };
  }

  /** Asks the client's own model. */
  sample(
    prompt: string,
    { key, signal, ...more }: AskOptions & Omit<Sampling, 'prompt'> = {},
  ): Promise<{ text: string; model: string }> {
    return sample({ prompt, ...more }, this.#step, { key, signal });
  }

  /** The folders that the client has open. */
  async roots(options?: AskOptions): Promise<Root[]> {
    return ((await this.send({ method: METHODS.roots, params: {} }, options)) as ListRootsResult).roots;
  }

  /** Sends any elicitation, sampling or roots request, in the protocol's own words, and gives the result. */
  send(request: ClientRequest, options?: AskOptions): Promise<unknown> {
    return this.#run.ask(request, this.#step, options);
  }

  /** Goes on as a task from here, for a tool that first finds out whether its work is long. */
  becomeTask(): Promise<void> {
    return this.#run.becomeTask();
  }

  /** Tells the clients that subscribe to this resource of the server that it has changed. */
  notify(uri: string): Promise<void> {
    return this.#run.resourceChanged(uri);
  }

  /** Calls `<server>/<tool>` as a child run. */
  async call(tool: string, args: Record<string, unknown> = {}): Promise<CalledTool> {
    return withNumbersAsText(await this.#run.callTool(tool, args, this.#step)).value;
  }
}
