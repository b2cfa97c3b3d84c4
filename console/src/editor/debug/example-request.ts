import { isPlainObject, type PlainObject } from '../../../../src/base/exact-json.ts';
import { asList, asMap } from '../forms/schema-shapes.ts';

const BLANKS: PlainObject = { string: '', number: 0, integer: 0, boolean: false, array: [], null: null };

export const typeOf = (schema: PlainObject): string => String([schema.type].flat()[0] ?? '');

function suggested(schema: PlainObject): unknown {
  return schema.default ?? asList(schema.examples)[0] ?? schema.example;
}

/** An optional field is filled in only when its schema suggests a value: a blank one is not the same as none. */
function exampleOf(schema: PlainObject): unknown {
  const given = suggested(schema) ?? schema.const ?? asList(schema.enum)[0];
  if (given !== undefined) return given;
  const [variant] = asList(schema.anyOf ?? schema.oneOf);
  if (isPlainObject(variant) && !schema.type) return exampleOf(variant);
  const type = typeOf(schema);
  if (type !== 'object') return BLANKS[type] === 0 ? (schema.minimum ?? 0) : (BLANKS[type] ?? null);
  const fields = Object.entries(asMap(schema.properties)).map(([name, field]) => [name, asMap(field)] as const);
  const filled = fields.filter(
    ([name, field]) => asList(schema.required).includes(name) || suggested(field) !== undefined,
  );
  return Object.fromEntries(filled.map(([name, field]) => [name, exampleOf(field)]));
}

export function exampleRequest(name: string, input: PlainObject): PlainObject {
  return {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: exampleOf({ ...input, type: 'object' }) },
  };
}
