import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import { isTrue, listOf, objectOf, textOf, textsOf } from './loose.ts';
import { lookUp } from './references.ts';

const TYPE_NAMES = new Map([
  ...['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'].map((type) => [type, type] as const),
  ...Object.entries({
    file: 'string',
    int: 'integer',
    long: 'integer',
    float: 'number',
    double: 'number',
    bool: 'boolean',
  }),
]);

/** A document's schemas, each with its `$ref` and `allOf` merged in. Merging only ever loosens a schema. */
export class FlatSchemas {
  readonly #root: PlainObject;
  readonly #notes: Set<string>;
  readonly #known = new WeakMap<PlainObject, PlainObject>();

  constructor(root: PlainObject, notes: Set<string>) {
    this.#root = root;
    this.#notes = notes;
  }

  /** `$name` in the result is the name of the schema that was referred to. */
  of(schema: unknown): PlainObject {
    if (!isPlainObject(schema)) return {};
    if (typeof schema.$ref !== 'string' && !schema.allOf) return schema;
    const known = this.#known.get(schema);
    if (known) return known;
    const { $ref, allOf, ...own } = schema;
    // A schema that includes itself meets this entry, and the loop ends.
    this.#known.set(schema, own);
    const parts = [
      ...(typeof $ref === 'string' ? [this.#referredTo($ref)] : []),
      ...listOf(allOf).map((part) => this.of(part)),
    ];
    const flat = [...parts, own].reduce(merge);
    this.#known.set(schema, flat);
    return flat;
  }

  /** Whether it is a file's bytes, a list of them, or may be either. */
  holdsFiles(schema: unknown, depth = 0): boolean {
    const flat = this.of(schema);
    if (isFile(flat)) return true;
    const inner = [...listOf(flat.items), ...listOf(flat.oneOf), ...listOf(flat.anyOf)];
    return depth < 2 && inner.some((one) => this.holdsFiles(one, depth + 1));
  }

  #referredTo(reference: string): PlainObject {
    const target = lookUp(this.#root, reference);
    if (target === undefined)
      this.#notes.add(`The schema ${reference} is not in the document, so any value is accepted for it.`);
    return { ...this.of(target), $name: reference.slice(reference.lastIndexOf('/') + 1) };
  }
}

function merge(base: PlainObject, over: PlainObject): PlainObject {
  const merged = { ...base, ...over };
  if (base.properties && over.properties) {
    const properties = new Map(Object.entries(objectOf(base.properties)));
    for (const [name, schema] of Object.entries(objectOf(over.properties))) {
      properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
    }
    merged.properties = Object.fromEntries(properties);
    merged.$name = undefined;
  }
  if (Array.isArray(base.required)) merged.required = [...new Set([...base.required, ...textsOf(over.required)])];
  return merged;
}

export function isFile({ type, format, contentMediaType, contentEncoding }: PlainObject): boolean {
  return (
    type === 'file' ||
    format === 'binary' ||
    (/^(image|audio|video)\/|^application\/(octet-stream|pdf|zip)/.test(textOf(contentMediaType)) && !contentEncoding)
  );
}

/** Empty when any type will do. */
export function typesOf(flat: PlainObject): string[] {
  if (flat.format === 'int-or-string' || isTrue(flat['x-kubernetes-int-or-string'])) return ['integer', 'string'];
  const written = listOf(flat.type).map((type) => TYPE_NAMES.get(type === null ? 'null' : textOf(type).toLowerCase()));
  const types = written.filter((type) => type !== undefined);
  if (types.length < written.length) return [];
  if (types.length > 0) return [...new Set(types)];
  return flat.properties ? ['object'] : flat.items ? ['array'] : [];
}
