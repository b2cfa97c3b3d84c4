import { DEFAULT_RETRY } from '../engine/retry.ts';
import { runSteps } from '../engine/run-steps.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { Action, Effect, Step } from '../engine/step-kind.ts';
import type { OperationContext } from './operation.ts';

/**
 * For work that is not a workflow, such as a hosted tool or a handler in code. Run as one step, it gets what any step
 * gets: its place in the record, a stored record before a write, and retries that never repeat one.
 */
export function singleStep<Input, Output>(
  kind: string,
  effect: Effect,
  work: (input: Input, context: StepContext, run: OperationContext) => Output | Promise<Output>,
  overrides: Partial<Pick<Step, 'id' | 'path' | 'retry' | 'timeoutMs' | 'path'>> = {},
  traits: Pick<Action, 'gate' | 'approvers' | 'unkept'> = {},
): (input: Input, run: OperationContext) => Promise<Output> {
  const step: Step = {
    id: kind,
    named: false,
    kind,
    path: kind,
    action: {
      effect,
      ...traits,
      input: (scope) => scope.input,
      run: (input, context) => work(input as Input, context, context.host as OperationContext),
    },
    nests: false,
    condition: undefined,
    timeoutMs: undefined,
    retry: DEFAULT_RETRY,
    cache: undefined,
    continueOnError: false,
    ...overrides,
  };
  const block = [step];
  return (input, run) => {
    const frame = {
      host: run,
      scope: { steps: {}, input },
      cancellation: run.cancellation,
      items: [],
      held: undefined,
      parent: undefined,
    };
    return runSteps(block, frame) as Promise<Output>;
  };
}
