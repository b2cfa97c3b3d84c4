import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { isTrue, listOf, objectOf, textOf, textsOf } from './loose.ts';
import { lookUp, UNREAD } from './references.ts';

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

const COMBINERS = ['$ref', 'allOf', 'anyOf', 'then', 'else', 'dependentSchemas', 'dependencies'];

/** A document's schemas, each with its `$ref` and `allOf` merged in. Merging only ever loosens a schema. */
export class FlatSchemas {
  readonly root: PlainObject;
  readonly #notes: Set<string>;
  readonly #known = new WeakMap<PlainObject, PlainObject>();

  constructor(root: PlainObject, notes: Set<string>) {
    this.root = root;
    this.#notes = notes;
  }

  /**
   * In the result, `$source` is the schema that was referred to and `$name` its name. `oneOf` holds every choice, and
   * `$partial` says that a part could not be read.
   */
  of(schema: unknown): PlainObject {
    if (!isPlainObject(schema)) return {};
    if (!COMBINERS.some((key) => key in schema)) return schema;
    const known = this.#known.get(schema);
    if (known) return known;
    const { $ref, allOf, anyOf, then, else: otherwise, dependentSchemas, dependencies, ...own } = schema;
    // A schema that includes itself meets this entry, and the loop ends.
    this.#known.set(schema, own);
    const parts = [
      ...(typeof $ref === 'string' ? [this.#referredTo($ref)] : []),
      ...listOf(allOf).map((part) => this.#asPartOf(schema, part)),
      ...(anyOf ? [{ oneOf: anyOf }] : []),
    ];
    const conditional = [then, otherwise, ...Object.values(objectOf(dependentSchemas ?? dependencies))];
    const flat = conditional.map((part) => this.of(part)).reduce(withFieldsOf, [...parts, own].reduce(merge));
    this.#known.set(schema, flat);
    return flat;
  }

  /** A subtype often includes the very schema that lists it as a choice, and has then made that choice. */
  #asPartOf(whole: PlainObject, part: unknown): PlainObject {
    const flat = this.of(part);
    const isChosen = listOf(flat.oneOf).some((choice) => lookUp(this.root, textOf(objectOf(choice).$ref)) === whole);
    return isChosen ? { ...flat, oneOf: undefined } : flat;
  }

  #referredTo(reference: string): PlainObject {
    const target = lookUp(this.root, reference);
    if (target === undefined)
      this.#notes.add(`The schema ${reference} is not in the document, so any value is accepted for it.`);
    const named = { $source: target, $name: reference.slice(reference.lastIndexOf('/') + 1) };
    return {
      ...this.of(target),
      ...named,
      ...((target === undefined || UNREAD in objectOf(target)) && { $partial: true }),
    };
  }
}

export function merge(base: PlainObject, over: PlainObject): PlainObject {
  const merged = { ...base, ...over };
  if (base.properties && over.properties) {
    const properties = new Map(Object.entries(objectOf(base.properties)));
    for (const [name, schema] of Object.entries(objectOf(over.properties))) {
      properties.set(name, properties.has(name) ? both(properties.get(name), schema) : schema);
    }
    merged.properties = Object.fromEntries(properties);
    merged.$name = undefined;
  }
  if (isPlainObject(base.items) && isPlainObject(over.items)) merged.items = both(base.items, over.items);
  if (Array.isArray(base.required)) merged.required = [...new Set([...base.required, ...textsOf(over.required)])];
  merged.oneOf =
    base.oneOf && over.oneOf && base.oneOf !== over.oneOf
      ? listOf(base.oneOf).map((choice) => both(choice, { oneOf: over.oneOf }))
      : (over.oneOf ?? base.oneOf);
  if (merged.oneOf === undefined) delete merged.oneOf;
  return merged;
}

const both = (a: unknown, b: unknown): unknown => (a === b ? a : { allOf: [a, b] });

/** The fields that apply only under a condition are offered without it. */
function withFieldsOf(flat: PlainObject, { properties }: PlainObject): PlainObject {
  if (!properties) return flat;
  const own = objectOf(flat.properties);
  const more = Object.entries(objectOf(properties)).flatMap(([name, field]) => {
    if (!Object.hasOwn(own, name)) return [[name, field]];
    return objectOf(field).properties ? [[name, { allOf: [own[name]], else: field }]] : [];
  });
  return { ...flat, properties: { ...own, ...Object.fromEntries(more) } };
}

/** Whether the document lets an object have more fields than it names. */
export function takesOtherFields(flat: PlainObject): boolean {
  const others = flat.additionalProperties ?? flat.unevaluatedProperties;
  const preserves = isTrue(flat['x-kubernetes-preserve-unknown-fields']);
  return isTrue(others) || isPlainObject(others) || !!flat.patternProperties || !!flat.$partial || preserves;
}

export interface Field {
  name: string;
  schema: unknown;
  required: boolean;
}

/** The fields of an object that a request may have, those that are only required included. */
export function fieldsOf(object: PlainObject, flat: FlatSchemas): Field[] {
  const properties = objectOf(object.properties);
  const required = new Set(Array.isArray(object.required) ? textsOf(object.required) : []);
  return [...new Set([...Object.keys(properties), ...required])]
    .map((name) => ({
      name,
      schema: Object.hasOwn(properties, name) ? properties[name] : {},
      required: required.has(name),
    }))
    .filter(({ schema }) => !isTrue(flat.of(schema).readOnly));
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
