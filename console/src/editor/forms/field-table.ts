import { isPlainObject, type PlainObject } from '../../../../src/base/exact-json.ts';
import { asList, asMap } from './schema-shapes.ts';

// The field table's edits to a JSON Schema. Keywords that the table does not show are kept.

/** Keywords that mean something for one type only, and would be stale after a change of type. */
const OF_ONE_TYPE =
  /^(items|properties|required|additionalProperties|enum|default|format|pattern|multipleOf|uniqueItems|(min|max|exclusiveM).+)$/;

export const fitsTable = (schema: unknown): boolean =>
  schema === undefined ||
  (isPlainObject(schema) &&
    schema.type === 'object' &&
    !['$ref', 'allOf', 'anyOf', 'oneOf'].some((keyword) => keyword in schema) &&
    Object.values(asMap(schema.properties)).every(isPlainObject));

function rebuilt(schema: PlainObject, fields: [string, unknown][], required: unknown[]): PlainObject {
  const next: PlainObject = { type: 'object', ...schema, properties: Object.fromEntries(fields), required };
  if (required.length === 0) delete next.required;
  return next;
}

const fieldsOf = (schema: PlainObject) => Object.entries(asMap(schema.properties));

export function withField(schema: PlainObject, name: string, field: PlainObject): PlainObject {
  return rebuilt(schema, [...fieldsOf(schema), [name, field]], asList(schema.required));
}

export function withoutField(schema: PlainObject, name: string): PlainObject {
  return rebuilt(
    schema,
    fieldsOf(schema).filter(([key]) => key !== name),
    asList(schema.required).filter((key) => key !== name),
  );
}

export function withFieldRenamed(schema: PlainObject, old: string, name: string): PlainObject {
  const fields = fieldsOf(schema).map(([key, field]): [string, unknown] => [key === old ? name : key, field]);
  return rebuilt(
    schema,
    fields,
    asList(schema.required).map((key) => (key === old ? name : key)),
  );
}

export function withRequired(schema: PlainObject, name: string, required: boolean): PlainObject {
  const others = asList(schema.required).filter((key) => key !== name);
  return rebuilt(schema, fieldsOf(schema), required ? [...others, name] : others);
}

export function withType(field: PlainObject, type: string): PlainObject {
  const bothNumbers = [field.type, type].every((each) => each === 'number' || each === 'integer');
  const kept = Object.entries(field).filter(([keyword]) => bothNumbers || !OF_ONE_TYPE.test(keyword));
  // Some model APIs refuse an array that does not say what it holds.
  return { ...Object.fromEntries(kept), type, ...(type === 'array' && { items: { type: 'string' } }) };
}
