import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import { argumentChecker } from '../workflow/json-schema/arguments.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import { resultMaker } from '../workflow/tools/tool-result.ts';
import { type PublishedTool, PublishedTools, publish } from './endpoint.ts';
import type { LiveServer } from './live-server.ts';
import type { ToolIndex } from './search/tool-index.ts';

const SEARCH_INPUT = {
  type: 'object' as const,
  properties: {
    query: { type: 'string', maxLength: 2000, description: 'What you want to do, in a few words.' },
    limit: { type: 'integer', minimum: 1, maximum: 50, default: 5, description: 'How many tools to give.' },
  },
  required: ['query'],
};

const CALL_INPUT = {
  type: 'object' as const,
  properties: {
    name: { type: 'string', description: 'A name that search_tools gave.' },
    arguments: { type: 'object', description: "Arguments that fit that tool's inputSchema." },
  },
  required: ['name'],
};

/** Lists just `search_tools` and `call_tool` in place of these entries, which stay callable. */
export function searchEntries(server: LiveServer, entries: readonly PublishedTool[]): PublishedTool[] {
  const usableBy = (identity: Identity): boolean => entries.some((entry) => entry.usableBy(identity));
  const entryOf = (tool: Tool): PublishedTool => publish(tool, server, usableBy);
  const index = new PublishedTools(entries);
  const forward: PublishedTool['forward'] = ({ name, arguments: args = {} }, identity) => {
    const entry = typeof name === 'string' ? index.find(name, identity) : undefined;
    return entry && isPlainObject(args) ? { entry, args } : undefined;
  };
  const search = searchTool(server, index);
  const onlyReads = entries.every((entry) => entry.listing.annotations?.readOnlyHint);
  return [
    ...entries
      .filter(({ listing }) => !['search_tools', 'call_tool'].includes(listing.name))
      .map((entry) => ({ ...entry, unlisted: true })),
    { ...entryOf(search(undefined)), forward: (args, identity) => ({ entry: entryOf(search(identity)), args }) },
    { ...entryOf(callTool(onlyReads)), forward },
  ];
}

/** Each call is forwarded to a copy of the tool for its caller, which finds only what that caller may use. */
function searchTool(server: LiveServer, entries: PublishedTools): (identity: Identity | undefined) => Tool {
  const name = 'search_tools';
  const about = server.settings.description ? ` ${server.settings.description}` : '';
  const description = `Finds the tools of ${server.name} for a task; run one with call_tool.${about}`;
  const makeResult = resultMaker(undefined);
  let index: Promise<ToolIndex> | undefined;
  const check = argumentChecker(name, SEARCH_INPUT);
  return (identity) => ({
    name,
    key: name,
    usesClient: false,
    listing: {
      name,
      description,
      inputSchema: SEARCH_INPUT,
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    check,
    async run({ query, limit }) {
      index ??= import('./search/tool-index.ts').then(
        ({ ToolIndex }) => new ToolIndex(entries.all.map((entry) => entry.listing)),
      );
      const usable = (tool: { name: string }): boolean => !!identity && !!entries.find(tool.name)?.usableBy(identity);
      const found = (await index).search(String(query), Number(limit), usable);
      return makeResult({
        tools: found.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
      });
    },
  });
}

/** It runs only when there was nothing to forward to, and then says why. */
function callTool(readOnlyHint: boolean): Tool {
  const name = 'call_tool';
  return {
    name,
    key: name,
    usesClient: false,
    listing: {
      name,
      description: 'Runs a tool that search_tools found.',
      inputSchema: CALL_INPUT,
      annotations: { readOnlyHint },
    },
    check: argumentChecker(name, CALL_INPUT),
    async run(args: PlainObject) {
      throw new PatchbayError('not_found', `There is no tool named "${args.name}". Find one with search_tools.`);
    },
  };
}
