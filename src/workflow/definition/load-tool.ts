import { checkHeaderArguments } from './header-arguments.ts';
import { checkJsonSchema } from './json-schema-check.ts';
import type { Entry } from './load-server.ts';
import type { ToolSettings } from './server-schema.ts';
import { compileWorkflow, type Workflow } from './workflow.ts';
import type { LoadingFile } from './workflow-compiler.ts';

export interface ToolDefinition extends Entry<ToolSettings> {
  workflow: Workflow;
}

export function loadTool(entry: Entry<ToolSettings>, loading: LoadingFile): ToolDefinition {
  const { key, path, settings } = entry;
  const { report } = loading.file;
  const { input, output, steps, result, content } = settings;
  if (result !== undefined && content !== undefined) {
    report([...path, 'content'], 'A tool has "result" or "content", not both.', 'Remove one of the two.');
  }
  if (!steps?.length && result === undefined && content === undefined) {
    report(path, `The tool "${key}" does nothing.`, 'Give it "steps", a "result", or both.');
  }
  if (output && content !== undefined) {
    report(
      [...path, 'output'],
      '"output" describes a "result", but this tool has "content".',
      'Remove one of the two.',
    );
  }
  if (input && input.type !== 'object') {
    const remedy = 'Write "type: object" and list the arguments under "properties".';
    report([...path, 'input', 'type'], "A tool's input must be the schema of an object.", remedy);
  } else if (input) {
    checkJsonSchema(input, [...path, 'input'], report);
    checkHeaderArguments(input, [...path, 'input'], report);
  }
  if (output) checkJsonSchema(output, [...path, 'output'], report);
  if (content !== undefined) return { ...entry, workflow: compileWorkflow(settings, 'content', path, loading) };
  // A result that must fit a schema is looked into anyway.
  return { ...entry, workflow: compileWorkflow(settings, 'result', path, loading, !output) };
}
