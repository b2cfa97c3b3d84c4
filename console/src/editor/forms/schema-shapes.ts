import { ExactNumber, isPlainObject, type PlainObject } from '../../../../src/base/exact-json.ts';
import type { FormSchema } from '../../../../src/serve/api/editor/form-schema.ts';

export const asMap = (value: unknown): PlainObject => (isPlainObject(value) ? value : {});
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asText = (value: unknown): string => (typeof value === 'string' ? value : '');

export const choicesOf = (schema: FormSchema): unknown[] | undefined =>
  'const' in schema ? [schema.const] : schema.type === 'boolean' ? [true, false] : schema.enum;

/** The shapes that a setting may take. One marked with a `field` has a control that covers them all. */
export function variantsOf(schema: FormSchema): FormSchema[] {
  const variants = schema.field ? undefined : (schema.anyOf ?? schema.oneOf);
  const choices = variants?.map(choicesOf);
  if (choices?.every((each) => each !== undefined)) return [{ enum: choices.flat() }];
  return variants?.flatMap(variantsOf) ?? [schema];
}

function fits(schema: FormSchema, value: unknown): boolean {
  if (value instanceof ExactNumber) return fits(schema, 0);
  if (schema.enum) return schema.enum.includes(value);
  if (Array.isArray(schema.type)) return schema.type.includes(typeof value);
  if (schema.type === 'integer') return typeof value === 'number';
  if (schema.type === 'array' || Array.isArray(value)) return schema.type === 'array' && Array.isArray(value);
  return schema.type === undefined || schema.type === typeof value;
}

/** The shape that `value` has, or comes nearest to. */
export function variantFor(schema: FormSchema, value: unknown): FormSchema {
  const variants = variantsOf(schema);
  const known = (variant: FormSchema) => Object.keys(asMap(value)).filter((key) => variant.properties?.[key]).length;
  const fitting = variants.filter((variant) => fits(variant, value)).sort((a, b) => known(b) - known(a));
  return fitting[0] ?? variants[0] ?? schema;
}

/** The schema of each value in a map whose keys are the author's own. */
export const entrySchema = ({ additionalProperties, properties }: FormSchema): FormSchema | undefined =>
  !properties && typeof additionalProperties === 'object' ? additionalProperties : undefined;

/** The least that a new setting can start as. */
export function blankOf(whole: FormSchema): unknown {
  const [schema = whole] = variantsOf(whole);
  if (schema.default !== undefined) return schema.default;
  if (schema.field === 'condition') return '${{ true }}';
  if (schema.field === 'jsonSchema') return { type: 'object' };
  const choices = choicesOf(schema);
  if (choices) return choices[0];
  if (schema.type === 'array') return schema.minItems && schema.items ? [blankOf(schema.items)] : [];

  if (schema.type === 'number' || schema.type === 'integer') return Math.max(schema.minimum ?? 1, 1);
  if (schema.type !== 'object') return '';
  if (entrySchema(schema)?.field === 'steps') return { first: [], second: [] };
  return Object.fromEntries((schema.required ?? []).map((key) => [key, blankOf(schema.properties?.[key] ?? {})]));
}

/** A setting in another of its shapes. A short form is the long one's first part, as `fail: text` is its `message`. */
export function converted(value: unknown, to: FormSchema): unknown {
  const [first, part = {}] = Object.entries(to.properties ?? {})[0] ?? [];
  if (first) return fits(part, value) && value !== undefined ? { [first]: value } : blankOf(to);
  return Object.values(asMap(value)).find((inner) => fits(to, inner)) ?? blankOf(to);
}

/** `base`, or the first of `base_2`, `base_3`, … that is free. */
export function freeName(base: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  const stem = base.replace(/_\d+$/, '');
  let name = base;
  for (let count = 2; names.has(name); count++) name = `${stem}_${count}`;
  return name;
}
