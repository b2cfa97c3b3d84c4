import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { type FlatSchemas, merge, typesOf } from './flat-schemas.ts';
import { listOf, mapOf, objectOf, textOf } from './loose.ts';
import { lookUp } from './references.ts';

export interface Choices {
  list: PlainObject[];
  /** The same for every use of one schema, to notice a schema inside itself. */
  identity: object;
}

const SHARED_KEYS = [
  'type',
  'properties',
  'required',
  'additionalProperties',
  'patternProperties',
  'items',
  '$partial',
];
const MOST_LEAVES = 200;
const DEEPEST = 5;

/** The forms that a value may take: the choices of `oneOf` and `anyOf`, and the subtypes of a discriminator. */
export class Variants {
  readonly #flat: FlatSchemas;
  readonly #known = new WeakMap<PlainObject, Choices | undefined>();
  #heirs: Map<unknown, PlainObject[]> | undefined;

  constructor(flat: FlatSchemas) {
    this.#flat = flat;
  }

  /** Each choice is whole: it has the fields that all share, and its own value of the discriminator. */
  of(schema: PlainObject): Choices | undefined {
    if (!schema.oneOf && !schema.discriminator) return undefined;
    if (!this.#known.has(schema)) this.#known.set(schema, this.#choices(schema));
    return this.#known.get(schema);
  }

  /** With choices inside choices opened too. `undefined` when there are too many. */
  leaves(schema: PlainObject, depth = 0): PlainObject[] | undefined {
    const choices = this.of(schema);
    if (!choices) return [schema];
    const leaves: PlainObject[] = [];
    for (const choice of choices.list) {
      const inner = depth < DEEPEST ? this.leaves(choice, depth + 1) : undefined;
      if (!inner || leaves.push(...inner) > MOST_LEAVES) return undefined;
    }
    return leaves;
  }

  #choices(schema: PlainObject): Choices | undefined {
    const listed = listOf(schema.oneOf);
    const written = listed.length > 0 ? listed : this.#subtypes(schema);
    if (written.length === 0) return undefined;
    const hasShared = schema.properties || schema.required || schema.items;
    const shared = objectOf(hasShared && mapOf(SHARED_KEYS.map((key) => [key, schema[key]])));
    const list = written.map((one) => {
      const choice = this.#flat.of(one);
      const types = typesOf(choice);
      const fits = types.length === 0 || types.includes(schema.items ? 'array' : 'object');
      const whole = this.#tagged(fits ? merge(shared, choice) : choice, choice, schema.discriminator);
      return {
        ...whole,
        $name: choice.$name,
        discriminator: whole.oneOf && (whole.discriminator ?? schema.discriminator),
      };
    });
    return {
      list,
      identity: listed.length > 0 ? Object(schema.oneOf) : Object(schema.$source ?? schema.discriminator),
    };
  }

  /** Without `oneOf`, the choices are the schemas that the mapping names, and those that include this one. */
  #subtypes({ discriminator, $source, $name }: PlainObject): PlainObject[] {
    const family = new Map<unknown, PlainObject>();
    const add = (reference: PlainObject): void => {
      const target = this.#flat.of(reference).$source;
      if (!isPlainObject(target) || family.has(target)) return;
      family.set(target, reference);
      this.#heirsOf(target).forEach(add);
    };
    this.#heirsOf($source).forEach(add);
    const mapped = Object.values(objectOf(objectOf(discriminator).mapping));
    // A subtype inherits the mapping, but its siblings are no forms of it.
    const declares =
      !$source || [$source, ...listOf(objectOf($source).allOf)].some((part) => objectOf(part).discriminator);
    if (declares) for (const target of mapped) add({ $ref: referenceTo(textOf(target)) });
    if (family.size === 0 || mapped.length > 0 || family.has($source)) return [...family.values()];
    return [...family.values(), { ...this.#flat.of($source), $source, $name }];
  }

  #heirsOf(base: unknown): PlainObject[] {
    const { root } = this.#flat;
    if (!this.#heirs) {
      this.#heirs = new Map();
      for (const home of ['#/definitions', '#/components/schemas']) {
        for (const [name, schema] of Object.entries(objectOf(lookUp(root, home)))) {
          const $ref = `${home}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;
          for (const part of listOf(objectOf(schema).allOf)) {
            const parent = lookUp(root, textOf(objectOf(part).$ref));
            if (parent) this.#heirs.set(parent, [...(this.#heirs.get(parent) ?? []), { $ref }]);
          }
        }
      }
    }
    return this.#heirs.get(base) ?? [];
  }

  /** Narrows the discriminator to the values that choose this variant, which often only the mapping gives. */
  #tagged(whole: PlainObject, choice: PlainObject, discriminator: unknown): PlainObject {
    const name = textOf(objectOf(discriminator).propertyName ?? discriminator);
    if (!name || !choice.$source) return whole;
    const mapped = Object.entries(objectOf(objectOf(discriminator).mapping))
      .filter(([, target]) => lookUp(this.#flat.root, referenceTo(textOf(target))) === choice.$source)
      .map(([value]) => value);
    if (mapped.length === 0 && whole.oneOf) return whole;
    const source = objectOf(choice.$source);
    const ownValue = textOf(source['x-discriminator-value'] ?? source['x-ms-discriminator-value'] ?? choice.$name);
    const values = mapped.length > 0 ? mapped : [ownValue];
    const field = this.#flat.of(objectOf(whole.properties)[name]);
    const stated = 'const' in field ? [field.const] : listOf(field.enum);
    // Where the variant states other values than its name, the API goes by those.
    if (stated.length > 0 && !values.every((value) => stated.map(String).includes(value))) return whole;
    const tag = { ...field, type: field.type ?? 'string', enum: values, readOnly: false };
    return {
      ...whole,
      properties: { ...objectOf(whole.properties), [name]: tag },
      required: [...(Array.isArray(whole.required) ? whole.required : []), name],
    };
  }
}

const referenceTo = (target: string): string => (target.includes('/') ? target : `#/components/schemas/${target}`);
