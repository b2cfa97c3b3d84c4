import { z } from 'zod';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Path, Report } from '../../base/source-place.ts';
import { valueAt } from '../../base/value-paths.ts';
import { asWritten, type JsonSchema } from '../definition/json-schema.ts';
import { checkShape } from '../definition/shape-problems.ts';
import { hasExpression } from '../expression/template.ts';

// A plug-in's schema describes evaluated values. In a file, any of them may be an expression.

const EXPRESSION: JsonSchema = { type: 'string', pattern: '\\$\\{\\{', field: 'template' };

/** The keys of a step as a file has them. Each takes any value, and describes itself to forms and the JSON Schema. */
export function writtenShape(settings: z.ZodObject): Record<string, z.ZodType> {
  const { properties = {}, required = [] } = asWritten(settings);
  return mapValues(properties, (json, key) => {
    const field = z.unknown().meta(orExpression(json as JsonSchema) as z.GlobalMeta);
    return required.includes(key) ? field : field.optional();
  });
}

/** Reports the faults of the values that are written out. The others are checked when the step runs. */
export function checkWritten(settings: z.ZodObject, written: PlainObject, report: Report): void {
  const isExpression = (value: unknown): boolean => typeof value === 'string' && hasExpression(value);
  const isDecidedLater = (place: Path): boolean =>
    hasExpression(valueAt(written, place)) ||
    place.some((_, end) => isExpression(valueAt(written, place.slice(0, end))));
  try {
    checkShape(settings, written, [], (place, message, remedy) => {
      if (message.startsWith('Unknown key') || !isDecidedLater(place)) report(place, message, remedy);
    });
  } catch (error) {
    // A transform was handed an expression's text in place of its value.
    if (!hasExpression(written)) throw error;
  }
}

function orExpression(json: JsonSchema): JsonSchema {
  const { description, default: fallback, examples, field, ...rules } = json;
  const notes = { description, default: fallback, examples };
  const variants = rules.anyOf ?? rules.oneOf;
  const hasNoRules = !rules.type && !rules.enum && !variants;
  // A reference would point into the plug-in's own schema, which the file's does not hold.
  if (hasNoRules || JSON.stringify(rules).includes('"$ref"')) return { ...notes, field: field ?? 'value' };
  if (rules.type === 'string' && !rules.enum && !('const' in rules))
    return { ...notes, type: 'string', field: field ?? 'template' };
  if (rules.type === 'object' && !rules.properties)
    return { ...notes, field: field ?? 'map', anyOf: [{ type: 'object' }, EXPRESSION] };
  return { ...notes, field, anyOf: [...(variants ?? [rules]).map(withInnerExpressions), EXPRESSION] };
}

function withInnerExpressions(rules: JsonSchema): JsonSchema {
  const inner = (json: unknown): JsonSchema => orExpression(json as JsonSchema);
  const { properties, items } = rules;
  if (properties) return { ...rules, properties: mapValues(properties, inner) };
  return items ? { ...rules, items: Array.isArray(items) ? items.map(inner) : inner(items) } : rules;
}

function mapValues<From, To>(map: Record<string, From>, change: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}
