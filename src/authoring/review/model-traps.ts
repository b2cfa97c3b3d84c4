import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { matchesItem } from '../../base/glob.ts';
import type { Path } from '../../base/source-place.ts';
import { discoveryOf } from '../../catalog/discovery/entries.ts';
import type { ToolDefinition } from '../../workflow/definition/load-tool.ts';
import { MOST_TOOLS_LISTED } from '../importers/imported.ts';
import type { Finding, ServerInPlace } from './finding.ts';
import { toolItem } from './placed-rules.ts';

const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;
const SAFE_ARGUMENT = /^[\w.-]{1,64}$/;
const REFUSED_AT_THE_TOP = ['anyOf', 'oneOf', 'allOf', 'not', 'enum', '$ref'];
const HOLD_SCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];
const HOLD_NAMED_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];

/** What would make a model choose badly, or make its API refuse the whole list of tools. */
export function* modelTraps({ server, composition }: ServerInPlace): Generator<Finding> {
  if (server.settings.disabled) return;
  // A tool that is found by searching reaches the model as text, which no API inspects.
  const listed = !discoveryOf(server);
  const count = composition.offered(server).all.length;
  if (listed && count > MOST_TOOLS_LISTED) {
    yield {
      path: [server.settings.tools ? 'tools' : 'include'],
      message: `The server lists ${count} tools. Past about ${MOST_TOOLS_LISTED} they crowd a model's context, and some clients drop the rest.`,
      remedy: 'Add "discovery: search", or split the server.',
    };
  }
  yield* unusedRules({ server, composition });
  for (const tool of server.definition?.tools ?? []) {
    yield* missingWords(tool);
    if (listed) yield* [...longTexts(server.id, tool), ...refusedInput(tool)];
  }
}

/** A misspelt pattern guards nothing. A hosted service's tools are known only while it runs. */
function* unusedRules({ server, composition }: ServerInPlace): Generator<Finding> {
  const { index, sources } = composition.of(server);
  if ([...sources].some(({ settings }) => settings.service || settings.disabled)) return;
  const items = [
    ...index.all.map((entry) => toolItem(server, entry)),
    ...server.providers.flatMap(({ resources, prompts }) => [...resources, ...prompts]),
  ];
  for (const pattern of Object.keys(server.settings.toolRules ?? {})) {
    if (items.some((item) => matchesItem(pattern, item))) continue;
    const remedy = 'Correct it, minding capitals, or remove it.';
    yield { path: ['toolRules', pattern], message: `The rule "${pattern}" matches no tool.`, remedy };
  }
}

function* missingWords({ name, path, settings }: ToolDefinition): Generator<Finding> {
  if (!settings.description?.trim()) {
    const remedy = 'Add "description:" with what it does and when to use it.';
    yield { path, message: `The tool "${name}" has no description, so a model has to guess at it.`, remedy };
  }
  // An argument such as "email" explains itself; one such as "q" or "value" does not.
  for (const [argument, schema] of Object.entries(settings.input?.properties ?? {})) {
    if (!/^((?!id$)[a-z]{1,2}|(arg|param|value|data|input)s?\d*)$/i.test(argument)) continue;
    if (['description', 'title', 'enum', 'format', '$ref'].some((keyword) => keyword in Object(schema))) continue;
    yield {
      path: [...path, 'input', 'properties', argument],
      message: `The argument "${argument}" of "${name}" has no description, and its name says little.`,
      remedy: 'Add "description:".',
    };
  }
}

function* longTexts(id: string, { key, name, path, settings }: ToolDefinition): Generator<Finding> {
  const room = LONGEST_NAME - `${id}__`.length;
  if (key.length > LONGEST_NAME || name.length > room) {
    const where = key.length > LONGEST_NAME ? `It is published as "${name}"` : `On /mcp, after "${id}__", it is cut`;
    const message = `This name is too long for model APIs, which take ${LONGEST_NAME} characters. ${where}.`;
    yield { path, message, remedy: `Shorten it to ${room} characters.` };
  }
  if ((settings.description?.length ?? 0) > LONGEST_DESCRIPTION) {
    yield {
      path: [...path, 'description'],
      message: `The description of "${name}" is longer than the ${LONGEST_DESCRIPTION} characters that some model APIs take.`,
      remedy: 'Shorten it, and move the rest to its arguments or the server\'s "instructions".',
    };
  }
}

function* refusedInput({ path, settings: { input } }: ToolDefinition): Generator<Finding> {
  if (!input) return;
  for (const keyword of REFUSED_AT_THE_TOP.filter((one) => one in input)) {
    yield {
      path: [...path, 'input', keyword],
      message: `Some model APIs refuse "${keyword}" at the top of an input.`,
      remedy: 'List every argument under "properties", and check how they combine with a "fail" step.',
    };
  }
  for (const argument of Object.keys(input.properties ?? {}).filter((one) => !SAFE_ARGUMENT.test(one))) {
    yield {
      path: [...path, 'input', 'properties', argument],
      message: `Some model APIs refuse an argument named "${argument}".`,
      remedy: 'Name it with up to 64 of A-Z, a-z, 0-9, "_", "." and "-".',
    };
  }
  yield* refusedParts(input, [...path, 'input']);
}

function* refusedParts(schema: unknown, path: Path): Generator<Finding> {
  if (!isPlainObject(schema)) return;
  const { type, items, properties, required } = schema;
  if ([type].flat().includes('array') && !isPlainObject(items)) {
    const fault = Array.isArray(items) ? 'whose "items" is a list' : 'with no "items"';
    const remedy = 'Give it one schema for its items, such as "items: { type: string }".';
    yield { path, message: `Some model APIs refuse an array ${fault}.`, remedy };
  }
  for (const name of type === 'object' && Array.isArray(required) ? required : []) {
    if (Object.hasOwn(Object(properties), name) || schema.allOf || schema.$ref) continue;
    const message = `"${name}" is required but is not under "properties", which some model APIs refuse.`;
    yield { path: [...path, 'required'], message, remedy: 'Add it there, or correct the name.' };
  }
  for (const keyword of [...HOLD_SCHEMAS, ...HOLD_NAMED_SCHEMAS]) {
    const held = schema[keyword];
    if (!Array.isArray(held) && HOLD_SCHEMAS.includes(keyword)) yield* refusedParts(held, [...path, keyword]);
    else
      for (const [key, inner] of Object.entries((held ?? {}) as PlainObject))
        yield* refusedParts(inner, [...path, keyword, key]);
  }
}
