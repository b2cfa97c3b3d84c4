import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';

const text = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const textMap = z.record(z.string(), text.nullable());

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
});

export type Entry = z.output<typeof entrySchema>;

export const urlOf = (entry: Entry): string | null | undefined =>
  entry.url || entry.baseUrl || entry.httpUrl || entry.serverUrl;

export interface ClientFile {
  entries: [name: string, entry: unknown][];
  /** The values that VS Code would prompt for. */
  inputs: PlainObject[];
}

function parseJson(source: string, fileName: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const lines = source.slice(0, first.offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  const remedy = source.includes('\0')
    ? 'Save the file as UTF-8 text.'
    : "Give a client's JSON config file, or correct it.";
  const place = `${fileName}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  throw new PatchbayError('invalid_request', `${place}: not valid JSON (${cause.toLowerCase()}). ${remedy}`);
}

const entriesOf = (map: unknown): [string, unknown][] => (isPlainObject(map) ? Object.entries(map) : []);

function looksLikeServer([, value]: [string, unknown]): boolean {
  return isPlainObject(value) && Boolean(value.command || urlOf(value));
}

export function readClientFile(source: string, fileName: string): ClientFile {
  const parsed = parseJson(source.replace(/^\uFEFF/, ''), fileName);
  const root = isPlainObject(parsed) ? parsed : {};
  // VS Code's settings.json nests everything under `mcp`, and Claude Code's ~/.claude.json has a map for each project.
  const scopes = [root, root.mcp, ...entriesOf(root.projects).map(([, project]) => project)].filter(isPlainObject);
  const wrapped = scopes.flatMap((scope) => [...entriesOf(scope.mcpServers), ...entriesOf(scope.servers)]);
  const bare = entriesOf(root).filter(([, value]) => isPlainObject(value));
  const entries = wrapped.length === 0 && bare.some(looksLikeServer) ? bare : wrapped;
  if (entries.length === 0) {
    throw new PatchbayError(
      'invalid_request',
      `${fileName} lists no MCP servers under "mcpServers" or "servers". Give the config file of a client such as Claude, Cline, Cursor or VS Code.`,
    );
  }
  return { entries, inputs: scopes.flatMap((scope) => [scope.inputs].flat().filter(isPlainObject)) };
}
