import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { matchesGlobIgnoringCase } from '../../../base/glob.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { envFileName } from '../../../base/paths.ts';
import { type Imported, MOST_TOOLS_LISTED } from '../imported.ts';
import { ApiConnections } from './api-connections.ts';
import { FlatSchemas } from './flat-schemas.ts';
import { type Detail, InputSchemas } from './input-schemas.ts';
import { objectOf, shorten, textOf } from './loose.ts';
import { detailsOf, listOperations, type Operation } from './operations.ts';
import { type DocumentSource, readDocument } from './read-document.ts';
import { ReplyTypes } from './reply-types.ts';
import { serverText } from './server-text.ts';
import { writeTool } from './write-tool.ts';

/** `source` is a file's path or a URL; `text` is the document itself. */
export type OpenApiImportOptions = DocumentSource & {
  id: string;
  /** Replaces the addresses that the document gives. */
  baseUrl?: string;
  /** Each caller uses a credential of their own, in place of one in `.env`. */
  personal?: boolean;
  /** Only operations with one of these tags. */
  tags?: string[];
  /** Only operations whose tool name, operationId or path fits one of these, with `*` for any characters. */
  patterns?: string[];
  /** Leaves out the operations that fit one of these patterns, or have one as a tag. */
  exclude?: string[];
  /** Only GET and HEAD operations. */
  readOnly?: boolean;
  /** The security scheme to use: one of the document's, or `bearer`, `basic` or `none`. */
  auth?: string;
};

/** From the fullest to the barest. The first at which the tools fit `MOST_CHARACTERS` is used, so that the file loads quickly. */
const DETAILS: Detail[] = [
  { toolText: 1000, argumentText: 600, fieldSize: 12_000 },
  { toolText: 600, argumentText: 300, fieldSize: 6000 },
  { toolText: 400, argumentText: 160, fieldSize: 2000 },
  { toolText: 300, argumentText: 70, fieldSize: 0 },
];
const MOST_CHARACTERS = 1_200_000;

const PLACES = ['path', 'query', 'header', 'cookie'];

const refusal = (message: string): PatchbayError => new PatchbayError('invalid_request', message);

export async function importOpenApi(options: OpenApiImportOptions): Promise<Imported> {
  const notes = new Set<string>();
  const skipped: Imported['skipped'] = [];
  const document = await readDocument(options, notes);
  const { root } = document;
  const all = listOperations(root, skipped);
  const chosen = choose(all, options);
  const connections = new ApiConnections(options, document, all);
  const flat = new FlatSchemas(root, notes);

  const replyTypes = new ReplyTypes(root);

  const failures = new Map<string, string>();
  const writeAll = (schemas: InputSchemas, mostCharacters: number): Map<string, PlainObject> | undefined => {
    const tools = new Map<string, PlainObject>();
    let characters = 0;
    for (const operation of chosen) {
      const what = `${operation.method} ${operation.path}`;
      try {
        const details = detailsOf(root, operation);
        const tool = writeTool(operation, details, connections.for(operation, details.parameters), schemas, replyTypes);
        tools.set(operation.name, tool);
        for (const { name, in: place } of details.parameters) {
          if (!PLACES.includes(String(place)))
            failures.set(`parameter ${name} of ${what}`, `"in: ${place}" is not a known place for a parameter.`);
        }
        characters += JSON.stringify(tool).length;
        if (characters > mostCharacters) return undefined;
      } catch (error) {
        if (!(error instanceof PatchbayError)) throw error;
        failures.set(what, error.message);
      }
    }
    if (schemas.shortened || schemas.detail !== DETAILS[0]) {
      const remedy =
        schemas.detail === DETAILS[0] ? '' : ' Import fewer operations, by tag or pattern, for more detail.';
      notes.add(
        `Long descriptions and deep schemas are shortened where marked; what is left out is sent unchecked.${remedy}`,
      );
    }
    return tools;
  };
  let tools: Map<string, PlainObject> | undefined;
  for (const detail of DETAILS) {
    tools ??= writeAll(
      new InputSchemas(flat, detail),
      detail === DETAILS.at(-1) ? Number.POSITIVE_INFINITY : MOST_CHARACTERS,
    );
  }
  for (const [what, reason] of failures) skipped.push({ what, reason });
  if (!tools?.size) {
    const [first] = skipped;
    throw refusal(
      first
        ? `No operation can be imported. ${first.what}: ${first.reason}`
        : 'The document has no operations under "paths".',
    );
  }

  const search = tools.size > MOST_TOOLS_LISTED;
  if (search) {
    notes.add(
      `${tools.size} tools would fill a model's context, so the server has "discovery: search" and lists only search_tools, call_read_tool and call_tool.`,
    );
  }
  for (const [name, purpose] of connections.purposes) notes.add(`Set ${name} in ${envFileName()} to ${purpose}.`);
  if (!connections.hasCredentials && !options.auth)
    notes.add(
      'The document asks for no credentials. If the API needs one, add --auth bearer, or "auth" to the connection.',
    );
  if (connections.unusedSchemes.length > 0 && !options.auth)
    notes.add(`The document also offers ${connections.unusedSchemes.join(', ')}. Choose one with --auth.`);
  const { tags, patterns, exclude, readOnly, auth, personal } = options;
  const info = objectOf(root.info);
  const source = serverText({
    name: textOf(info.title) || undefined,
    description: shorten(textOf(info.summary ?? info.description), 400) || undefined,
    discovery: search ? 'search' : undefined,
    connections: connections.settings(),
    tools,
    types: replyTypes.declarations(),
  });
  skipped.push(...incomingRequests(root, chosen, chosen.length === all.length));
  return {
    servers: [{ id: options.id, source, tools: tools.size }],
    options: { tags, patterns, exclude, readOnly, auth, personal },
    secrets: connections.secrets,
    notes: [...notes],
    skipped,
  };
}

