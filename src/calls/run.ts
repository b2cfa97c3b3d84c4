import { performance } from 'node:perf_hooks';
import { Allowance } from '../base/byte-budget.ts';
import type { Caller } from '../base/caller.ts';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import { withNumbersAsText } from '../base/exact-json.ts';
import type { Limits } from '../base/limits.ts';
import type { Mask } from '../base/mask.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { RESOURCE_TOPIC } from '../catalog/topics.ts';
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
import type { Write } from '../workflow/engine/writes.ts';
import type { Operation, OperationContext } from '../workflow/tools/operation.ts';
import { asText } from '../workflow/tools/tool-result.ts';
import type { Call, Outcome, Peer } from './call.ts';
import type { DurableRuns } from './durable/durable-runs.ts';
import type { HeldRun } from './durable/held-run.ts';
import type { Journal } from './durable/journal.ts';
import { jsonOf, toRow } from './run-row.ts';
import type { Runner } from './runner.ts';
import { type SensitiveFields, sensitiveFieldsOf } from './sensitive.ts';
import { StepRecorder } from './step-recorder.ts';

/** Storing a long record again before each of its many writes would take quadratic time. */
const STORED_BEFORE_EVERY_WRITE = { upToSteps: 50, thenEveryMs: 1000 };
const NO_INTERCEPTORS: readonly StepInterceptor[] = [];

export interface Attended {
  outcome: Promise<Outcome<unknown>>;
  /** Only the first call has an effect. From then on the caller's cancellation is for `follow` to heed. */
  detach(follow: (call: Call) => Promise<Outcome<unknown>>): void;
}

/** One call in progress: what its steps need from outside the engine, and the record that they build. */
export class Run implements OperationContext {
  readonly id: string;
  readonly server: LiveServer | undefined;
  readonly serverId: string;
  readonly tool: string;
  readonly operation: Operation<unknown>;
  readonly call: Call;
  /** The run that the client called, which may be this one. */
  readonly root: Run;
  readonly request: unknown;
  readonly caller: Caller;
  readonly cancellation: Cancellation;
  readonly depth: number;
  readonly limits: Limits;
  readonly allowance: Allowance;
  readonly cache: StepCache;
  readonly steps: StepRecorder;
  readonly startedAt: number;
  /** When this process began on it. */
  readonly began = performance.now();
  interceptors: readonly StepInterceptor[];
  upstreamHeaders: RunHost['upstreamHeaders'];
  /** Extra fields for the record, such as `resultShortened`. */
  facts: PlainObject | undefined;
  /** When its record was last stored as `running`; 0 if never. */
  storedAt = 0;
  /** Its stored record is missing, or is wrong about whether it waits. */
  stale = true;
  lastStored: Promise<void> | undefined;
  wrote = false;
  writes: Write[] | undefined;
  ended = false;
  peer: Peer | undefined;
  journal: Journal | undefined;
  /** Set on the root once it may wait or outlive its request. */
  held: HeldRun | undefined;
  /** Set for a run that talks back: its real end, and the way to give its caller something else meanwhile. */
  attended: Attended | undefined;
  sensitive: SensitiveFields | undefined;
  readonly #runner: Runner;
  /** On the root: the files of the servers that have had a part in the call. */
  readonly #files: string[] = [];
  #stored: Promise<void> | undefined;
  #progressSent = -1;
  #unapproved = false;
  #questions = 0;
  #waitingSince = 0;
  #waitedMs = 0;

