import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { extended } from '../../base/extended.ts';
import { argumentChecker } from '../../workflow/json-schema/schema-validator.ts';
import type { Tool } from '../../workflow/tools/operation.ts';
import { resultMaker } from '../../workflow/tools/tool-result.ts';
import { type PublishedTool, type PublishedTools, publish } from '../endpoint.ts';
import type { LiveServer } from '../live-server.ts';
import { adjust } from '../tool-rules.ts';
import type { ToolFinder } from './tool-finder.ts';

export type Discovery = 'search' | 'code';

const LONGEST_SCRIPT = 100_000;
const MOST_PICKED = 200;
const READS = { readOnlyHint: true, openWorldHint: false };

const SEARCH_INPUT = {
  type: 'object' as const,
  properties: {
    query: { type: 'string', maxLength: 2000, description: 'A verb and a noun, or an exact name for every detail.' },
    limit: { type: 'integer', minimum: 1, maximum: 50, default: 5 },
  },
  required: ['query'],
};

const CALL_INPUT = {
  type: 'object' as const,
  properties: {
    name: { type: 'string' },
    arguments: { type: 'object' },
    pick: {
      type: 'array',
      items: { type: 'string', minLength: 1, maxLength: 200 },
      maxItems: MOST_PICKED,
      description: 'Only these fields of the result or of each item, such as user.login.',
    },
  },
  required: ['name'],
};

const SCRIPT_INPUT = {
  type: 'object' as const,
  properties: { code: { type: 'string', maxLength: LONGEST_SCRIPT } },
  required: ['code'],
};

export const discoveryOf = ({ settings }: LiveServer): Discovery | undefined =>
  settings.discovery === 'list' || settings.disabled ? undefined : settings.discovery;

const isReadOnly = ({ listing }: PublishedTool): boolean => listing.annotations?.readOnlyHint === true;

/** Lists a search and a way to run what it finds, in place of these entries, which stay callable. */
export function discoveryEntries(server: LiveServer, offered: PublishedTools, discovery: Discovery): PublishedTool[] {
  const entries = offered.all;
  const entryOf = (tool: Tool, reaches = entries): PublishedTool => ({
    ...publish(tool, server, (identity) => reaches.some((entry) => entry.usableBy(identity))),
    discovers: true,
  });
  const onlyReads = entries.every(isReadOnly);
  const search = searchTool(server, offered, discovery);
  const listed: PublishedTool[] = [
    { ...entryOf(search(undefined)), forward: (args, identity) => ({ entry: entryOf(search(identity)), args }) },
  ];
  if (discovery === 'code') listed.push(entryOf(scriptTool(onlyReads)));
  else {
    const runner = (name: string, description: string, readsOnly: boolean): PublishedTool => {
      const tool = (refusal?: PatchbayError) => callTool(name, description, readsOnly || onlyReads, refusal);
      const listedTool = tool();
      return {
        ...entryOf(listedTool),
        forward(given, identity) {
          const { name: wanted, arguments: args = {}, pick = [] } = given;
          const entry = typeof wanted === 'string' ? offered.find(wanted, identity) : undefined;
          if (!entry || !isPlainObject(args) || !isFieldList(pick)) return undefined;
          if (readsOnly && !isReadOnly(entry)) {
            const message = `${entry.listing.name} may change something, so it was not run. Run it with call_tool.`;
            return { entry: entryOf(tool(new PatchbayError('forbidden', message))), args: given };
          }
          const picked =
            pick.length > 0 ? adjust(entry.tool, { pick, byCaller: true }) : extended(entry.tool, { takesPick: true });
          return { entry: { ...entry, tool: picked }, args };
        },
      };
    };
    listed.push(
      runner('call_read_tool', 'Runs a read-only tool that search_tools found.', true),
      runner('call_tool', 'Runs any tool that search_tools found.', false),
    );
  }
  const names = listed.map(({ listing }) => listing.name);
  const unlisted = entries.filter(({ listing }) => !names.includes(listing.name));
  return [...unlisted.map((entry) => ({ ...entry, unlisted: true })), ...listed];
}

const isFieldList = (value: unknown): value is string[] =>
  Array.isArray(value) &&
  value.length <= MOST_PICKED &&
  value.every((field) => typeof field === 'string' && field.length > 0 && field.length <= 200);

/** Each call is forwarded to a copy of the tool for its caller, which finds only what that caller may use. */
function searchTool(server: LiveServer, offered: PublishedTools, discovery: Discovery): (identity?: Identity) => Tool {
  const name = 'search_tools';
  const use = discovery === 'code' ? ', as TypeScript signatures for run_script' : '';
  const description = `Finds the tools of ${server.name} for a task${use}. ${server.settings.description ?? ''}`.trim();
  const listing = { name, description, inputSchema: SEARCH_INPUT, annotations: READS };
  const check = argumentChecker(name, SEARCH_INPUT);
  const makeResult = resultMaker(undefined);
  let finder: Promise<ToolFinder> | undefined;
  return (identity) => ({
    name,
    key: name,
    usesClient: false,
    listing,
    check,
    async run({ query, limit }, run) {
      finder ??= import('./tool-finder.ts').then(({ ToolFinder }) => new ToolFinder(offered.all, discovery));
      const usable = (entry: PublishedTool): boolean => !!identity && entry.usableBy(identity);
      return makeResult(await (await finder).answer(String(query), Number(limit), usable, run));
    },
  });
}

/** It runs only when there was nothing to forward to, and then says why. */
function callTool(name: string, description: string, readOnlyHint: boolean, refusal?: PatchbayError): Tool {
  return {
    name,
    key: name,
    usesClient: false,
    listing: { name, description, inputSchema: CALL_INPUT, annotations: { readOnlyHint } },
    check: argumentChecker(name, CALL_INPUT),
    async run(args: PlainObject) {
      const wanted = String(args.name).slice(0, 200);
      const message = `There is no tool named "${wanted}". Find one with search_tools.`;
      throw refusal ?? new PatchbayError('not_found', message, { details: { unknownTool: wanted } });
    },
  };
}

function scriptTool(readOnlyHint: boolean): Tool {
  const name = 'run_script';
  const description =
    'Runs the body of an async TypeScript function. `await tools.name(args)` gives a value or throws; Promise.all works. You see only what it returns, so return little. No network or imports.';
  const makeResult = resultMaker(undefined);
  return {
    name,
    key: name,
    usesClient: true,
    callsAsCaller: true,
    listing: { name, description, inputSchema: SCRIPT_INPUT, annotations: { readOnlyHint } },
    check: argumentChecker(name, SCRIPT_INPUT),
    run: async ({ code }, run) => makeResult(await run.runScript(String(code))),
  };
}
