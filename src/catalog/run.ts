import { type SensitiveFields, sensitiveFieldsOf } from '../access/sensitive.ts';
import type { Caller } from '../base/caller.ts';
import { Cancellation } from '../base/cancellation.ts';
import type { PatchbayError } from '../base/errors.ts';
import type { Limits } from '../base/limits.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { CalledTool, ModelPrompt, Progress, RunHost, StepInterceptor, StepTrace } from '../engine/run-host.ts';
import type { StepCache } from '../engine/step-cache.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { Step } from '../engine/step-kind.ts';
import type { RunStatus } from '../store/run-record.ts';
import type { RunRow } from '../store/tables.ts';
import type { Call } from './call.ts';
import type { LiveServer } from './live-server.ts';
import type { Runner } from './runner.ts';
import { millisecondsSince, StepRecorder } from './step-recorder.ts';

const PREVIEW_CHARACTERS = 200;
/** Storing a long record again before each of its many writes would take quadratic time. */
const STORED_BEFORE_EVERY_WRITE = { upToSteps: 50, thenEveryMs: 1000 };
const NO_INTERCEPTORS: readonly StepInterceptor[] = [];

/** One call in progress: what its steps need from outside the engine, and the record that they build. */
export class Run implements RunHost {
  readonly id: string;
  readonly server: LiveServer | undefined;
  readonly serverId: string;
  readonly tool: string;
  readonly call: Call;
  readonly request: unknown;
  readonly caller: Caller;
  readonly cancellation: Cancellation;
  readonly depth: number;
  readonly limits: Limits;
  readonly cache: StepCache;
  readonly startedAt = Date.now();
  readonly began = performance.now();
  interceptors: readonly StepInterceptor[];
  upstreamHeaders: RunHost['upstreamHeaders'];
  /** Extra fields for the record, such as `resultShortened`. */
  facts: PlainObject | undefined;
  /** When its record was last stored as `running`; 0 if never. */
  storedAt = 0;
  wrote = false;
  sensitive: SensitiveFields | undefined;
  readonly #runner: Runner;
  readonly #steps: StepRecorder;
  #progressSent = -1;

  constructor(runner: Runner, server: LiveServer | string, tool: string, call: Call) {
    this.#runner = runner;
    this.id = runner.store.runIds.next(this.startedAt);
    this.server = typeof server === 'string' ? undefined : server;
    this.serverId = typeof server === 'string' ? server : server.id;
    this.tool = tool;
    this.call = call;
    this.request = call.request ?? {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: tool, arguments: call.args },
    };
    this.caller = call.identity.caller;
    this.cancellation = call.cancellation ?? new Cancellation();
    this.depth = call.parent ? call.parent.run.depth + 1 : 0;
    this.limits = runner.limits;
    this.cache = runner.cache;
    this.interceptors = call.interceptors ?? NO_INTERCEPTORS;
    this.sensitive = sensitiveFieldsOf(this.server, tool, call.parent?.run);
    this.#steps = new StepRecorder(runner.limits, this);
    if (call.draft !== undefined || call.parent?.run.facts?.debug) this.facts = { debug: true };
  }

  get callerKey(): string {
    return callerJson(this.caller);
  }

  stepStarted(step: Step, items: readonly number[]): StepTrace {
    return this.#steps.start(step, items);
  }

  async beforeWrite(): Promise<void> {
    const { upToSteps, thenEveryMs } = STORED_BEFORE_EVERY_WRITE;
    const due = !this.wrote || this.#steps.count <= upToSteps || Date.now() - this.storedAt > thenEveryMs;
    await Promise.all([this.call.parent?.context.beginWrite(), due && this.storeAsRunning()]);
    this.wrote = true;
  }

  storeAsRunning(): Promise<void> {
    this.storedAt = Date.now();
    return this.#runner.store.writer.save(this.toRow('running', null, undefined));
  }

  /** The protocol wants each figure above the last, across a call and its children. */
  progress(progress: Progress): void {
    if (this.call.parent) {
      this.call.parent.run.progress(progress);
      return;
    }
    const next = progress.progress ?? Math.max(1, Math.floor(this.#progressSent) + 1);
    this.#progressSent = next > this.#progressSent ? next : this.#progressSent + 0.001;
    this.call.peer?.progress?.({ ...progress, progress: this.#progressSent });
  }

  callTool(reference: string, args: unknown, context: StepContext): Promise<CalledTool> {
    return this.#runner.outside.callTool(reference, args, this, context);
  }

  askModel(prompt: ModelPrompt, context: StepContext): Promise<{ text: string; data: unknown }> {
    return this.#runner.outside.askModel(prompt, context);
  }

  toRow(status: RunStatus, result: unknown, error: PatchbayError | undefined): RunRow {
    const { call } = this;
    const { secrets, store } = this.#runner;
    this.sensitive?.learn([call.args, result]);
    // Masked first, since a cut could leave the start of a secret.
    const args = secrets.maskJson(JSON.stringify(this.sensitive?.hide(call.args) ?? call.args));
    const argsPreview = args.length > PREVIEW_CHARACTERS ? `${args.slice(0, PREVIEW_CHARACTERS)}…` : args;
    const ending = JSON.stringify({ client: call.client, argsPreview, error: error ?? null, ...this.facts });
    const head = `{"version":${this.server?.version ?? null},"caller":${callerJson(this.caller)},${ending.slice(1)}`;
    const draft = call.draft === undefined ? '' : `,"draft":${JSON.stringify(call.draft)}`;
    const request = call.requestJson ?? JSON.stringify(this.request);
    const body = `{"request":${request},"result":${JSON.stringify(result ?? null)},"steps":${this.#steps.toJson()}${draft}}`;
    const running = status === 'running';
    const row: RunRow = {
      id: this.id,
      server: this.serverId,
      tool: this.tool,
      status,
      started_at: this.startedAt,
      duration_ms: running ? null : millisecondsSince(this.began),
      caller_id: this.caller.id,
      parent: call.parent?.run.id ?? null,
      conversation: call.conversation ?? null,
      owner: running ? store.backend.processTag : null,
      head: secrets.maskJson(head),
      body: secrets.maskJson(body),
    };
    return this.sensitive?.maskRow(row) ?? row;
  }
}

const serialisedCallers = new WeakMap<Caller, string>();

function callerJson(caller: Caller): string {
  let json = serialisedCallers.get(caller);
  if (json === undefined) {
    json = JSON.stringify(caller);
    serialisedCallers.set(caller, json);
  }
  return json;
}
