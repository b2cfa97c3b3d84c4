import { resolve } from 'node:path';
import type { Completions, PromptDefinition, ResourceDefinition } from '../workflow/definition/load-documents.ts';
import type { Operation, Prompt, ResourceSource } from '../workflow/tools/operation.ts';
import { completionOf, computedPrompt, computedResource } from './documents.ts';
import { folderResource } from './folder-resource.ts';

export function workflowPrompt({ key, name, settings, workflow, completions }: PromptDefinition): Prompt {
  return computedPrompt({
    key,
    name,
    settings,
    compute: workflow.run,
    completion: completer(`prompts/${name}`, completions),
  });
}

export function workflowResource(
  { key, name, settings, workflow, completions }: ResourceDefinition,
  workspaceDir: string,
): ResourceSource {
  if (settings.folder !== undefined)
    return folderResource({ key, name, settings }, resolve(workspaceDir, settings.folder));
  return computedResource({
    key,
    name,
    settings,
    compute: workflow.run,
    completion: completer(`resources/${name}`, completions),
  });
}

function completer(owner: string, completions: Completions): (argument: string) => Operation<string[]> | undefined {
  return (argument) => {
    const source = completions.get(argument);
    return source && completionOf(owner, argument, Array.isArray(source) ? source : source.run);
  };
}
