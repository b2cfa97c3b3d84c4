import type { PlainObject } from '../base/exact-json.ts';
import type { Workflow } from '../workflow/definition/workflow.ts';
import type { Step } from '../workflow/engine/step-kind.ts';
import type { OperationContext, Tool } from '../workflow/tools/operation.ts';

const personalIn = (step: Step) => step.source?.connections.filter((connection) => connection.isPersonal) ?? [];

export const usesPersonal = ({ steps }: Workflow): boolean => steps.some((step) => personalIn(step).length > 0);

/**
 * Has a caller connect before the first step, so that a call does not stop half done. A connection that the call may
 * never reach is left until it does.
 */
export function withPersonalCredentials(tool: Tool, workflow: Workflow): Tool {
  if (!usesPersonal(workflow)) return tool;
  const optional = workflow.steps.filter(
    (step) => step.condition || step.continueOnError || step.source?.kind.blocks?.exclusive,
  );
  const isCertain = ({ path }: Step): boolean => !optional.some((outer) => `${path}.`.startsWith(`${outer.path}.`));
  const needed = [...new Set(workflow.steps.filter(isCertain).flatMap(personalIn))];
  // A caller who has connected waits for nothing here.
  const runConnected = (args: PlainObject, run: OperationContext, from: number): ReturnType<Tool['run']> => {
    const target = needed[from]?.get().personal;
    if (!target) return tool.run(args, run);
    const credential = run.credentials.get(target, run);
    const next = () => runConnected(args, run, from + 1);
    return credential instanceof Promise ? credential.then(next) : next();
  };
  return {
    ...tool,
    personal: true,
    run: (args, run) => (run.isReplayed ? tool.run(args, run) : runConnected(args, run, 0)),
  };
}
