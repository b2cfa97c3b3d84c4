import type { Workflow } from '../workflow/definition/workflow.ts';
import type { Step } from '../workflow/engine/step-kind.ts';
import type { Tool } from '../workflow/tools/operation.ts';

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
  return {
    ...tool,
    personal: true,
    usesClient: true,
    async run(args, run) {
      for (const connection of run.isReplayed ? [] : needed) {
        const target = connection.get().personal;
        const credential = target && run.credentials.get(target, run);
        if (credential instanceof Promise) await credential;
      }
      return tool.run(args, run);
    },
  };
}
