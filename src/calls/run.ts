import { performance } from 'node:perf_hooks';
import { admits } from '../access/rights.ts';
import { Allowance } from '../base/byte-budget.ts';
import type { Caller } from '../base/caller.ts';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import { withNumbersAsText } from '../base/exact-json.ts';
import type { Limits } from '../base/limits.ts';
import type { Mask, Secrets } from '../base/secrets.ts';
import type { Embedder } from '../base/text/meaning.ts';
import type { Write } from '../base/writes.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { RESOURCE_TOPIC } from '../catalog/topics.ts';
import type { PersonalCredentials } from '../services/personal/personal-credentials.ts';
import type { Store } from '../store/store.ts';
import type { AccessRules, AllowRule } from '../workflow/definition/rule-schema.ts';
import { type AskOptions, type ClientRequest, type LogEntry, lacking } from '../workflow/engine/client-requests.ts';
import type {
  CalledTool,
  ModelPrompt,
  Progress,
  RunHost,
  StepInterceptor,
  StepTrace,
} from '../workflow/engine/run-host.ts';
import type { StepCache } from '../workflow/engine/step-cache.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import type { Step } from '../workflow/engine/step-kind.ts';
import type { Operation, OperationContext } from '../workflow/tools/operation.ts';
import { asText } from '../workflow/tools/tool-result.ts';
import type { Call, Peer } from './call.ts';
import type { DurableRuns } from './durable/durable-runs.ts';
import type { Journal } from './durable/journal.ts';
import type { OwnedRun } from './durable/owned-run.ts';
import { RunCredentials } from './run-credentials.ts';
import { RunRecorder } from './run-recorder.ts';
import { RunWaits } from './run-waits.ts';
import type { CallWrappers } from './wrappers.ts';

/** What all the runs of a workspace share. */
export interface RunServices {
  readonly store: Store;
  readonly limits: Limits;
  readonly secrets: Secrets;
  readonly cache: StepCache;
  readonly wrappers: CallWrappers;
  readonly personal: PersonalCredentials;
  callTool(reference: string, args: unknown, run: Run, context: StepContext): Promise<CalledTool>;
  runScript(code: string, run: Run): Promise<unknown>;
  embedder(): Embedder | undefined;
  askModel: RunHost['askModel'];
  durable(): Promise<DurableRuns>;
}

/**
 * One call in progress, as its operation and the engine see it. What is recorded is in `record`, and what it takes to
 * wait for an answer or to outlive the request is in `waits`.
 */
export class Run implements OperationContext {
  readonly id: string;
  readonly server: LiveServer | undefined;
  readonly serverId: string;
  readonly operation: Operation<unknown>;
  readonly call: Call;
  /** The run that the client called, which may be this one. */
  readonly root: Run;
  /** Its server's rules and then its tool's. Empty when the server has no rate limit and no sensitive field. */
  readonly rules: readonly AccessRules[];
  readonly cancellation: Cancellation;
  readonly allowance: Allowance;
  readonly interceptors: readonly StepInterceptor[];
  readonly upstreamHeaders: RunHost['upstreamHeaders'];
  readonly startedAt: number;
  /** When this process began on it. */
  readonly began = performance.now();
  readonly record: RunRecorder;
  /** What its finished steps have changed outside. The engine adds to it. */
  writes: Write[] | undefined;
  /** The arguments that it runs with: checked, and with their defaults. */
  checkedArgs: Call['args'] | undefined;
  readonly #services: RunServices;
  /** On the root: the files of the servers that have had a part in the call. */
  readonly #files: string[] = [];
  #waits: RunWaits | undefined;
  #credentials: RunCredentials | undefined;
  #verdicts: Map<AllowRule, boolean> | undefined;
  #progressSent = -1;
  #unapproved = false;

