import { isPlainObject, type PlainObject, writeJson } from '../../../base/exact-json.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import type { BodyFields, BodyVariant } from '../../../workflow/steps/http/body-fields.ts';
import { distinct } from './constraints.ts';
import { fieldsOf, takesOtherFields } from './flat-schemas.ts';
import type { InputSchemas } from './input-schemas.ts';
import { listOf, mapOf, shorten, textOf } from './loose.ts';
import { argumentExpression, type ToolArguments, withRemark } from './tool-arguments.ts';

/** One form that a body may take. */
export interface BodyForm {
  schema: PlainObject;
  key: 'json' | 'form' | 'multipart';
}

export interface BodyArguments {
  value: Record<string, string>;
  bodyFields: BodyFields | undefined;
  /** For the tool's input as a whole. */
  description: string | undefined;
}

export interface BodyOptions {
  /** The request has a body even when no field is given. */
  required: boolean;
  /** Adjusts the schema of a field that is an argument. */
  adjust(name: string, schema: PlainObject): PlainObject;
}

interface Written extends BodyForm {
  fields: Map<string, { schema: PlainObject; required: boolean }>;
}

const LONGEST_FORM_TEXT = 120;

/** Makes an argument of each field that any form has. The step checks that those given belong to one form. */
export function bodyArguments(
  given: BodyForm[],
  { required, adjust }: BodyOptions,
  args: ToolArguments,
  schemas: InputSchemas,
): BodyArguments {
  const forms = given.map((form): Written => {
    const fields = fieldsOf(form.schema, schemas.flat).map(({ name, schema, required }) => {
      return [name, { required, schema: schemas.writeField(schema, required, form.key === 'multipart') }] as const;
    });
    return { ...form, fields: new Map(fields) };
  });
  const names = [...new Set(forms.flatMap(({ fields }) => [...fields.keys()]))];
  const variants = forms.map((form) => variantOf(form, forms));
  const labels = labelsOf(forms, variants);
  const labelled = (some: Written[]): string =>
    [...new Set(some.map((form) => labels[forms.indexOf(form)]))].join(', ');

  const value = names.map((name) => {
    const having = forms.filter(({ fields }) => fields.has(name));
    const needing = having.filter(({ fields }) => fields.get(name)?.required);
    const always = needing.length === forms.length;
    const isShared = having.length === forms.length;
    const remarks = [
      !isShared && `Only for ${labelled(having)}${needing.length === having.length ? ', and required there' : ''}.`,
      !always &&
        needing.length > 0 &&
        (isShared || needing.length < having.length) &&
        `Required for ${labelled(needing)}.`,
      always && !required && 'Required unless the request has no body.',
    ].filter((remark) => remark !== false);
    const schema = adjust(name, anyOf(having.map(({ fields }) => fields.get(name)?.schema ?? {})));
    const argument = args.add(name, 'body', remarks.reduce(withRemark, schema), always && required);
    return [escapeTemplate(name), argumentExpression(argument)];
  });

  const checks = distinct(variants);
  const needsCheck = checks.length > 1 || (!required && !!checks[0]?.required);
  const others = otherFields(forms, schemas);
  const bodyFields = {
    optional: !required || undefined,
    others: others && argumentExpression(args.add('other_fields', 'body', others, false)),
    variants: needsCheck ? checks : undefined,
  };
  return {
    value: Object.fromEntries(value),
    bodyFields: Object.values(bodyFields).some(Boolean) ? bodyFields : undefined,
    description: checks.length > 1 ? `The body has one of these forms: ${overview(forms, labels)}.` : undefined,
  };
}

function variantOf({ fields, key }: Written, forms: Written[]): BodyVariant {
  const names = [...fields.keys()];
  const required = names.filter((name) => fields.get(name)?.required);
  // The step leaves free a field that no variant names.
  const isFree = (name: string): boolean => forms.every((form) => form.fields.get(name)?.required === false);
  const optional = names.filter((name) => !required.includes(name) && !isFree(name));
  const when = [...fields].map(([name, { schema }]): [string, unknown[] | undefined] => {
    const others = forms.map((form) => form.fields.get(name)?.schema ?? schema);
    const differs = others.some((other) => writeJson(other.enum) !== writeJson(schema.enum));
    return [name, differs && Array.isArray(schema.enum) ? schema.enum : undefined];
  });
  return {
    when: mapOf(when),
    required: required.length > 0 ? required : undefined,
    optional: optional.length > 0 ? optional : undefined,
    multipart: (key === 'multipart' && forms[0]?.key !== 'multipart') || undefined,
  };
}

/** A form is known by the value that chooses it, or else by its name in the document. */
function labelsOf(forms: Written[], variants: BodyVariant[]): string[] {
  return forms.map(({ schema }, index) => {
    const { when = {}, required = [], multipart } = variants[index] ?? {};
    const [name, values] =
      Object.entries(when).find(([one, { length }]) => required.includes(one) && length <= 3) ?? [];
    const own = values
      ? `${name} ${values.map((value) => writeJson(value)).join(' or ')}`
      : textOf(schema.title ?? schema.$name);
    return multipart ? `an upload${values ? ` with ${own}` : ''}` : own || `form ${index + 1}`;
  });
}

function overview(forms: Written[], labels: string[]): string {
  const texts = forms.map(({ schema }) => shorten(textOf(schema.description), LONGEST_FORM_TEXT).replace(/\s+/g, ' '));
  return [...new Set(labels.map((label, index) => (texts[index] ? `${label} (${texts[index]})` : label)))].join('; ');
}

/** One schema for a field that the forms describe differently. */
function anyOf(all: PlainObject[]): PlainObject {
  const { description } = all.find((schema) => schema.description) ?? {};
  const shapes = distinct(all.map((schema) => ({ ...schema, description: undefined })));
  const [first = {}] = shapes;
  if (shapes.length === 1) return { ...first, description };
  const differInValues =
    all.every((schema) => schema.enum) && distinct(shapes.map((one) => ({ ...one, enum: 0 }))).length === 1;
  if (differInValues) return { ...first, description, enum: distinct(all.flatMap((schema) => listOf(schema.enum))) };
  return { anyOf: distinct(all) };
}

function otherFields(forms: Written[], schemas: InputSchemas): PlainObject | undefined {
  const open = forms.filter(({ schema, fields }) => takesOtherFields(schema) || fields.size === 0);
  const [first] = open;
  if (!first) return undefined;
  const { additionalProperties, patternProperties } = first.schema;
  const patterns = isPlainObject(patternProperties) ? `, such as ${Object.keys(patternProperties).join(' or ')}` : '';
  const isTyped = open.length === 1 && isPlainObject(additionalProperties) && !patterns;
  return {
    type: 'object',
    description: `More fields of the body, under other names${patterns}.`,
    additionalProperties: isTyped
      ? schemas.writeField(additionalProperties, false, first.key === 'multipart')
      : undefined,
  };
}
