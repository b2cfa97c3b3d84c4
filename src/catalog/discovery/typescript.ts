import { isPlainObject, type PlainObject, writeJson } from '../../base/exact-json.ts';

export interface TypeOptions {
  /** How many levels of objects are spelt out. Deeper ones are `object`. */
  depth: number;
  /** Follows references, and gives a name in place of a schema that is declared elsewhere. */
  resolve?(schema: PlainObject): PlainObject | string;
  /** The comment on a field, if it is to have one. */
  comment?(field: PlainObject): string | undefined;
  /** Leaves out `?`. A reply's schema seldom says which fields are always there, and each mark costs a token. */
  allRequired?: boolean;
}

const MOST_CHOICES = 20;
const DEEPEST = 12;
const SCALARS: Record<string, string> = {
  string: 'string',
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
  null: 'null',
};

export const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);

/** A JSON Schema as a TypeScript type, with no more spaces than a model needs. */
export function typeOf(given: unknown, options: TypeOptions, nesting = 0): string {
  if (!isPlainObject(given) || nesting > DEEPEST) return 'any';
  const schema = options.resolve?.(given) ?? given;
  if (typeof schema === 'string') return schema;
  const inner = (part: unknown, depth = options.depth): string => typeOf(part, { ...options, depth }, nesting + 1);
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(values) && values.length > 0 && values.length <= MOST_CHOICES)
    return values.map((value) => writeJson(value)).join('|');
  const choices = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(choices) && !schema.properties && !schema.items) {
    const types = new Set(choices.slice(0, MOST_CHOICES).map((choice) => inner(choice)));
    return types.has('any') || types.size === 0
      ? 'any'
      : [...types, ...(choices.length > MOST_CHOICES ? ['object'] : [])].join('|');
  }
  if (Array.isArray(schema.allOf) && !schema.properties) return schema.allOf.map((part) => inner(part)).join('&');
  const types = [schema.type ?? (schema.properties ? 'object' : schema.items ? 'array' : 'any')].flat().map((type) => {
    if (type === 'array') return `${inner(schema.items).replace(/^(?!\{.*\}$)(.*[|&].*)$|^(.*\}[|&].*)$/s, '($&)')}[]`;
    if (type !== 'object') return SCALARS[String(type)] ?? 'any';
    const fields = Object.entries(isPlainObject(schema.properties) ? schema.properties : {});
    if (fields.length === 0 && isPlainObject(schema.additionalProperties))
      return `Record<string,${inner(schema.additionalProperties, options.depth - 1)}>`;
    if (fields.length === 0 || options.depth <= 0) return 'object';
    const required = Array.isArray(schema.required) ? schema.required : [];
    const written = fields.map(([name, field]) => {
      const comment = isPlainObject(field) && options.comment?.(field);
      const key =
        (isIdentifier(name) ? name : JSON.stringify(name)) +
        (options.allRequired || required.includes(name) ? '' : '?');
      return `${key}:${inner(field, options.depth - 1)}${comment ? ` /* ${comment.replaceAll('*/', '* /')} */` : ''}`;
    });
    return `{${written.join(',')}}`;
  });
  return [...new Set(types)].join('|');
}