  /** `server` is only an id when the call named nothing that exists. */
  constructor(services: RunServices, server: LiveServer | string, operation: Operation<unknown>, call: Call) {
    const { store, limits, wrappers } = services;
    this.#services = services;
    this.startedAt = call.resumed?.startedAt ?? Date.now();
    this.id = call.resumed?.id ?? store.runIds.next(this.startedAt);
    this.server = typeof server === 'string' ? undefined : server;
    this.serverId = typeof server === 'string' ? server : server.id;
    this.operation = operation;
    this.call = call;
    this.root = call.parent?.run.root ?? this;
    const file = this.server?.definition?.file.name;
    if (file && !this.root.#files.includes(file)) this.root.#files.push(file);
    if (operation.personal) this.credentials.adopt([]);
    this.rules = this.server?.rulesFor(operation.name) ?? [];
    this.cancellation = call.cancellation ?? new Cancellation();
    this.allowance = (
      call.parent?.context.allowance ??
      call.allowance?.retain() ??
      Allowance.open(limits, this.caller.id)
    ).part();
    this.interceptors = wrappers.aroundSteps(call);
    this.upstreamHeaders = wrappers.upstreamHeaders;
    this.record = new RunRecorder(this, services);
  }

  get tool(): string {
    return this.operation.name;
  }

  get caller(): Caller {
    return this.call.identity.caller;
  }

  get callerKey(): string {
    return JSON.stringify(this.caller);
  }

  get request(): unknown {
    const { request, args } = this.call;
    return request ?? { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: this.tool, arguments: args } };
  }

  get client(): Peer | undefined {
    return this.root.#waits?.peer ?? this.root.call.peer;
  }

  get limits(): Limits {
    return this.#services.limits;
  }

  get cache(): StepCache {
    return this.#services.cache;
  }

  /** This run and those that called it. */
  get lineage(): Run[] {
    return [this, ...(this.call.parent?.run.lineage ?? [])];
  }

  /** How often it has gone on from its checkpoints. */
  get resumed(): number {
    return this.call.resumed?.count ?? 0;
  }

  /** Made on first use, since most runs never wait. The getters below read it without making it. */
  get waits(): RunWaits {
    this.#waits ??= new RunWaits(this);
    return this.#waits;
  }

  get journal(): Journal | undefined {
    return this.#waits?.journal;
  }

  /** The root's, once it may wait or outlive its request. */
  get owned(): OwnedRun | undefined {
    return this.root.#waits?.owned;
  }

  get isDurable(): boolean {
    return !!this.owned?.stored;
  }

  /** It, or a run that it called, waits for an answer. */
  get waiting(): boolean {
    return !!this.#waits?.waiting;
  }

  /** The time that counts against `limits.call`. */
  busyMs(now: number): number {
    return this.record.facts?.task ? 0 : now - this.began - (this.#waits?.waitedMs(now) ?? 0);
  }

  get unapproved(): boolean {
    return this.root.#unapproved;
  }

  set unapproved(unapproved: boolean) {
    this.root.#unapproved = unapproved;
  }

  get sensitive(): RunRecorder['sensitive'] {
    return this.record.sensitive;
  }

  /** For whatever its caller is shown. */
  get mask(): Mask {
    return this.#withOwnTokens(this.#services.secrets.maskFor(this.root.#files));
  }

  /** For its record, in which every file's secrets are masked. */
  get recordMask(): Mask {
    return this.#withOwnTokens(this.#services.secrets.maskFor());
  }

  #withOwnTokens(mask: Mask): Mask {
    return this.root.#credentials?.addedTo(mask) ?? mask;
  }

  get credentials(): RunCredentials {
    this.root.#credentials ??= new RunCredentials(this.root, this.#services.personal);
    return this.root.#credentials;
  }

  get personal(): boolean {
    const { root } = this;
    return !!root.#credentials?.uses || (!!root.#verdicts && [...root.#verdicts.values()].includes(true));
  }

  get isCalledByStep(): boolean {
    const { parent } = this.call;
    return !!parent && !parent.run.operation.callsAsCaller;
  }

