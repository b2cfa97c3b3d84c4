import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';

/** `parseJson` has made each number the text that it was written as. */
const text = z.union([z.string(), z.boolean()], 'must be text').transform(String);
const textMap = z.record(z.string(), text.nullable());
const toolNames = z.array(z.string(), 'must be a list of names').nullish();

/** One server, in the spellings of every client. */
export const entrySchema = z.object({
  type: z.string().nullish(),
  description: z.string().nullish(),
  command: z.string().trim().nullish(),
  args: z.array(text).nullish(),
  env: textMap.nullish(),
  envFile: z.string().nullish(),
  cwd: z.string().nullish(),
  url: z.string().nullish(),
  baseUrl: z.string().nullish(),
  httpUrl: z.string().nullish(),
  serverUrl: z.string().nullish(),
  headers: textMap.nullish(),
  disabled: z.boolean().nullish(),
  isActive: z.boolean().nullish(),
  enabled: z.boolean().nullish(),
  oauth: z.unknown().optional(),
  includeTools: toolNames,
  enabledTools: toolNames,
  enabled_tools: toolNames,
  // Copilot's list of the tools to allow. Other files describe their tools under this key.
  tools: toolNames.catch(undefined),
  excludeTools: toolNames,
  disabledTools: toolNames,
  disabled_tools: toolNames,
});

export type Entry = z.output<typeof entrySchema>;

export const urlOf = (entry: Entry): string | null | undefined =>
  entry.url || entry.baseUrl || entry.httpUrl || entry.serverUrl;

export interface ClientFile {
  /** `around` is each map that holds the entry, where a client may switch servers and tools off. */
  entries: { name: string; entry: unknown; around: PlainObject[] }[];
  /** The values that VS Code would prompt for. */
  inputs: PlainObject[];
}

function parseJson(source: string, fileName: string): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  const keepSpelling = (node: Node): void => {
    if (node.type === 'number') Object.assign(node, { value: source.slice(node.offset, node.offset + node.length) });
    node.children?.forEach(keepSpelling);
  };
  if (tree) keepSpelling(tree);
  if (!first) return tree && getNodeValue(tree);
  const lines = source.slice(0, first.offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  const remedy = source.includes('\0')
    ? 'Save the file as UTF-8 text.'
    : "Give a client's JSON config file, or correct it.";
  const place = `${fileName}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  throw new PatchbayError('invalid_request', `${place}: not valid JSON (${cause.toLowerCase()}). ${remedy}`);
}

const entriesOf = (map: unknown): [string, unknown][] => (isPlainObject(map) ? Object.entries(map) : []);

/** Cline nests how to reach a server under `transport`. */
const flattened = (entry: unknown): unknown =>
  isPlainObject(entry) && isPlainObject(entry.transport) ? { ...entry, ...entry.transport } : entry;

function looksLikeServer(value: unknown): boolean {
  return isPlainObject(value) && Boolean(value.command || urlOf(value));
}

export function readClientFile(source: string, fileName: string): ClientFile {
  const parsed = parseJson(source.replace(/^\uFEFF/, ''), fileName);
  const root = isPlainObject(parsed) ? parsed : {};
  // VS Code's settings.json nests everything under `mcp`, and Claude Code's ~/.claude.json has a map for each project.
  const scopes = [root, root.mcp, ...entriesOf(root.projects).map(([, project]) => project)].filter(isPlainObject);
  const serversIn = (map: unknown, ...around: PlainObject[]): ClientFile['entries'] =>
    entriesOf(map).map(([name, entry]) => ({ name, entry: flattened(entry), around }));
  const wrapped = scopes.flatMap((scope) =>
    [scope.mcpServers, scope.servers].flatMap((map) => serversIn(map, root, scope)),
  );
  const bare = serversIn(root).filter(({ entry }) => isPlainObject(entry));
  const entries = wrapped.length === 0 && bare.some(({ entry }) => looksLikeServer(entry)) ? bare : wrapped;
  if (entries.length === 0) {
    throw new PatchbayError(
      'invalid_request',
      `${fileName} lists no MCP servers under "mcpServers" or "servers". Give the config file of a client such as Claude, Cline, Cursor, Gemini CLI or VS Code.`,
    );
  }
  return { entries, inputs: scopes.flatMap((scope) => [scope.inputs].flat().filter(isPlainObject)) };
}
