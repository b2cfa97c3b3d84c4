import { unescape as percentDecode } from 'node:querystring';
import { ExactNumber, isPlainObject, type PlainObject, writeJson } from '../base/exact-json.ts';
import { resolvePointer } from '../workflow/definition/json-schema-check.ts';
import { mapValues, renameFields } from './field-names.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

/** Gives a keyword's value as JSON Schema 2020-12 wants it, or `undefined` to leave the keyword out. */
type Repair = (value: unknown, root: PlainObject) => unknown;

const only =
  (fits: (value: unknown) => boolean): Repair =>
  (value) =>
    fits(value) ? value : undefined;
const isText = (value: unknown): value is string => typeof value === 'string';
const isNumber = (value: unknown): boolean => Number.isFinite(value) || value instanceof ExactNumber;
const isFilledList = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > 0;
const named = (keywords: string, how: Repair) => keywords.split(' ').map((keyword) => [keyword, how] as const);

/** A keyword that is not here is left out: some APIs refuse what they do not know. */
const KEYWORDS = new Map<string, Repair>([
  ...named('items contains propertyNames not if then else', repair),
  ...named('additionalProperties', (value, root) => (typeof value === 'boolean' ? value : repair(value, root))),
  ...named('prefixItems allOf anyOf oneOf', (list, root) =>
    isFilledList(list) ? list.map((schema) => repair(schema, root)) : undefined,
  ),
  ...named('properties patternProperties $defs definitions', (map, root) =>
    isPlainObject(map) ? mapValues(map, (schema) => repair(schema, root)) : undefined,
  ),
  ...named('minimum maximum exclusiveMinimum exclusiveMaximum', only(isNumber)),
  ...named(
    'minLength maxLength minItems maxItems minProperties maxProperties',
    only((value) => Number.isInteger(value) && Number(value) >= 0),
  ),
  ...named('title description format contentEncoding contentMediaType', only(isText)),
  ...named(
    'uniqueItems deprecated nullable',
    only((value) => typeof value === 'boolean'),
  ),
  ...named('enum examples', only(isFilledList)),
  ...named('default const example', (value) => value),
  ['multipleOf', only((value) => isNumber(value) && Number(value) > 0)],
  ['pattern', only(isPortablePattern)],
  ['required', (names) => (Array.isArray(names) ? [...new Set(names.filter(isText))] : undefined)],
  ['type', knownTypes],
  ['$ref', localReference],
]);

const adapted = new WeakMap<PlainObject, AdaptedSchema>();

export interface AdaptedSchema {
  schema: PlainObject;
  /** Gives the model's arguments the names that the tool knows. */
  restoreNames(args: PlainObject): PlainObject;
}

/**
 * A tool's input schema in a form that every model API takes, since one refused schema fails the whole request.
 * It may allow more than the original, against which the arguments are still checked.
 */
export function adaptSchema(original: PlainObject): AdaptedSchema {
  let known = adapted.get(original);
  if (!known) {
    const { schema, restoreNames } = renameFields(repair(original, original));
    const flat = plainObjectRoot(schema);
    // A second pass, for references into the union that has just been taken off the top.
    known = { schema: repair(flat, flat), restoreNames };
    adapted.set(original, known);
  }
  return known;
}

function repair(given: unknown, root: PlainObject): PlainObject {
  if (!isPlainObject(given)) return given === false ? { not: {} } : {};
  const schema = Array.isArray(given.items) ? { ...given, prefixItems: given.items, items: {} } : given;
  const entries = Object.entries(schema).map(([keyword, value]) => [keyword, KEYWORDS.get(keyword)?.(value, root)]);
  const repaired: PlainObject = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  const types = [repaired.type ?? []].flat();
  if (types.includes('array')) repaired.items ??= {};
  if (types.length === 0 || types.includes('object')) return repaired;
  const { properties: _properties, required: _required, ...rest } = repaired;
  return rest;
}

function knownTypes(value: unknown): unknown {
  const types = [...new Set([value].flat().map((type) => String(type).toLowerCase()))];
  if (!types.every((type) => TYPES.includes(type))) return undefined;
  return types.length > 1 ? types : types[0];
}

function localReference(reference: unknown, root: PlainObject): unknown {
  if (!isText(reference) || !/^#(\/|$)/.test(reference)) return undefined;
  const isKept = reference === '#' || KEYWORDS.has(percentDecode(reference.split('/')[1] ?? ''));
  return isKept && isPlainObject(resolvePointer(root, reference)) ? reference : undefined;
}

/** The APIs compile patterns with other engines, which lack lookarounds, backreferences and Unicode classes. */
function isPortablePattern(pattern: unknown): boolean {
  try {
    return isText(pattern) && !/\(\?[<=!]|\\[1-9kpPu]/.test(pattern) && !!new RegExp(pattern);
  } catch {
    return false;
  }
}

/** OpenAI and Anthropic refuse these keywords at the top, so their fields are merged and their rule is put in words. */
function plainObjectRoot(root: PlainObject): PlainObject {
  const { allOf, anyOf, oneOf, not, enum: values, $ref, ...rest } = root;
  const follow = (schema: unknown): unknown =>
    isPlainObject(schema) && typeof schema.$ref === 'string' ? resolvePointer(root, schema.$ref) : schema;
  const parts = [{ $ref }, allOf, anyOf, oneOf].flat().map(follow).concat(rest).filter(isPlainObject);
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const rule = writeJson({ allOf, anyOf, oneOf, not, enum: values, $ref });
  const description = `${rest.description ?? ''} The arguments must also fit: ${rule}`.trim();
  return { ...rest, ...(rule !== '{}' && { description }), type: 'object', properties };
}