function choose(
  all: Operation[],
  { tags = [], patterns = [], exclude = [], readOnly }: OpenApiImportOptions,
): Operation[] {
  const known = new Set(all.flatMap((operation) => operation.tags));
  const wanted = new Set(tags.map((tag) => tag.toLowerCase()));
  for (const tag of tags) {
    if ([...known].some((one) => one.toLowerCase() === tag.toLowerCase())) continue;
    throw refusal(`No operation has the tag "${tag}". ${suggestName(tag, known) || 'The document uses no tags.'}`);
  }
  const tagged = all.filter(
    (operation) => tags.length === 0 || operation.tags.some((tag) => wanted.has(tag.toLowerCase())),
  );
  const namesOf = ({ name, written, path }: Operation): string[] => [name, textOf(written.operationId), path];
  const matched = fitting(tagged, patterns, namesOf);
  const excluded = fitting(all, exclude, (one) => [...namesOf(one), `${one.method} ${one.path}`, ...one.tags]);
  const chosen = tagged.filter(
    (operation) =>
      (patterns.length === 0 || matched.has(operation)) &&
      !excluded.has(operation) &&
      (!readOnly || /^(GET|HEAD)$/i.test(operation.method)),
  );
  if (chosen.length === 0 && all.length > 0) throw refusal('These options leave no operation. Leave one of them out.');
  return chosen;
}

function fitting(operations: Operation[], patterns: string[], textsOf: (one: Operation) => string[]): Set<Operation> {
  return new Set(
    patterns.flatMap((pattern) => {
      const found = operations.filter((one) =>
        textsOf(one).some((text) => text && matchesGlobIgnoringCase(pattern, text)),
      );
      if (found.length > 0) return found;
      const names = operations.map(({ name }) => name);
      throw refusal(`No operation fits "${pattern}". ${suggestName(pattern, names)}`);
    }),
  );
}

function incomingRequests(root: PlainObject, chosen: Operation[], withWebhooks: boolean): Imported['skipped'] {
  const webhooks = withWebhooks ? Object.keys(objectOf(root.webhooks)).map((name) => `webhook ${name}`) : [];
  const callbacks = chosen.flatMap(({ name, written }) =>
    Object.keys(objectOf(written.callbacks)).map((one) => `callback ${one} of ${name}`),
  );
  return [...webhooks, ...callbacks].map((what) => ({
    what,
    reason: 'The API sends this request; a tool cannot call it.',
  }));
}