  constructor(runner: Runner, server: LiveServer | string, operation: Operation<unknown>, call: Call) {
    const tool = operation.name;
    this.#runner = runner;
    this.startedAt = call.resumed?.startedAt ?? Date.now();
    this.id = call.resumed?.id ?? runner.store.runIds.next(this.startedAt);
    this.server = typeof server === 'string' ? undefined : server;
    this.serverId = typeof server === 'string' ? server : server.id;
    this.tool = tool;
    this.operation = operation;
    this.call = call;
    this.root = call.parent?.run.root ?? this;
    const file = this.server?.definition?.file.name;
    if (file && !this.root.#files.includes(file)) this.root.#files.push(file);
    this.peer = call.peer;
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
    this.allowance = (
      call.parent?.context.allowance ??
      call.allowance?.retain() ??
      Allowance.open(runner.limits, this.caller.id)
    ).part();
    this.cache = runner.cache;
    this.interceptors = call.interceptors ?? NO_INTERCEPTORS;
    this.sensitive = sensitiveFieldsOf(this.server, tool, call.parent?.run);
    this.steps = new StepRecorder(runner.limits, this);
    if (call.draft !== undefined || call.parent?.run.facts?.debug) this.facts = { debug: true };
    if (call.resumed) this.facts = { ...this.facts, resumed: call.resumed.count };
  }

  /** How often it has gone on from its checkpoints. */
  get resumed(): number {
    return this.call.resumed?.count ?? 0;
  }

  /** It, or a run that it called, waits for an answer. */
  get waiting(): boolean {
    return this.#questions > 0;
  }

  /** This run and those that called it. */
  get lineage(): Run[] {
    return [this, ...(this.call.parent?.run.lineage ?? [])];
  }

  get isDurable(): boolean {
    return !!this.root.held?.stored;
  }

  get unapproved(): boolean {
    return this.root.#unapproved;
  }

  set unapproved(unapproved: boolean) {
    this.root.#unapproved = unapproved;
  }

  /** The time that counts against `limits.call`. */
  busyMs(now: number): number {
    return this.facts?.task ? 0 : (this.waiting ? this.#waitingSince : now) - this.began - this.#waitedMs;
  }

  /** Returns the function to call when the wait is over. */
  startWaiting(): () => void {
    const { lineage } = this;
    for (const run of lineage) if (run.#questions++ === 0) run.#waitingSince = performance.now();
    return () => {
      for (const run of lineage) {
        if (--run.#questions > 0) continue;
        run.#waitedMs += performance.now() - run.#waitingSince;
        run.stale = true;
      }
    };
  }

  get callerKey(): string {
    return jsonOf(this.caller);
  }

  /** For whatever its caller is shown. */
  get mask(): Mask {
    return this.#runner.secrets.maskFor(this.root.#files);
  }

  masked<Value>(value: Value): Value {
    return this.mask.value(value);
  }

  holdsSecret(text: string): boolean {
    return this.#runner.secrets.mask(text) !== text;
  }

  stepStarted(step: Step, items: readonly number[]): StepTrace {
    return this.steps.start(step, items);
  }

  async beforeWrite(origin: StepContext): Promise<void> {
    if (!this.wrote && !this.call.parent) this.#refuseLabels();
    const { upToSteps, thenEveryMs } = STORED_BEFORE_EVERY_WRITE;
    const store = async (): Promise<void> => {
      const due = !this.#stored || this.steps.count <= upToSteps || Date.now() - this.storedAt > thenEveryMs;
      await Promise.all([
        this.call.parent?.context.beginWrite(),
        due ? this.storeAsRunning() : this.wrote || this.#stored,
      ]);
      await this.journal?.beforeWrite(origin);
    };
    await (this.root.held?.patiently(store) ?? store());
    this.wrote = true;
  }

  /** A caller that sends back what it was shown would overwrite the real value with its label. */
  #refuseLabels(): void {
    const label = this.#runner.secrets.labelIn(JSON.stringify(this.call.args));
    if (!label) return;
    const cause = `The arguments hold ${label}, which stands for a hidden value and must not be written in its place.`;
    throw new PatchbayError('invalid_arguments', `${cause} Leave that field out.`);
  }

  async storeAsRunning(): Promise<void> {
    if (this.ended || this.journal?.parked) return;
    this.storedAt = Date.now();
    this.stale = false;
    this.#stored = this.#runner.store.writer.save(
      toRow(this, this.#runner, this.waiting ? 'waiting' : 'running', 'null', undefined),
    );
    this.root.lastStored = this.#stored;
    return this.#stored;
  }

  /** A long record is left to the runner's timer, so that many questions in turn do not each store it whole. */
  async storeAsWaiting(): Promise<void> {
    this.stale = true;
    if (this.storedAt === 0 || this.steps.count <= STORED_BEFORE_EVERY_WRITE.upToSteps) await this.storeAsRunning();
  }

  /** The protocol wants each figure above the last, across a call and its children. */
  progress(progress: Progress): void {
    if (this.call.parent) {
      this.call.parent.run.progress(progress);
      return;
    }
    const next = progress.progress ?? Math.max(1, Math.floor(this.#progressSent) + 1);
    this.#progressSent = next > this.#progressSent ? next : this.#progressSent + 0.001;
    this.peer?.progress?.(this.masked({ ...progress, progress: this.#progressSent }));
  }

  log(entry: LogEntry, context?: StepContext): void {
    const { peer } = this.root;
    if (context) context.trace.log(`${entry.level}: ${asText(entry.data)}`);
    peer?.log?.(withNumbersAsText(this.masked({ ...entry, data: entry.data ?? null })).value);
  }

  resourceChanged(uri: string): Promise<void> {
    return this.#runner.store.bus.publish(RESOURCE_TOPIC, { id: this.serverId, uri });
  }

  /** Whether the caller itself can answer this. */
  canAsk(request: ClientRequest): boolean {
    return !lacking(request, this.root.peer?.capabilities);
  }

  async ask(request: ClientRequest, context: StepContext, options: AskOptions = {}): Promise<unknown> {
    return (await this.durable()).hold(this.root).ask(request, context, options);
  }

  /** From now on the call has no time limit, and a client that can follow a task is given one. */
  async becomeTask(): Promise<void> {
    await (await this.durable()).hold(this.root).becomeTask();
  }

  get client(): Peer | undefined {
    return this.root.peer;
  }

  async fetchResult(handle: string): Promise<unknown> {
    const { runId, result } = await (await this.durable()).fetch(handle, this.call);
    this.facts = { ...this.facts, resultOf: runId };
    return result;
  }

  durable(): Promise<DurableRuns> {
    return this.#runner.outside.durable();
  }

  callTool(reference: string, args: unknown, context: StepContext): Promise<CalledTool> {
    return this.#runner.outside.callTool(reference, args, this, context);
  }

  askModel(prompt: ModelPrompt, context: StepContext): Promise<{ text: string; data: unknown }> {
    return this.#runner.outside.askModel(prompt, context);
  }
}
