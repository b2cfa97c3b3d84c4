import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { StepJournal } from '../../workflow/engine/run-host.ts';
import type { Frame, StepContext } from '../../workflow/engine/step-context.ts';
import type { Step } from '../../workflow/engine/step-kind.ts';
import type { Tool } from '../../workflow/tools/operation.ts';
import type { Run } from '../run.ts';
import type { Checkpoint, Checkpoints } from './checkpoints.ts';
import type { HiddenValues } from './hidden-values.ts';
import type { StoredOutcome } from './run-states.ts';

/** Storing a long record after each of its steps would take quadratic time. */
const RECORD_EVERY_MS = 1000;

interface Execution {
  /** The checkpoint's name: a path through the enclosing steps, across calls too. */
  name: string;
  checkpoint: Checkpoint;
  unfinishedChild: Checkpoint['child'];
}

export function errorFrom({
  code,
  message,
  step,
  details,
  status,
}: NonNullable<StoredOutcome['error']>): PatchbayError {
  return Object.assign(new PatchbayError(code, message, { details, status }), { step });
}

/**
 * Checkpoints the steps of a run and of the runs that it calls. A resumed run starts again from its first step, but does
 * nothing twice: a finished step returns its saved output, and each condition takes its saved branch.
 */
export class Journal implements StepJournal {
  /** The runs in progress that it tracks. */
  readonly runs = new Set<Run>();
  /** The runs were stopped in order to be resumed, so their records must stay unfinished. */
  suspended = false;
  /** No further step may begin, since the runs are about to be suspended. */
  suspending = false;
  /** The steps that are doing something, as opposed to waiting for an answer or for the steps inside them. */
  busy = 0;
  /** Of those, the ones that have begun a write, or are about to. */
  readonly writing = new Set<StepContext>();
  readonly #checkpoints: Checkpoints;
  readonly #hidden: HiddenValues;
  readonly #executions = new WeakMap<StepContext, Execution>();
  readonly #unsettled = new Set<Execution>();

  constructor(checkpoints: Checkpoints, hidden: HiddenValues) {
    this.#checkpoints = checkpoints;
    this.#hidden = hidden;
  }

  decide(step: Step, frame: Frame, evaluate: () => boolean): boolean {
    if (frame.parent && (frame.parent.insideUnit || frame.parent.step.action.unit)) return evaluate();
    const name = `${this.#nameOf(step, frame)}?`;
    const earlier = this.#checkpoints.recall(name);
    if (earlier) return earlier.input as boolean;
    const input = evaluate();
    this.#checkpoints.keep(name, { input });
    return input;
  }

  async run(context: StepContext, work: (input: unknown) => unknown): Promise<unknown> {
    const { step, scope } = context;
    if (context.insideUnit) return work(step.action.input(scope));
    const run = context.host as Run;
    const name = this.#nameOf(step, context);
    const earlier = this.#checkpoints.recall(name);
    if (earlier?.end) return replay(earlier.end, context);
    const delegates = !!step.action.delegates || !!step.action.gate || (!!step.nests && !step.action.unit);
    if (this.suspending && !delegates) await context.cancellation.race(new Promise(() => {}));

    const execution: Execution = {
      name,
      checkpoint: earlier ?? { startedAt: Date.now() },
      unfinishedChild: earlier?.child,
    };
    this.#executions.set(context, execution);
    context.firstBeganAt = earlier?.startedAt;
    if (earlier?.startedAt) run.record.steps.backdate(context.trace, earlier.startedAt);
    const before = step.nests ? { ...scope.steps } : undefined;
    const ended = (outcome: { output: unknown } | Pick<StoredOutcome, 'error'>): void => {
      const changed = before && Object.entries(scope.steps).filter(([id, output]) => output !== before[id]);
      const inner = changed && Object.fromEntries(changed);
      const record = run.record.steps.keep(context.trace);
      this.#hidden.keep(run, [outcome, inner, record]);
      this.#settle(execution, { ...outcome, wrote: context.wrote, inner, record }, delegates);
      if (run.isDurable && Date.now() - run.record.storedAt > RECORD_EVERY_MS)
        run.record.storeAsRunning().catch(() => {});
    };
    if (!delegates) this.busy++;
    if (step.action.unit || step.action.effect === 'write') this.writing.add(context);
    try {
      const pinned = delegates || step.action.keepsInput;
      const input = pinned && earlier ? earlier.input : step.action.input(scope);
      if (pinned && !earlier) this.#change(execution, { input });
      const output = await work(input);
      // A service that answers with an error has refused its write.
      if (!delegates && !(step.kind === 'service' && Object(output).isError)) this.#noteWrites(execution, context);
      // A block's output is rebuilt from its steps' checkpoints, so no value is stored twice.
      if ((!step.nests || step.action.unit) && !step.action.unkept) ended({ output });
      // Until this is committed, a crash leaves the write's outcome unknown. The next flush retries a failure.
      if (context.wrote && !delegates) await this.#checkpoints.flush().catch(() => {});
      return output;
    } catch (thrown) {
      if (!delegates) this.#noteWrites(execution, context);
      // Other failures need no checkpoint: they end the run, are retried, or are saved by the block that handles them.
      if (step.continueOnError && !run.unapproved && !run.root.cancellation.reason) {
        const error = toPatchbayError(thrown);
        ended({ error: { ...error.toJSON(), status: error.status } });
      }
      throw thrown;
    } finally {
      if (!delegates) this.busy--;
      this.writing.delete(context);
    }
  }

