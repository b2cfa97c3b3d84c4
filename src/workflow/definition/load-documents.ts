import type { Path } from '../../base/source-place.ts';
import type { StepSource } from '../engine/step-kind.ts';
import type { Entry } from './load-server.ts';
import type { CompletionSettings, PromptSettings, ResourceSettings } from './server-schema.ts';
import { compileWorkflow, type Workflow } from './workflow.ts';
import type { LoadingFile } from './workflow-compiler.ts';

/** What to offer for each argument: fixed values, or a workflow that gives them. */
export type Completions = Map<string, string[] | Workflow>;

export interface ResourceDefinition extends Entry<ResourceSettings> {
  workflow: Workflow;
  completions: Completions;
}

export interface PromptDefinition extends Entry<PromptSettings> {
  workflow: Workflow;
  completions: Completions;
}

export function loadResource(entry: Entry<ResourceSettings>, loading: LoadingFile): ResourceDefinition {
  const { key, path, settings } = entry;
  const { report } = loading.file;
  const computed = !!settings.steps?.length || settings.result !== undefined;
  if (computed === (settings.folder !== undefined)) {
    report(path, `The resource "${key}" needs one source.`, 'Give it either a "folder", or "steps" or a "result".');
  }
  if (settings.uri === undefined ? computed : !/^[a-z][a-z0-9+.-]*:([^{}\s]|\{[^{}]+\})*$/i.test(settings.uri)) {
    report([...path, 'uri'], `The resource "${key}" needs an address.`, 'Write one like "uri: shop://orders/{id}".');
  }
  const completions: Completions = new Map();
  for (const [name, completion] of Object.entries(settings.complete ?? {})) {
    completions.set(name, loadCompletion(completion, [...path, 'complete', name], loading));
  }
  return { ...entry, completions, workflow: compileWorkflow(settings, 'result', path, loading) };
}

export function loadPrompt(entry: Entry<PromptSettings>, loading: LoadingFile): PromptDefinition {
  const { key, path, settings } = entry;
  const given = [settings.result, settings.messages].filter((value) => value !== undefined).length;
  if (given > 1 || (given === 0 && !settings.steps?.length)) {
    loading.file.report(path, `The prompt "${key}" needs one text.`, 'Give it either a "result" or "messages".');
  }
  const completions: Completions = new Map();
  for (const [name, { complete }] of Object.entries(settings.arguments ?? {})) {
    if (complete) completions.set(name, loadCompletion(complete, [...path, 'arguments', name, 'complete'], loading));
  }
  const resultKey = settings.messages === undefined ? 'result' : 'messages';
  return { ...entry, completions, workflow: compileWorkflow(settings, resultKey, path, loading) };
}

function loadCompletion(settings: CompletionSettings, path: Path, loading: LoadingFile): string[] | Workflow {
  return Array.isArray(settings) ? settings : compileWorkflow(settings, 'result', path, loading);
}

type WithWorkflows = { workflow: Workflow; completions?: Completions };

/** The workflow of a tool, a resource or a prompt, and those of its completions. */
export const workflowsOf = ({ workflow, completions }: WithWorkflows): Workflow[] =>
  [workflow, ...(completions?.values() ?? [])].filter((each): each is Workflow => !Array.isArray(each));

/** What the file says of every step in them, at any depth. */
export const sourcesOf = (entry: WithWorkflows): StepSource[] =>
  workflowsOf(entry).flatMap(({ steps }) => steps.flatMap((step) => step.source ?? []));
