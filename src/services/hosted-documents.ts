import type {
  GetPromptResult,
  Prompt as PromptListing,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
} from '@modelcontextprotocol/server';
import type { PlainObject } from '../base/exact-json.ts';
import { safeNames } from '../base/safe-names.ts';
import type { Operation, Prompt, ResourceSource } from '../workflow/tools/operation.ts';
import { singleStep } from '../workflow/tools/single-step.ts';
import type { ServiceConnection } from './connection.ts';
import type { Forwarder } from './forwarder.ts';
import { withoutNulls } from './hosted-tool.ts';

export function hostedPrompts(entries: PlainObject[], connection: ServiceConnection, forwarder: Forwarder): Prompt[] {
  const listings = entries.map(withoutNulls) as PromptListing[];
  const names = safeNames(listings.map((listing) => listing.name));
  return listings.map((listing, index) => {
    const [key, name = key] = [listing.name, names[index]];
    return {
      key,
      name,
      listing: { ...listing, name, title: listing.title ?? (key === name ? undefined : key) },
      run: reading<GetPromptResult>(forwarder, 'prompts/get', (args) => ({ name: key, arguments: args })),
      completion: (argument) => completion(connection, forwarder, name, { type: 'ref/prompt', name: key }, argument),
    };
  });
}

/** A service may serve addresses that it does not list, such as links in its results, so it is asked for any. */
export function hostedResources(
  connection: ServiceConnection,
  forwarder: Forwarder,
  list: (name: 'resources' | 'resourceTemplates') => Promise<PlainObject[]>,
): ResourceSource {
  const read = { name: 'read', run: reading<ReadResourceResult>(forwarder, 'resources/read', (args) => args) };
  const named = (key: string) => (entry: PlainObject) => ({ name: entry[key], ...withoutNulls(entry) });
  return {
    key: 'resources',
    name: 'resources',
    list: async () => (await list('resources')).map(named('uri')) as Resource[],
    templates: async () => (await list('resourceTemplates')).map(named('uriTemplate')) as ResourceTemplateType[],
    match: async (uri) => ({ read, args: { uri } }),
    completion: (uri, argument) =>
      completion(connection, forwarder, 'resources', { type: 'ref/resource', uri }, argument),
  };
}

function completion(
  connection: ServiceConnection,
  forwarder: Forwarder,
  owner: string,
  ref: PlainObject,
  argument: string,
): Operation<string[]> | undefined {
  if (!connection.capabilities.completions) return undefined;
  const complete = reading<{ completion?: { values?: string[] } }>(
    forwarder,
    'completion/complete',
    ({ [argument]: value, ...others }) => ({
      ref,
      argument: { name: argument, value },
      context: { arguments: others },
    }),
  );
  return {
    name: `${owner}/${argument}`,
    run: async (args, run) => (await complete(args, run)).completion?.values ?? [],
  };
}

function reading<Result>(forwarder: Forwarder, method: string, paramsOf: (args: PlainObject) => PlainObject) {
  return singleStep<PlainObject, Result>(
    'service',
    'read',
    (args, context, run) =>
      forwarder.forward({ method, params: paramsOf(args), writes: false }, context, run) as Promise<Result>,
  );
}
