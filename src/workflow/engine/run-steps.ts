import type { Allowance } from '../../base/byte-budget.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { lazilyParsed, parsed, unparsed } from '../../base/json-text.ts';
import { formatDuration } from '../../base/quantities.ts';
import { mayHaveWritten, type Write, withWrites } from '../../base/writes.ts';
import { isRepeatable, withRetries } from './retry.ts';
import type { RunHost, StepTrace } from './run-host.ts';
import type { Frame, FrameChanges, RunScope, StepContext } from './step-context.ts';
import type { Block, Step } from './step-kind.ts';

/** Runs steps in order. The value comes from the last one that ran and has output, and may be a `JsonText`. */
export async function runSteps(block: Block, frame: Frame): Promise<unknown> {
  let value: unknown = null;
  for (const step of block) {
    frame.cancellation.throwIfCancelled();
    const trace = frame.host.stepStarted(step, frame.items);
    let output: unknown = null;
    let running: RunningStep | undefined;
    try {
      if (step.condition && !applies(step, step.condition, frame)) {
        trace.end('skipped', null);
      } else {
        running = new RunningStep(step, trace, frame);
        output = lazilyParsed(await running.run(), frame.allowance ?? frame.host.allowance) ?? null;
        running.allowance.end(output);
        trace.end('ok', output);
        if (!step.action.silent) value = step.action.value ? step.action.value(unparsed(output)) : output;
        if (step.named) output = parsed(output);
      }
    } catch (thrown) {
      running?.allowance.end();
      const error = toPatchbayError(thrown);
      if (error !== frame.cancellation.reason) error.step ??= step.id;
      trace.end(error.code === 'cancelled' ? 'cancelled' : 'error', null, error);
      if (step.action.gate) frame.host.unapproved = true;
      if (!step.continueOnError || frame.cancellation.reason || frame.host.unapproved) throw error;
      output = { error: error.toJSON() };
      value = output;
    } finally {
      const outer = frame.parent ?? frame.host;
      if (running?.writes) outer.writes = withWrites(outer.writes, running.writes);
    }
    if (step.named) frame.scope.steps[step.id] = output;
  }
  return value;
}

function applies(step: Step, condition: NonNullable<Step['condition']>, frame: Frame): boolean {
  const { journal } = frame.host;
  return journal ? journal.decide(step, frame, () => condition(frame.scope)) : condition(frame.scope);
}

class RunningStep implements StepContext {
  readonly step: Step;
  readonly trace: StepTrace;
  readonly host: RunHost;
  readonly allowance: Allowance;
  readonly scope: RunScope;
  readonly items: readonly number[];
  readonly held: Frame['held'];
  readonly parent: StepContext | undefined;
  readonly insideUnit: boolean;
  cancellation: Cancellation;
  wrote = false;
  writes: Write[] | undefined;
  firstBeganAt: number | undefined;

  constructor(step: Step, trace: StepTrace, frame: Frame) {
    this.step = step;
    this.trace = trace;
    this.host = frame.host;
    this.allowance = (frame.allowance ?? frame.host.allowance).part();
    this.scope = frame.scope;
    this.items = frame.items;
    this.held = frame.held;
    this.parent = frame.parent;
    this.cancellation = frame.cancellation;
    this.insideUnit = !!frame.parent && (frame.parent.insideUnit || !!frame.parent.step.action.unit);
  }

  run(): unknown {
    const { journal } = this.host;
    if (journal) return journal.run(this, (input) => this.#asData(this.#start(input)));
    return this.#start(this.step.action.input(this.scope));
  }

  /** What wraps a step sees its output as plain data. */
  async #asData(output: unknown): Promise<unknown> {
    return parsed(lazilyParsed(await output, this.allowance));
  }

  async runBlock(block: Block, changes?: FrameChanges): Promise<unknown> {
    const { host, scope, cancellation, items, held } = this;
    const allowance = this.allowance.part();
    const given = await runSteps(block, {
      host,
      scope,
      cancellation,
      items,
      held,
      allowance,
      parent: this,
      ...changes,
    });
    const value = parsed(given);
    allowance.end(value);
    return value;
  }

  beginWrite(origin: StepContext = this): Promise<void> {
    this.wrote = true;
    return this.parent ? this.parent.beginWrite(origin) : this.host.beforeWrite(origin);
  }

  #start(input: unknown): unknown {
    this.trace.input(input);
    const { timeoutMs, action } = this.step;
    return timeoutMs === undefined || action.gate ? this.#intercepted(input, 0) : this.#within(timeoutMs, input);
  }

  /** The timeout covers every attempt and the pauses between them, so it is the longest that the step can take. */
  async #within(timeoutMs: number, input: unknown): Promise<unknown> {
    const own = new Cancellation();
    const unlink = this.cancellation.onCancel((reason) => own.cancel(reason));
    this.cancellation = own;
    const timer = setTimeout(() => {
      const warning = this.wrote ? ' It had begun a write, whose outcome is unknown.' : '';
      const message = `The step took longer than its timeout of ${formatDuration(timeoutMs)}.${warning}`;
      const error = new PatchbayError('timeout', `${message} Raise "timeout" on the step to allow more.`);
      error.step = this.step.id;
      own.cancel(error);
    }, timeoutMs);
    try {
      return await this.#intercepted(input, 0);
    } catch (error) {
      throw own.reason ?? error;
    } finally {
      clearTimeout(timer);
      unlink();
    }
  }

  #intercepted(input: unknown, index: number): unknown {
    const interceptor = this.host.interceptors[index];
    if (interceptor) return interceptor(input, this, async () => this.#asData(this.#intercepted(input, index + 1)));
    if (!this.step.cache) return this.#attempts(input);
    return this.host.cache.through(input, this, async () => this.#asData(this.#attempts(input)));
  }

  #attempts(input: unknown): unknown {
    const { action, retry } = this.step;
    const changes = action.effect === 'write' || action.effect === 'idempotent';
    const attempt = (): unknown =>
      changes ? this.#write(input) : action.rollsBack ? this.#undoing(input) : action.run(input, this);
    if (!retry || this.insideUnit) return attempt();
    return withRetries(attempt, {
      policy: retry,
      cancellation: this.cancellation,
      // In a block, even an `unsent` failure may come after an earlier step's write.
      mayRepeat: (error) =>
        !this.host.unapproved && (changes || !this.wrote) && isRepeatable(error, action.effect !== 'write'),
      onRetry: (error, pauseMs) => this.trace.retrying(error, pauseMs),
    });
  }

  async #write(input: unknown): Promise<unknown> {
    await this.beginWrite();
    this.cancellation.throwIfCancelled();
    const { id, action } = this.step;
    const note = (made: number, unknown: number): void => {
      this.writes = withWrites(this.writes, [{ step: id, ...action.describeWrite?.(input), made, unknown }]);
    };
    try {
      const output = await action.run(input, this);
      note(1, 0);
      return output;
    } catch (error) {
      if (mayHaveWritten(toPatchbayError(error))) note(0, 1);
      throw error;
    }
  }

  async #undoing(input: unknown): Promise<unknown> {
    const { action } = this.step;
    try {
      return await action.run(input, this);
    } catch (thrown) {
      const { code, step } = toPatchbayError(thrown);
      const commitLost = code === 'outcome_unknown' && step === undefined;
      this.writes = this.writes?.flatMap((write) => {
        if (write.database !== action.rollsBack) return write;
        return commitLost ? { ...write, made: 0, unknown: write.made } : [];
      });
      throw thrown;
    }
  }
}
