import type { z } from 'zod';
import type { Cancellation } from '../../base/cancellation.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Limits } from '../../base/limits.ts';
import type { Path } from '../../base/source-place.ts';
import type { Write } from '../../base/writes.ts';
import type { Connection, EditorLimits } from '../connections/connection.ts';
import type { AllowRule } from '../definition/rule-schema.ts';
import type { Display } from '../display.ts';
import type { Evaluate, Scope, TemplateSite } from '../expression/types.ts';
import type { WrittenRules } from '../written.ts';
import type { StepContext } from './step-context.ts';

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
  /** The part of the output that is the value of a list ending in this step. The whole output by default. It may be a `JsonText`. */
  value?(output: Output): unknown;
  /** For `check --live`: throws what the other side finds wrong with the step, without running it. */
  checkLive?(cancellation: Cancellation): Promise<void>;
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
  /** Who must give that yes, in place of the caller. */
  approvers?: AllowRule;
  /** Its output is not JSON, so it cannot be checkpointed. */
  unkept?: boolean;
  /** Its work is another tool's run, which has checkpoints, writes and questions of its own. */
  delegates?: boolean;
  /** A resumed run gives it the input that it had at first, instead of evaluating it again. */
  keepsInput?: boolean;
  /** The steps inside it may run at the same time. */
  concurrent?: boolean;
  /** Its output is worked out from its input, so it is sensitive if any of that is. */
  derives?: boolean;
  /** The code that does so. A key that it spells out is not made from the data. */
  source?: string;
  /** The output as the record keeps it, such as without cookies. */
  recorded?(output: Output): unknown;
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
  /** What a file says of it. Work that is not a workflow has none. */
  source?: StepSource;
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

export interface StepSource {
  kind: StepKind;
  /** The place of the kind's key in the file. */
  path: Path;
  /** What stands under the kind's key, checked but not evaluated. */
  settings: unknown;
  connections: readonly Connection[];
  /** The tools that it calls, as `<server>/<tool>`. */
  tools: readonly string[];
}

export type Block = readonly Step[];

/** What a step kind may ask while its file loads. Paths start at the step's kind key. */
export interface StepBuilder {
  readonly limits: Limits;
  /** For the functions of `expression/`: `compileValue(settings.json, build.site('json'))`. */
  site(...path: Path): TemplateSite;
  problem(path: Path, message: string, remedy: string): void;
  /** Nested steps, which see the variable that the kind's `blocks` names. */
  block(steps: unknown[], path: Path): Block;
  /** Reports an unknown name or the wrong type. A file with a load error never runs, so the result is then unused. */
  connection<Type extends string>(name: string, type: Type, path: Path): Connection<Type>;
  /** Notes that the step calls `<server>/<tool>`, for the catalogue to check. */
  callsTool(reference: string, path: Path): void;
}

/**
 * How far a step reaches. `local` stays inside the run, so a replayed test runs it. `closed` reaches something known,
 * such as a database or the caller's person, and `open` anything else; a replayed test answers both from its file.
 */
export type Reach = 'local' | 'closed' | 'open';

/** How a kind holds nested steps. Its schema says where, with `stepList`. */
export interface BlockRules {
  /** The setting that names a variable for the steps inside. They then run in passes, and their ids stay inside. */
  variable?: string;
  /** Only one of its lists runs, so they may share ids. */
  exclusive?: boolean;
  /** The steps inside succeed or fail together, so none of them may wait or be cached. */
  atomic?: boolean;
}

export interface Advice {
  /** From the step's kind key. */
  path?: Path;
  message: string;
  remedy: string;
}

/** How a replayed test treats a step. */
export interface ReplayRules<Settings = unknown> {
  /** The keys of the output, with the values that a reply may leave out. Without it, a reply may be anything. */
  defaults?: PlainObject;
  /** Why the real step could not have given this reply, as the end of a sentence that starts with the step. */
  check?(reply: PlainObject, settings: Settings): Advice | undefined;
  /** A local step that a test passes over, such as a pause. */
  skip?: boolean;
}

/**
 * All that Patchbay knows of a kind of step. Its schema is the one source for validation, the editor's form and the
 * reference page. Whatever it leaves unsaid is taken at its most dangerous.
 */
export interface StepKind<Settings = unknown> extends WrittenRules {
  name: string;
  summary: string;
  /** Describes the output, for the reference page. */
  output: string;
  /** A whole step, as YAML, for the reference page. */
  example: string;
  settings: z.ZodType<Settings>;
  display?: Display;
  /** By default `open`. */
  reach?: Reach;
  /** It may send the client progress, logs or questions before the result. */
  usesClient?: boolean;
  /** It waits for a person, a clock or branches of its own, so it cannot be inside an atomic block. */
  waits?: boolean;
  blocks?: BlockRules;
  /**
   * Whether only an admin may write such a step: by default, unless it is `local`. A function gives the reason for one
   * step, as the end of a sentence that starts with "it". The step's connections and tools are checked in any case.
   */
  needsAdmin?: boolean | AdminCheck<Settings>;
  replay?: ReplayRules<Settings>;
  /** What `patchbay check` warns of in a step that loads. */
  warnings?(settings: Settings): Advice[];
  compile(settings: Settings, build: StepBuilder): Action;
}

export type AdminCheck<Settings> = (settings: Settings, editors: EditorLimits) => string | undefined;

export function defineStep<Settings, Input, Output>(
  kind: Omit<StepKind<Settings>, 'compile'> & {
    compile(settings: Settings, build: StepBuilder): Action<Input, Output>;
  },
): StepKind {
  return kind as StepKind;
}
