import type { ServerDefinition } from '../workflow/definition/load-server.ts';
import { freeFormArguments } from '../workflow/json-schema/free-form.ts';
import type { Provider } from '../workflow/tools/provider.ts';
import { workflowTool } from './workflow-tool.ts';

/** What a file defines with steps of its own. */
export async function workflowProvider(definition: ServerDefinition, workspaceDir: string): Promise<Provider> {
  const { tools, resources, prompts, connections, settings } = definition;
  // These need the protocol's SDK, which a server of tools alone may never load.
  const documents = resources.length + prompts.length > 0 ? await import('./workflow-documents.ts') : undefined;
  // Only a tool that reaches outside can store what a caller sends back.
  const reaching = tools.filter(({ workflow }) => workflow.steps.some(({ source }) => source?.kind.reach !== 'local'));
  const freeForm = freeFormArguments(reaching.map((tool) => tool.settings.input));
  return {
    tools: tools.map((tool) => workflowTool(tool, settings.coerce ?? false, freeForm)),
    prompts: documents ? prompts.map(documents.workflowPrompt) : [],
    resources: documents ? resources.map((resource) => documents.workflowResource(resource, workspaceDir)) : [],
    async close() {
      await Promise.allSettled(connections.map((connection) => connection.close()));
    },
  };
}
