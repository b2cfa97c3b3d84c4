import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { ToolDefinition } from '../../workflow/definition/load-tool.ts';
import { argumentIn, argumentsOf } from '../../workflow/steps/http/argument-names.ts';
import { choosesPage, pageRole } from '../../workflow/steps/http/page-parameters.ts';
import { isTextType } from '../importers/openapi/files.ts';
import type { Finding, ServerInPlace } from './finding.ts';

const MAPS = ['pathParams', 'query', 'cookies', 'json', 'form', 'multipart', 'body'];
const IMPORTED_KEYS = new Set(['connection', 'method', 'path', 'headers', 'styles', ...MAPS]);
const MOST_NAMED = 10;
const RENEW = 'If the file was imported, renew it with "patchbay import openapi … --force", which replaces your edits.';

interface Fault {
  has(http: PlainObject, input: PlainObject): boolean;
  place: (string | number)[];
  consequence: string;
  byHand: string;
}

const FAULTS: Fault[] = [
  {
    has: (_, input) => input.additionalProperties === undefined,
    place: ['input'],
    consequence: 'An unknown argument is dropped without a word, so a misspelt filter filters nothing',
    byHand: 'add "additionalProperties: false" to each input',
  },
  {
    has: ({ method, query }) =>
      method === undefined && argumentsOf(query).some(([name]) => choosesPage(name) || pageRole(name) === 'size'),
    place: ['steps', 0],
    consequence: 'A model is not told of more pages when only the headers show them',
    byHand: 'add "explain: true" to each http step',
  },
  {
    has: (http, input) => ['json', 'form', 'multipart'].some((key) => hasFields(schemaOf(http[key], input))),
    place: ['input'],
    consequence: 'The fields go inside one argument, and are not checked for unknown names',
    byHand: 'make each field an argument',
  },
  {
    has: ({ body, headers }, input) =>
      schemaOf(body, input).type === 'string' &&
      !isTextType(String(Object(headers)['Content-Type'] ?? 'text/plain')) &&
      !/base64/.test(String(schemaOf(body, input).description)),
    place: ['input'],
    consequence: 'A file is taken as plain text, so its bytes cannot be sent',
    byHand: 'let the argument be { base64 } too',
  },
];

/** The faults of tools that an earlier OpenAPI importer wrote. A file may have a thousand, so each is reported once. */
export function* importedApiFaults({ server }: ServerInPlace): Generator<Finding> {
  // That importer named every server.
  if (server.settings.disabled || !server.settings.name) return;
  const imported = (server.definition?.tools ?? []).flatMap((tool) => {
    const http = importedRequest(tool);
    return http ? [{ tool, http }] : [];
  });
  for (const { has, place, consequence, byHand } of FAULTS) {
    const tools = imported.filter(({ tool, http }) => has(http, tool.settings.input ?? {})).map(({ tool }) => tool);
    if (!tools[0]) continue;
    const names = tools.slice(0, MOST_NAMED).map(({ name }) => `"${name}"`);
    const rest = tools.length > MOST_NAMED ? ` and ${tools.length - MOST_NAMED} more` : '';
    yield {
      path: [...tools[0].path, ...place],
      message: `${consequence}: in ${names.join(', ')}${rest}.`,
      remedy: `${RENEW} Or ${byHand}.`,
    };
  }
}

/** Its tools are one `http` step that passes arguments on as they are, and has no `explain`. */
function importedRequest({ settings: { steps = [], result, content } }: ToolDefinition): PlainObject | undefined {
  const { http } = Object(steps.length === 1 && steps[0]);
  if (!isPlainObject(http) || !http.path || Object.keys(http).some((key) => !IMPORTED_KEYS.has(key))) return undefined;
  // Only the tools for HEAD and for 204 had a result of their own.
  const isOwnResult = http.method === 'HEAD' || result === "${{ steps.reply.body || 'Done.' }}";
  return content === undefined && (result === undefined || isOwnResult) ? http : undefined;
}

function schemaOf(setting: unknown, input: PlainObject): PlainObject {
  return Object(Object(input.properties)[argumentIn(setting) ?? '']);
}

function hasFields({ properties, additionalProperties, anyOf }: PlainObject): boolean {
  return (
    (!!properties && additionalProperties !== false) || (Array.isArray(anyOf) && anyOf.map(Object).some(hasFields))
  );
}
