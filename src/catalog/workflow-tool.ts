import type { ToolAnnotations, Tool as ToolListing } from '@modelcontextprotocol/server';
import type { ToolDefinition } from '../workflow/definition/load-tool.ts';
import { withPlainBounds } from '../workflow/json-schema/schema-compiler.ts';
import { argumentChecker } from '../workflow/json-schema/schema-validator.ts';
import type { Route, Tool } from '../workflow/tools/operation.ts';
import { contentBlocks, outputTest, resultMaker } from '../workflow/tools/tool-result.ts';
import { withPersonalCredentials } from './personal-tools.ts';
import { withPick } from './pick/picked-tool.ts';
import { withConfirmAndTask } from './waiting-tools.ts';

export function workflowTool(definition: ToolDefinition, coerce: boolean, freeFormNames: ReadonlySet<string>): Tool {
  const { key, name, settings, workflow } = definition;
  const makeResult = resultMaker(settings.output);
  const hasFreeForm = settings.freeForm || freeFormNames.size > 0;
  const freeForm = hasFreeForm ? { declared: settings.freeForm ?? [], inferred: freeFormNames } : undefined;
  const explicitContent = settings.content !== undefined;
  const calls = workflow.calls.map((call) => call.reference);
  const tool: Tool = {
    key,
    name,
    settings,
    listing: toolListing(key, name, { ...settings, annotations: annotationsOf(definition) }),
    usesClient: workflow.steps.some((step) => step.source?.kind.usesClient),
    waits: workflow.steps.some((step) => step.action.gate),
    returns: settings.returns,
    route: routeOf(definition),
    calls,
    readOnlyIf: settings.annotations?.readOnlyHint === undefined ? calls : [],
    check: settings.input && argumentChecker(name, settings.input, coerce),
    fitsOutput: outputTest(settings.output),
    async run(args, run) {
      const given = workflow.run(args, run);
      const value = given instanceof Promise ? await given : given;
      if (explicitContent) return { content: await contentBlocks(value) };
      return makeResult(value, run.isCalledByStep ? undefined : freeForm);
    },
  };
  const picked = settings.pick ? withPick(tool, settings.pick) : tool;
  return withPersonalCredentials(withConfirmAndTask(picked, settings), workflow);
}

/** Searching learns from a method and a path what a name may not say. Any kind of step with a `path` can tell. */
function routeOf({ workflow }: ToolDefinition): Route | undefined {
  const requests = workflow.steps.flatMap(({ source }) => {
    const { method = 'GET', path } = Object(source?.settings);
    return source?.kind.reach !== 'local' &&
      typeof path === 'string' &&
      typeof method === 'string' &&
      path.startsWith('/')
      ? { method: method.toUpperCase(), path }
      : [];
  });
  return requests.length === 1 ? requests[0] : undefined;
}

interface Described {
  title?: string;
  description?: string;
  input?: object;
  output?: object;
  annotations?: ToolAnnotations;
}

/** A key that could not be the name becomes the title. */
export function toolListing(
  key: string,
  name: string,
  { title, description, input, output, annotations }: Described,
): ToolListing {
  return {
    name,
    title: title ?? (key === name ? undefined : key),
    description,
    inputSchema: withPlainBounds(input ?? { type: 'object', properties: {} }) as ToolListing['inputSchema'],
    outputSchema: withPlainBounds(output) as ToolListing['outputSchema'],
    annotations,
  };
}

function annotationsOf({ workflow, settings }: ToolDefinition): ToolAnnotations {
  const effects = new Set(workflow.steps.map((step) => step.action.effect));
  const readOnlyHint = !effects.has('write') && !effects.has('idempotent');
  return {
    readOnlyHint,
    ...(!readOnlyHint && { idempotentHint: !effects.has('write') && workflow.calls.length === 0 }),
    openWorldHint: workflow.steps.some((step) => (step.source?.kind.reach ?? 'open') === 'open'),
    ...settings.annotations,
  };
}
