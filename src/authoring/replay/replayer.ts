import { type ErrorCode, PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Path } from '../../base/source-place.ts';
import type { ToolDefinition } from '../../workflow/definition/load-tool.ts';
import type { StepInterceptor } from '../../workflow/engine/run-host.ts';
import type { StepContext } from '../../workflow/engine/step-context.ts';
import { asJson, difference, fits } from './compare.ts';
import { type Reply, toYaml } from './test-file.ts';

/** A tool's `confirm` is a question too, but no step of the file. */
const CONFIRMED = { accepted: true, data: null };

/** How long a step with no reply waits to be stopped by a failure beside it. */
const STOPPED_WITHIN_MS = 2000;

export interface Mismatch {
  path: Path;
  message: string;
  /** A diff or a remedy. */
  detail: string;
}

const keyOf = (step: string, items: readonly number[] = []): string => `${step} ${items.join()}`;

/** Stands in for the outside during one call. */
export class Replayer {
  /** The first step that did not do what the test says. The call is stopped there. */
  mismatch: Mismatch | undefined;
  readonly #replies: Reply[];
  readonly #unused: Set<Reply>;
  readonly #byStep = new Map<string, Reply[]>();
  readonly #tool: ToolDefinition;
  /** A failure stops the steps running beside it, and which of them had replies by then is chance. */
  readonly #mayBeCutShort: boolean;

  constructor(replies: Reply[], tool: ToolDefinition, expectsError: boolean) {
    this.#replies = replies;
    this.#unused = new Set(replies);
    this.#tool = tool;
    for (const reply of replies) {
      const key = keyOf(reply.step, reply.items);
      const same = this.#byStep.get(key);
      if (same) same.push(reply);
      else this.#byStep.set(key, [reply]);
    }
    this.#mayBeCutShort = tool.workflow.steps.some(({ action, path, continueOnError }, _at, all) => {
      const caught = continueOnError || all.some((outer) => outer.continueOnError && path.startsWith(`${outer.path}.`));
      return action.concurrent && (expectsError || caught);
    });
  }

  /** It never calls `next`, so no cache, retry or checkpoint comes into a test. */
  readonly intercept: StepInterceptor = async (input, context) => {
    const { step, items } = context;
    if (this.mismatch) throw this.#stop(this.mismatch);
    const own = this.#byStep.get(keyOf(step.id, items))?.find((reply) => this.#unused.has(reply));
    // Only local steps run in a test, so a kind that says nothing is offline from the start.
    if (step.source?.kind.reach === 'local' && !own) {
      if (step.source.kind.replay?.skip) return undefined;
      return step.action.block ? context.runBlock(step.action.block) : step.action.run(input, context);
    }
    const request = asJson(input);
    const reply = own && (own.request === undefined || fits(own.request, request)) ? own : this.#find(step.id, request);
    if (reply) return this.#answer(reply, context);
    if (!own && this.#mayBeCutShort) await context.cancellation.sleep(STOPPED_WITHIN_MS);
    const meant = own ?? [...this.#unused].find((other) => other.step === step.id);
    throw this.#stop(
      meant
        ? {
            path: this.#pathOf(meant, 'request'),
            message: `Step "${step.id}" sends a different request.`,
            detail: difference(meant.request, request),
          }
        : {
            path: ['replies'],
            message: `Step "${step.id}" has no reply. Add one under "replies", or save the test again.`,
            detail: toYaml([{ step: step.id, request }]).trimEnd(),
          },
    );
  };

  /** For a call that has ended: a request that it should have sent, and did not. */
  unsent(): Mismatch | undefined {
    const [reply] = this.#unused;
    if (!reply || this.#mayBeCutShort) return undefined;
    const ids = this.#tool.workflow.steps.map(({ id }) => id);
    const hint = ids.includes(reply.step) ? '' : `The tool has no such step. ${suggestName(reply.step, ids)} `;
    return {
      path: this.#pathOf(reply),
      message: `Step "${reply.step}" did not send this request.`,
      detail: `${hint}If that is right, remove it from "replies".`,
    };
  }

  /** A request identifies its reply even after the step is renamed or moved. */
  #find(step: string, request: unknown): Reply | undefined {
    for (const reply of this.#unused) {
      if (reply.request === undefined ? reply.step === step && !reply.items : fits(reply.request, request))
        return reply;
    }
    return undefined;
  }

  #answer(entry: Reply, { step }: StepContext): unknown {
    this.#unused.delete(entry);
    const { error, reply } = entry;
    if (error !== undefined) {
      const data = typeof error === 'string' ? { code: 'upstream_error', message: error } : error;
      const thrown = new PatchbayError(data.code as ErrorCode, data.message, { details: data.details });
      thrown.step = data.step;
      throw thrown;
    }
    const rules = step.source?.kind.replay;
    const empty = step.source ? rules?.defaults : step.action.gate && CONFIRMED;
    if (!empty) return reply;
    const keys = Object.keys(empty);
    const refuse = (message: string, detail: string) =>
      this.#stop({ path: this.#pathOf(entry, 'reply'), message, detail });
    if (!isPlainObject(reply) || Object.keys(reply).some((key) => !keys.includes(key)))
      throw refuse(`This is not the output of a "${step.kind}" step.`, `Write a map with any of: ${keys.join(', ')}.`);
    const fault = rules?.check?.(reply, step.source?.settings);
    if (fault) throw refuse(`Step "${step.id}" ${fault.message}`, fault.remedy);
    return { ...empty, ...reply };
  }

  #pathOf(reply: Reply, ...rest: Path): Path {
    return ['replies', this.#replies.indexOf(reply), ...rest];
  }

  #stop(mismatch: Mismatch): PatchbayError {
    this.mismatch ??= mismatch;
    return new PatchbayError('failed', mismatch.message);
  }
}
