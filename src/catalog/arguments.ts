import { PatchbayError } from '../base/errors.ts';
import { exactNumber, parseExactJson } from '../base/exact-json.ts';
import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import { resolvePointer } from '../definition/json-schema-check.ts';
import { lazyValidator } from './schema-validator.ts';

export function invalidArguments(tool: string, faults: string[]): PatchbayError {
  return new PatchbayError('invalid_arguments', `Invalid arguments for ${tool}: ${faults.join('; ')}.`, {
    details: { faults },
  });
}

/** Checks a call's arguments and fills in defaults, on a copy: the record shows the request as it came. */
export function argumentChecker(
  tool: string,
  schema: PlainObject,
  coerce = false,
  { fillDefaults = true } = {},
): (args: PlainObject) => PlainObject {
  const validate = lazyValidator(schema, { fillDefaults });
  let needs: { copy: boolean; walk: boolean } | undefined;
  return (given) => {
    needs ??= needsOf(JSON.stringify(schema), coerce, fillDefaults);
    let args = needs.copy ? structuredClone(given) : given;
    const inexact: string[] = [];
    if (needs.walk) args = adjust(args, schema, '', { root: schema, coerce, inexact }) as PlainObject;
    const faults = validate(args);
    if (faults || inexact.length > 0) throw invalidArguments(tool, [...(faults ?? []), ...inexact]);
    return args;
  };
}

const needsOf = (json: string, coerce: boolean, fillDefaults: boolean) => ({
  copy: coerce || (fillDefaults && json.includes('"default":')),
  walk: coerce || json.includes('"integer"'),
});

interface Walk {
  root: PlainObject;
  coerce: boolean;
  inexact: string[];
}

/** Walks the value beside its schema, converting text if asked to and noting integers that JSON parsing rounded. */
function adjust(given: unknown, declared: unknown, field: string, walk: Walk): unknown {
  const schema =
    isPlainObject(declared) && typeof declared.$ref === 'string' ? resolvePointer(walk.root, declared.$ref) : declared;
  if (!isPlainObject(schema)) return given;
  const types = typesOf(schema);
  const value = walk.coerce && typeof given === 'string' ? convert(given, types) : given;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && types.includes('integer')) {
    walk.inexact.push(
      `"${field}" is too large for a JSON number to hold exactly (the tool should take it as a string)`,
    );
  }
  const inner = (key: string | number, innerSchema: unknown, name: string): void => {
    const before: unknown = Reflect.get(value as object, key);
    const after = adjust(before, innerSchema, name, walk);
    if (after !== before) Reflect.set(value as object, key, after);
  };
  if (Array.isArray(value) && isPlainObject(schema.items) && !schema.prefixItems) {
    for (let index = 0; index < value.length; index++) inner(index, schema.items, `${field}[${index}]`);
  } else if (isPlainObject(value) && isPlainObject(schema.properties)) {
    for (const key in schema.properties) {
      if (Object.hasOwn(value, key)) inner(key, schema.properties[key], field ? `${field}.${key}` : key);
    }
  }
  return value;
}

function typesOf({ type, anyOf, oneOf }: PlainObject): unknown[] {
  if (type !== undefined) return Array.isArray(type) ? type : [type];
  const branches = anyOf ?? oneOf;
  // A branch that states no type may take text.
  return Array.isArray(branches) ? branches.flatMap((branch) => branch?.type ?? 'string') : [];
}

/** Text stays text wherever the schema allows text, and wherever it is not exactly the JSON of a wanted type. */
function convert(text: string, types: unknown[]): unknown {
  if (types.includes('string')) return text;
  if (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text))
    return types.includes('number') || types.includes('integer') ? exactNumber(text) : text;
  try {
    const value = parseExactJson(text);
    const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
    return types.includes(type) ? value : text;
  } catch {
    return text;
  }
}
