import { resolve } from 'node:path';
import type { Completions, PromptDefinition, ResourceDefinition } from '../workflow/definition/load-documents.ts';
import type { Operation, Prompt, ResourceSource } from '../workflow/tools/operation.ts';
import { completionOf, computedPrompt, computedResource } from './documents.ts';
import { folderResource } from './folder-resource.ts';
import { usesPersonal } from './personal-tools.ts';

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
  const { clientCache } = settings;
  // What a caller's own credential fetched must not be shared by a cache on the way to the client either.
  const isOwn = typeof clientCache === 'object' && usesPersonal(workflow);
  return computedResource({
    key,
    name,
    settings: isOwn ? { ...settings, clientCache: clientCache.for } : settings,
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
