import type { z } from 'zod';
import type { Limits } from '../../base/limits.ts';
import type { Path } from '../../base/source-place.ts';
import type { Connection, ConnectionTypes } from '../connections/connection.ts';
import type { Evaluate, Scope, TemplateSite } from '../expression/types.ts';
import type { StepContext } from './step-context.ts';
import type { Write } from './writes.ts';

/**
 * What a step does to the world outside. `none` and `read` change nothing; `idempotent` changes something but is safe
 * to repeat; `write` is not.
 */
export type Effect = 'none' | 'read' | 'idempotent' | 'write';

/** One step of one file, ready to run. */
export interface Action<Input = unknown, Output = unknown> {
  /** The step's own effect. A block's is `none`: the steps inside have theirs. */
  effect: Effect;
  /** Evaluates the step's expressions. The result is recorded, keys the cache, and is the same for every attempt. */
  input(scope: Scope): Input;
  /** One attempt. It stops promptly when `context.cancellation` fires, and fails with a PatchbayError. */
  run(input: Input, context: StepContext): Output | Promise<Output>;
  /** The part of the output that is the value of a list ending in this step. The whole output by default. */
  value?(output: Output): unknown;
  /** Names its write in the error of a call that fails afterwards. */
  describeWrite?(input: Input): Pick<Write, 'what' | 'database'>;
  /** The database whose writes inside this block are undone if it fails. */
  rollsBack?: string;
  /** The step has no output, so the list keeps the value of the step before. */
  silent?: boolean;
  /** A block that is retried and checkpointed as a whole, so the steps inside are not. */
  unit?: boolean;
  /** The steps of a unit, which a replay runs without opening what the unit holds. */
  block?: Block;
  /** It asks for a yes: if it fails for any reason, the run ends. Its step's `timeout` is the wait for the answer. */
  gate?: boolean;
  /** Its output is not JSON, so it cannot be checkpointed. */
  unkept?: boolean;
}

export interface RetryPolicy {
  times: number;
  /** The pause before the nth retry is n times this. */
  delayMs: number;
}

export interface Step {
  /** The author's id, or a label made of the kind and the position. */
  id: string;
  named: boolean;
  kind: string;
  /** Its place under the tool, such as `steps.2.each.steps.0`. */
  path: string;
  action: Action;
  /** It has steps inside it. */
  nests: boolean;
  condition: Evaluate<boolean> | undefined;
  timeoutMs: number | undefined;
  retry: RetryPolicy | undefined;
  cache: { forMs: number; shared: boolean } | undefined;
  continueOnError: boolean;
}

export type Block = readonly Step[];

/** What a step kind may ask while its file loads. Paths start at the step's kind key. */
export interface StepBuilder {
  readonly limits: Limits;
  /** The kinds of the blocks around this step, outermost first. */
  readonly inside: readonly string[];
  /** For the functions of `expression/`: `compileValue(settings.json, build.site('json'))`. */
  site(...path: Path): TemplateSite;
  problem(path: Path, message: string, remedy: string): void;
  /** Nested steps. `variables` are new names for them, and make their ids private to each pass. */
  block(steps: unknown[], path: Path, variables?: string[]): Block;
  /** Reports an unknown name or the wrong type. A file with a load error never runs, so the result is then unused. */
  connection<Type extends keyof ConnectionTypes>(name: string, type: Type, path: Path): Connection<Type>;
  /** Notes that the step calls `<server>/<tool>`, for the catalogue to check. */
  callsTool(reference: string, path: Path): void;
}

/** A step kind. Its schema is the one source for validation, the editor's form and the reference page. */
export interface StepKind<Settings = unknown> {
  name: string;
  summary: string;
  /** Describes the output, for the reference page. */
  output: string;
  /** A whole step, as YAML, for the reference page. */
  example: string;
  settings: z.ZodType<Settings>;
  compile(settings: Settings, build: StepBuilder): Action;
}

export function defineStep<Settings, Input, Output>(
  kind: Omit<StepKind<Settings>, 'compile'> & {
    compile(settings: Settings, build: StepBuilder): Action<Input, Output>;
  },
): StepKind {
  return kind as StepKind;
}
