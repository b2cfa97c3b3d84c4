import { parsed } from '../../base/json-text.ts';
import type { Path } from '../../base/source-place.ts';
import { runSteps } from '../engine/run-steps.ts';
import type { Frame } from '../engine/step-context.ts';
import type { Step } from '../engine/step-kind.ts';
import { compileValue, loadSandbox } from '../expression/template.ts';
import { RUN, type Scope } from '../expression/types.ts';
import { type LoadingFile, type Read, WorkflowCompiler } from './workflow-compiler.ts';

/** The steps behind a tool, a resource or a prompt, with the expression that makes their result. */
export interface Workflow {
  /** Every step, nested ones included. */
  steps: readonly Step[];
  calls: readonly { reference: string; path: Path }[];
  reads: readonly Read[];
  /** Gives the value itself, and not a promise of it, when there is nothing to wait for. */
  run(args: unknown, run: WorkflowRun): unknown;
}

export type WorkflowRun = Frame['host'] & { cancellation: Frame['cancellation']; request: unknown; caller: unknown };

const NO_ITEMS: readonly number[] = [];

/**
 * `resultKey` names the setting that gives the result; without it the result is the steps' value. With `keepsText`, the
 * result may be a `JsonText`, or hold some.
 */
export function compileWorkflow(
  settings: { steps?: unknown[]; [key: string]: unknown },
  resultKey: string,
  path: Path,
  loading: LoadingFile,
  keepsText = false,
): Workflow {
  const compiler = new WorkflowCompiler(loading, path);
  const block = compiler.topLevel(settings.steps ?? []);
  const raw = settings[resultKey];
  const result =
    raw === undefined ? undefined : compileValue(raw, { ...compiler.siteAfterSteps(resultKey), keepsText });
  // A step in a branch that was not taken counts as skipped.
  const skipped = Object.fromEntries(compiler.steps.filter((step) => step.named).map((step) => [step.id, null]));
  let sandboxPending = compiler.needsSandbox;
  function run(args: unknown, host: WorkflowRun): unknown {
    if (sandboxPending) {
      return loadSandbox(loading.limits).then(() => {
        sandboxPending = false;
        return run(args, host);
      });
    }
    host.sensitive?.learn(args);
    const scope = { args, steps: { ...skipped } as Scope, request: host.request, caller: host.caller, [RUN]: host };
    if (block.length === 0) return result ? result(scope) : null;
    const { cancellation } = host;
    const value = runSteps(block, { host, scope, cancellation, items: NO_ITEMS, held: undefined, parent: undefined });
    if (result) return value.then(() => result(scope));
    return keepsText ? value : value.then(parsed);
  }
  return { steps: compiler.steps, calls: compiler.calls, reads: compiler.reads, run };
}
