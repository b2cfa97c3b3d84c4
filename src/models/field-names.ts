import { unescape as percentDecode } from 'node:querystring';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { resolvePointer } from '../workflow/definition/json-schema-check.ts';

/** Anthropic's rule, which is the strictest. */
const SAFE_NAME = /^[\w.-]{1,64}$/;
const HOLD_SCHEMAS =
  'items prefixItems additionalProperties contains propertyNames allOf anyOf oneOf not if then else'.split(' ');
const HOLD_NAMED_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];
/** Their schemas describe the same value as the schema that holds them. */
const BRANCHES = ['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else'];

export const mapValues = (object: PlainObject, change: (value: unknown, key: string) => unknown): PlainObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Renames fields such as `$top`, `filter[id]` and `城市` at any depth of a well-formed schema, and gives the way back. */
export function renameFields(original: PlainObject) {
  const names = new Set<string>();
  mapSchemas(original, (schema) => {
    for (const name of [...Object.keys(fieldsOf(schema)), ...requiredOf(schema)]) names.add(name);
    return schema;
  });
  const safeNames = safeNamesFor(names);
  if (safeNames.size === 0) return { schema: original, restoreNames: (args: PlainObject) => args };
  const realNames = new Map([...safeNames].map(([real, safe]) => [safe, real]));
  return {
    schema: mapSchemas(original, (schema) => renamed(schema, safeNames)),
    restoreNames: (args: PlainObject) => restore(args, [original], original, realNames) as PlainObject,
  };
}

function safeNamesFor(names: Set<string>): Map<string, string> {
  const taken = new Set(names);
  const safeNames = new Map<string, string>();
  for (const name of [...names].filter((known) => !SAFE_NAME.test(known)).sort()) {
    const words = name.normalize('NFKD').replace(/\p{M}/gu, '').match(/\w+/g);
    const stem = words?.join('_').slice(0, 56) ?? 'field';
    let safe = stem;
    for (let count = 2; taken.has(safe); count++) safe = `${stem}_${count}`;
    taken.add(safe);
    safeNames.set(name, safe);
  }
  return safeNames;
}

function renamed(schema: PlainObject, safeNames: Map<string, string>): PlainObject {
  const safe = (name: string): string => safeNames.get(name) ?? name;
  // The tool's description and errors use the real name, which may also be all that says what the field means.
  const fields = Object.entries(fieldsOf(schema)).map(([name, field]) => {
    const description = `Stands for ${JSON.stringify(name)}. ${field.description ?? ''}`.trim();
    return [safe(name), safeNames.has(name) ? { ...field, description } : field];
  });
  const safeSegment = (segment: string): string =>
    safeNames.get(percentDecode(segment).replaceAll('~1', '/').replaceAll('~0', '~')) ?? segment;
  return {
    ...schema,
    ...('properties' in schema && { properties: Object.fromEntries(fields) }),
    ...('required' in schema && { required: requiredOf(schema).map(safe) }),
    ...('$ref' in schema && { $ref: String(schema.$ref).replace(/(?<=\/properties\/)[^/]*/g, safeSegment) }),
  };
}

/** Follows the schema, so that a key of free-form data is left alone even if it is spelt like a safe name. */
function restore(value: unknown, declared: unknown[], root: PlainObject, realNames: Map<string, string>): unknown {
  if (!Array.isArray(value) && !isPlainObject(value)) return value;
  const schemas = withBranches(declared, root);
  if (schemas.length === 0) return value;
  if (Array.isArray(value)) {
    return value.map((item, index) => {
      const inner = schemas.map(({ prefixItems, items }) => (prefixItems as unknown[] | undefined)?.[index] ?? items);
      return restore(item, inner, root, realNames);
    });
  }
  const declares = (schema: PlainObject, name: string): boolean =>
    Object.hasOwn(fieldsOf(schema), name) || requiredOf(schema).includes(name);
  const entries = Object.entries(value).map(([key, inner]) => {
    const real = realNames.get(key);
    // If the model gave both names, neither value may replace the other: the tool's check refuses the stray one.
    const isRenamed = real !== undefined && !Object.hasOwn(value, real) && schemas.some((one) => declares(one, real));
    const name = isRenamed ? real : key;
    const fields = schemas.flatMap((schema) =>
      declares(schema, name)
        ? fieldsOf(schema)[name]
        : [schema.additionalProperties, ...Object.values(schema.patternProperties ?? {})],
    );
    return [name, restore(inner, fields, root, realNames)];
  });
  return Object.fromEntries(entries);
}

function withBranches(declared: unknown[], root: PlainObject): PlainObject[] {
  const schemas = new Set(declared.filter(isPlainObject));
  for (const schema of schemas) {
    const target = typeof schema.$ref === 'string' && resolvePointer(root, schema.$ref);
    const branches = [target, ...BRANCHES.flatMap((keyword) => schema[keyword])];
    for (const branch of branches.filter(isPlainObject)) schemas.add(branch);
  }
  return [...schemas];
}

function mapSchemas(schema: PlainObject, change: (schema: PlainObject) => PlainObject): PlainObject {
  const inner = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(inner) : isPlainObject(value) ? mapSchemas(value, change) : value;
  return change(
    mapValues(schema, (value, keyword) => {
      if (HOLD_SCHEMAS.includes(keyword)) return inner(value);
      return HOLD_NAMED_SCHEMAS.includes(keyword) ? mapValues(value as PlainObject, inner) : value;
    }),
  );
}

const fieldsOf = (schema: PlainObject) => (schema.properties ?? {}) as Record<string, PlainObject>;
const requiredOf = (schema: PlainObject) => (schema.required ?? []) as string[];