  get isReplayed(): boolean {
    return !!this.root.call.interceptors?.length;
  }

  masked<Value>(value: Value): Value {
    return this.mask.value(value);
  }

  admits(rule: AllowRule): boolean {
    const verdict = admits(rule, this.call.identity);
    this.root.#verdicts ??= new Map();
    this.root.#verdicts.set(rule, verdict);
    return verdict;
  }

  get verdicts(): [AllowRule, boolean][] {
    return [...(this.root.#verdicts ?? [])];
  }

  holdsSecret(text: string): boolean {
    return this.recordMask.text(text) !== text;
  }

  stepStarted(step: Step, items: readonly number[]): StepTrace {
    return this.record.steps.start(step, items);
  }

  async beforeWrite(origin: StepContext): Promise<void> {
    const { parent, client } = this.call;
    // A trigger's arguments are its author's, as a `call` step's are, and an alert quotes a masked error.
    const byCaller = parent ? parent.run.operation.callsAsCaller : client.via !== 'trigger';
    if (!this.record.wrote && byCaller) this.#refuseLabels();
    await this.record.storeBeforeWrite(origin);
  }

  /** A caller that sends back what it was shown would overwrite the real value with its label. */
  #refuseLabels(): void {
    const label = this.#services.secrets.labelIn(JSON.stringify(this.call.args));
    if (!label) return;
    const cause = `The arguments hold ${label}, which stands for a hidden value and must not be written in its place.`;
    throw new PatchbayError('invalid_arguments', `${cause} Leave that field out.`);
  }

  /** The protocol wants each figure above the last, across a call and its children. */
  progress(progress: Progress): void {
    if (this.call.parent) {
      this.call.parent.run.progress(progress);
      return;
    }
    const next = progress.progress ?? Math.max(1, Math.floor(this.#progressSent) + 1);
    this.#progressSent = next > this.#progressSent ? next : this.#progressSent + 0.001;
    this.client?.progress?.(this.masked({ ...progress, progress: this.#progressSent }));
  }

  log(entry: LogEntry, context?: StepContext): void {
    if (context) context.trace.log(`${entry.level}: ${asText(entry.data)}`);
    this.client?.log?.(withNumbersAsText(this.masked({ ...entry, data: entry.data ?? null })).value);
  }

  resourceChanged(uri: string): Promise<void> {
    return this.#services.store.bus.publish(RESOURCE_TOPIC, { id: this.serverId, uri });
  }

  canAsk(request: ClientRequest): boolean {
    return !lacking(request, this.client?.capabilities);
  }

  async ask(request: ClientRequest, context: StepContext, options: AskOptions = {}): Promise<unknown> {
    return (await this.durable()).makeDurable(this.root).ask(request, context, options);
  }

  async becomeTask(): Promise<void> {
    await (await this.durable()).makeDurable(this.root).becomeTask();
  }

  async fetchResult(handle: string): Promise<unknown> {
    const { runId, result } = await (await this.durable()).fetch(handle, this.call);
    this.record.note({ resultOf: runId });
    // This record keeps no result, but it does keep an error's message.
    if (Object(result).isError && (await this.#services.store.runs.get(runId))?.personal) this.credentials.adopt([]);
    return result;
  }

  durable(): Promise<DurableRuns> {
    return this.#services.durable();
  }

  callTool(reference: string, args: unknown, context: StepContext): Promise<CalledTool> {
    return this.#services.callTool(reference, args, this, context);
  }

  note(facts: Record<string, unknown>): void {
    this.record.note(facts);
  }

  runScript(code: string): Promise<unknown> {
    return this.#services.runScript(code, this);
  }

  get embedder(): Embedder | undefined {
    return this.#services.embedder();
  }

  askModel(prompt: ModelPrompt, context: StepContext): Promise<{ text: string; data: unknown }> {
    return this.#services.askModel(prompt, context);
  }
}
