import { ExactNumber, isPlainObject, longNumberIn, type PlainObject } from '../../base/exact-json.ts';
import { HOLDS } from './holds.ts';

// A result gives a long number as text, and an argument's schema turns that text into a number again. In free-form JSON
// no schema says which texts were numbers, so there a long number carries a label: `{ "$number": "9007199254740993" }`.

/** Data that happens to look like a label gains a `$` on its way out, and loses it on its way back. */
const LABEL = /^\$+number$/;
const MAY_HOLD_LABEL = '$number"';
const SAYS_WHAT_IT_IS = ['enum', 'const', 'pattern', 'properties', 'prefixItems', '$ref', HOLDS];

/** The fields of a result that a caller may send back as free-form JSON. */
export interface FreeFormFields {
  /** Those that the tool declares, which may themselves be a number. */
  declared: readonly string[];
  /** Those named like a free-form argument. An argument with no type is often an id, so only what is inside them counts. */
  inferred: ReadonlySet<string>;
}

/** The names of the arguments, and of fields in them, that take an object or a list with anything inside. */
export function freeFormArguments(inputs: unknown[]): Set<string> {
  const names = new Set<string>();
  const visit = (schema: unknown): void => {
    if (!isPlainObject(schema)) return;
    for (const [name, field] of Object.entries(isPlainObject(schema.properties) ? schema.properties : {})) {
      if (isFreeForm(field)) names.add(name);
      visit(field);
    }
    for (const inner of [schema.items, ...choicesOf(schema), ...Object.values(schema.$defs ?? {})]) visit(inner);
  };
  for (const input of inputs) visit(input);
  return names;
}

const choicesOf = (schema: PlainObject): unknown[] =>
  [schema.anyOf ?? [], schema.oneOf ?? [], schema.allOf ?? []].flat();

function isFreeForm(schema: unknown): boolean {
  if (!isPlainObject(schema)) return schema !== false;
  if (SAYS_WHAT_IT_IS.some((keyword) => keyword in schema)) return false;
  const choices = choicesOf(schema);
  if (choices.length > 0) return choices.some(isFreeForm);
  const types = [schema.type ?? ['object', 'array']].flat();
  return (
    (types.includes('object') && isFreeForm(schema.additionalProperties)) ||
    (types.includes('array') && isFreeForm(schema.items))
  );
}

export const mayHoldLabel = (json: string): boolean => json.includes(MAY_HOLD_LABEL);

function labelIn(value: PlainObject): { key: string; number: ExactNumber } | undefined {
  const [key = '', ...others] = Object.keys(value);
  const digits = value[key];
  if (others.length > 0 || !LABEL.test(key) || typeof digits !== 'string') return undefined;
  const number = longNumberIn(digits);
  return number && { key, number };
}

const mapMembers = (value: PlainObject, change: (inner: unknown, key: string) => unknown): PlainObject =>
  Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, change(inner, key)]));

/** A copy of a result, in which the long numbers of these fields have labels. */
export function withLabels(value: unknown, fields: FreeFormFields, inside = false): unknown {
  if (value instanceof ExactNumber) return inside ? { $number: value.digits } : value;
  if (Array.isArray(value)) return value.map((item) => withLabels(item, fields, inside));
  if (!isPlainObject(value)) return value;
  const label = labelIn(value);
  if (label) return { [`$${label.key}`]: label.number.digits };
  return mapMembers(value, (inner, key) => {
    const isFree = fields.declared.includes(key) || (fields.inferred.has(key) && !(inner instanceof ExactNumber));
    return withLabels(inner, fields, inside || isFree);
  });
}

/** A copy of an argument, with the number that each label stands for. */
function withoutLabels(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutLabels);
  if (!isPlainObject(value)) return value;
  const label = labelIn(value);
  if (!label) return mapMembers(value, withoutLabels);
  return label.key === '$number' ? label.number : { [label.key.slice(1)]: label.number.digits };
}

export const argumentsWithoutLabels = (args: PlainObject): PlainObject => mapMembers(args, withoutLabels);
