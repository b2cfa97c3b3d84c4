import type { AllowRule } from '../workflow/definition/rule-schema.ts';
import type { Step } from '../workflow/engine/step-kind.ts';
import type { Composition } from './composition.ts';
import type { PublishedTool } from './endpoint.ts';

/** Tells a tool's questions apart, in any version of its file. */
export const questionName = ({ kind, id }: Pick<Step, 'kind' | 'id'>): string => `${kind} ${id}`;

/** The approvers of a tool's own questions, by `questionName`. */
export function approversOf({ server, tool }: PublishedTool): Record<string, AllowRule> {
  const steps = server.definition?.tools.find(({ name }) => name === tool.name)?.workflow.steps ?? [];
  const asked = steps.flatMap((step) => (step.action.approvers ? [[questionName(step), step.action.approvers]] : []));
  return { ...Object.fromEntries(asked), ...tool.approvers };
}

/** Those of the tools that it calls too. */
export function approversReached(entry: PublishedTool, composition: Composition): AllowRule[] {
  const reached = new Set([entry]);
  for (const { tool } of reached)
    for (const reference of tool.calls ?? []) reached.add(composition.find(reference) ?? entry);
  return [...reached].flatMap((one) => Object.values(approversOf(one)));
}
