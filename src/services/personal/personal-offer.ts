import type { Prompt as PromptListing, Tool as ToolListing } from '@modelcontextprotocol/server';
import type { Caller } from '../../base/caller.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Operation, OperationContext, Prompt, ResourceSource, Tool } from '../../workflow/tools/operation.ts';
import type { Provider } from '../../workflow/tools/provider.ts';
import { outputTest } from '../../workflow/tools/tool-result.ts';

/** The ways to a caller's own instance of the service. */
export interface OwnInstance {
  during<Result>(run: OperationContext, work: (own: Provider) => Promise<Result>): Promise<Result>;
  /** Gives nothing for a caller who has not connected. */
  listing<Item>(caller: Caller | undefined, list: (own: Provider) => Promise<Item[]> | undefined): Promise<Item[]>;
}

type Find<Result> = (own: Provider) => Promise<Operation<Result> | undefined> | Operation<Result> | undefined;

/** An operation that is carried out by its like in the caller's own instance. */
function delegated<Result>(name: string, instance: OwnInstance, find: Find<Result>, absent?: Result) {
  return {
    name,
    personal: true,
    run: (args: PlainObject, run: OperationContext): Promise<Result> =>
      instance.during(run, async (own) => {
        const operation = await find(own);
        if (operation) return operation.run((await operation.check?.(args)) ?? args, run);
        if (absent) return absent;
        throw new PatchbayError('not_found', `The service does not offer "${name}" to your account.`);
      }),
  };
}

export function personalTool(key: string, listing: ToolListing, instance: OwnInstance): Tool {
  const operation = delegated(listing.name, instance, ({ tools }) => tools.find((tool) => tool.key === key));
  return { ...operation, key, listing, usesClient: true, fitsOutput: outputTest(listing.outputSchema) };
}

/** Stands in for the tools of a service that shows them only to someone who has signed in. */
export function connectTool(instance: OwnInstance): Tool {
  const name = 'connect';
  const description = "Connects the user's own account. This server's tools are listed after that.";
  return {
    name,
    key: name,
    personal: true,
    usesClient: true,
    listing: {
      name,
      description,
      inputSchema: { type: 'object', properties: {} },
      annotations: { readOnlyHint: true },
    },
    run: (_args, run) =>
      instance.during(run, async () => ({ content: [{ type: 'text', text: 'Connected. List the tools again.' }] })),
  };
}

export function personalPrompt(key: string, listing: PromptListing, instance: OwnInstance): Prompt {
  const find = ({ prompts }: Provider) => prompts.find((prompt) => prompt.key === key);
  return {
    ...delegated(listing.name, instance, find),
    key,
    listing,
    completion: (argument) =>
      delegated<string[]>(`${listing.name}/${argument}`, instance, (own) => find(own)?.completion(argument), []),
  };
}

export function personalResources(instance: OwnInstance): ResourceSource {
  const readOf = (uri: string) =>
    delegated('read', instance, async (own) => (await own.resources[0]?.match(uri))?.read);
  return {
    key: 'resources',
    name: 'resources',
    list: (caller) => instance.listing(caller, (own) => own.resources[0]?.list()),
    templates: (caller) => instance.listing(caller, (own) => own.resources[0]?.templates()),
    match: async (uri) => ({ read: readOf(uri), args: { uri } }),
    completion: (uri, argument) =>
      delegated<string[]>(`resources/${argument}`, instance, (own) => own.resources[0]?.completion(uri, argument), []),
  };
}
