import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import { resolvePointer } from '../definition/json-schema-check.ts';

const HOLD_SCHEMAS = new Set(
  'items prefixItems additionalProperties contains propertyNames allOf anyOf oneOf not if then else'.split(' '),
);
const HOLD_NAMED_SCHEMAS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

const adapted = new WeakMap<PlainObject, PlainObject>();

/**
 * A tool's input schema in a form that every model API takes, since one refused schema fails the whole request.
 * It may allow more than the original, against which the arguments are still checked.
 */
export function acceptableSchema(schema: PlainObject): PlainObject {
  const acceptable = adapted.get(schema) ?? plainObjectRoot(repair(schema) as PlainObject);
  adapted.set(schema, acceptable);
  return acceptable;
}

function repair(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(repair);
  if (!isPlainObject(schema)) return schema;
  const repaired = mapValues(schema, (value, keyword) => {
    if (HOLD_SCHEMAS.has(keyword)) return repair(value);
    return HOLD_NAMED_SCHEMAS.has(keyword) && isPlainObject(value) ? mapValues(value, repair) : value;
  });
  delete repaired.$schema;
  if (!Array.isArray(repaired.required)) delete repaired.required;
  if (Array.isArray(repaired.items)) Object.assign(repaired, { prefixItems: repaired.items, items: {} });
  if ([repaired.type].flat().includes('array') && !isPlainObject(repaired.items)) repaired.items = {};
  return repaired;
}

/** OpenAI and Anthropic refuse these keywords at the top, so their fields are merged and their rule is put in words. */
function plainObjectRoot(root: PlainObject): PlainObject {
  const { allOf, anyOf, oneOf, not, enum: values, $ref, ...rest } = root;
  const follow = (schema: unknown): unknown =>
    isPlainObject(schema) && typeof schema.$ref === 'string' ? resolvePointer(root, schema.$ref) : schema;
  const parts = [{ $ref }, allOf, anyOf, oneOf].flat().map(follow).concat(rest).filter(isPlainObject);
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const rule = JSON.stringify({ allOf, anyOf, oneOf, not, enum: values, $ref });
  const description = `${rest.description ?? ''} The arguments must also fit: ${rule}`.trim();
  return { ...rest, ...(rule !== '{}' && { description }), type: 'object', properties };
}

const mapValues = (object: PlainObject, change: (value: unknown, key: string) => unknown): PlainObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