  /** Resolves once a crash can no longer hide that this write may have happened. */
  async beforeWrite(origin: StepContext): Promise<void> {
    let context = origin;
    while (context.insideUnit && context.parent) context = context.parent;
    const execution = this.#executions.get(context);
    // A called tool that is tracked marks its own writes.
    if (!execution || execution.checkpoint.child) return;
    this.writing.add(context);
    if (origin.step.action.effect !== 'idempotent') {
      this.#unsettled.add(execution);
      this.#change(execution, { writing: context.step.id });
    }
    await this.#checkpoints.flush();
  }

  /** The run that this step had called in an earlier process. It is given once: a retry is a new call. */
  childOf(context: StepContext): Checkpoint['child'] {
    const execution = this.#executions.get(context);
    const child = execution?.unfinishedChild;
    if (execution) execution.unfinishedChild = undefined;
    return child;
  }

  /** Tracks a run from its first step. One that is called from code or inside a transaction is part of that step. */
  track(run: Run): void {
    const context = run.call.parent?.context;
    const execution = context?.step.action.delegates ? this.#executions.get(context) : undefined;
    if (context && !execution) return;
    const { id, startedAt, serverId: server, tool } = run;
    const { adjustments } = run.operation as Partial<Tool>;
    const version = run.server?.version ?? null;
    if (execution) this.#change(execution, { child: { id, startedAt, server, version, tool, adjustments } });
    run.waits.journal = this;
    this.runs.add(run);
  }

  /** The key under which this step asked before, or else a new one, which is kept. */
  questionOf(context: StepContext, newKey: () => string): string {
    const execution = context.step.action.gate ? this.#executions.get(context) : undefined;
    const question = execution?.checkpoint.question ?? newKey();
    if (execution) this.#change(execution, { question });
    return question;
  }

  #change(execution: Execution, changes: Checkpoint): void {
    execution.checkpoint = { ...execution.checkpoint, ...changes };
    this.#checkpoints.keep(execution.name, execution.checkpoint);
  }

  #noteWrites(execution: Execution, { writes, host }: StepContext): void {
    const { call, serverId, tool } = host as Run;
    const place = call.parent && { tool: `${serverId}/${tool}` };
    if (writes) this.#change(execution, { writes: writes.map((write) => ({ ...place, ...write })) });
  }

  #settle(execution: Execution, end: Checkpoint['end'], withInner: boolean): void {
    this.#unsettled.delete(execution);
    for (const other of withInner ? this.#unsettled : []) {
      if (!other.name.startsWith(`${execution.name}/`)) continue;
      this.#unsettled.delete(other);
      this.#checkpoints.keep(other.name, { writes: other.checkpoint.writes });
    }
    this.#checkpoints.keep(execution.name, { end, writes: execution.checkpoint.writes ?? [] });
  }

  #nameOf(step: Step, { parent, items, host }: Frame): string {
    const outer = parent ?? (host as Run).call.parent?.context;
    const place = encodeURIComponent(step.path.slice(parent?.step.path.length));
    return `${outer ? this.#executions.get(outer)?.name : ''}/${place}@${items.at(-1) ?? ''}`;
  }
}

function replay(
  { output, error, wrote, inner, record }: NonNullable<Checkpoint['end']>,
  context: StepContext,
): unknown {
  (context.host as Run).record.steps.restore(context.trace, record);
  Object.assign(context.scope.steps, inner);
  // This is what stops a block or a call from being retried after a write.
  for (let outer: StepContext | undefined = context; outer && wrote; ) {
    const run = outer.host as Run;
    outer.wrote = true;
    run.record.markWrote();
    outer = outer.parent ?? run.call.parent?.context;
  }
  if (error) throw errorFrom(error);
  return output;
}
