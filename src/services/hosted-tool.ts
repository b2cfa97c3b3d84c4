import type { CallToolResult, Tool as ToolListing } from '@modelcontextprotocol/server';
import { PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { safeNames } from '../base/safe-names.ts';
import {
  argumentHeaders,
  type HeaderArgument,
  hasValidHeaderArguments,
  headerArguments,
} from '../workflow/definition/header-arguments.ts';
import { withPlainBounds } from '../workflow/json-schema/schema-compiler.ts';
import { argumentChecker } from '../workflow/json-schema/schema-validator.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import { singleStep } from '../workflow/tools/single-step.ts';
import { outputTest } from '../workflow/tools/tool-result.ts';
import type { ServiceConnection } from './connection.ts';
import type { Forwarder } from './forwarder.ts';
import type { List } from './read-list.ts';

/** A service's tools as ours. One that clients would refuse is left out, and noted in the list's faults. */
export async function hostedTools(
  list: List,
  connection: ServiceConnection,
  forwarder: Forwarder,
  coerce: boolean,
): Promise<Tool[]> {
  const { specTypeSchemas } = await import('@modelcontextprotocol/client');
  const usable = list.entries.flatMap((entry) => {
    const listing = { ...withoutNulls(entry), inputSchema: { type: 'object', ...Object(entry.inputSchema) } };
    const [issue] = specTypeSchemas.Tool['~standard'].validate(listing).issues ?? [];
    const sendsHeaders = connection.modern && connection.transport.kind === 'http';
    if (!issue && (!sendsHeaders || hasValidHeaderArguments(listing.inputSchema)))
      return [{ listing: listing as ToolListing, inHeaders: sendsHeaders ? headerArguments(listing.inputSchema) : [] }];
    const fault = issue ? `${issue.path?.join('.')}: ${issue.message}` : 'it has an invalid "x-mcp-header"';
    list.faults.push(`The tool "${entry.name}" was left out (${fault}).`);
    return [];
  });
  const names = safeNames(usable.map(({ listing }) => listing.name));
  return usable.map(({ listing, inHeaders }, index) =>
    hostedTool(listing, names[index] ?? '', inHeaders, forwarder, coerce),
  );
}

/** Some servers write `null` for a field that they leave out, which strict clients refuse. */
export function withoutNulls(entry: PlainObject): PlainObject {
  const kept = Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== null));
  if (isPlainObject(kept.annotations)) kept.annotations = withoutNulls(kept.annotations);
  if (Array.isArray(kept.arguments)) kept.arguments = kept.arguments.filter(isPlainObject).map(withoutNulls);
  return kept;
}

function hostedTool(
  { execution, ...listing }: ToolListing,
  name: string,
  inHeaders: HeaderArgument[],
  forwarder: Forwarder,
  coerce: boolean,
): Tool {
  const key = listing.name;
  const writes = listing.annotations?.readOnlyHint !== true;
  const task = execution?.taskSupport === 'required' ? {} : undefined;
  const call = singleStep<PlainObject, CallToolResult>('service', writes ? 'write' : 'read', (args, context, run) => {
    const headers = inHeaders.length > 0 ? argumentHeaders(inHeaders, args) : undefined;
    const request = { method: 'tools/call', params: { name: key, arguments: args, task }, writes, headers };
    return forwarder.forward(request, context, run).then(toolResult);
  });
  return {
    key,
    name,
    listing: withPlainBounds({ ...listing, name, title: listing.title ?? (key === name ? undefined : key) }),
    usesClient: true,
    check: checker(name, listing.inputSchema, coerce),
    fitsOutput: outputTest(listing.outputSchema),
    run: call,
  };
}

/** Arguments reach the service as they came: its defaults are its own to fill in. */
function checker(name: string, schema: PlainObject, coerce: boolean): Tool['check'] {
  let check = argumentChecker(name, schema, coerce, { fillDefaults: false });
  return (args) => {
    try {
      return check(args);
    } catch (error) {
      if (!(error instanceof PatchbayError && error.code === 'invalid_definition')) throw error;
      // Nobody here can correct the service's schema, and the service checks its arguments too.
      check = (given) => given;
      return args;
    }
  };
}

function toolResult(given: PlainObject): CallToolResult {
  const result = given.content === undefined || given.content === null ? { ...given, content: [] } : given;
  const { content } = result;
  if (Array.isArray(content) && content.every((block) => isPlainObject(block) && typeof block.type === 'string'))
    return result as CallToolResult;
  throw new PatchbayError('upstream_error', 'The service answered with a "content" that is not a list of blocks.');
}
