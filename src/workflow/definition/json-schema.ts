import { z } from 'zod';
import type { StepKind } from '../engine/step-kind.ts';
import { builtInKinds } from './kinds.ts';
import { promptSchema, resourceSchema, serverSchema, toolSchema } from './server-schema.ts';
import { serviceSchema } from './service-schema.ts';
import { commonStepSettings } from './step-schema.ts';
import { triggerSchema } from './trigger-schema.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const link = (name: string): JsonSchema => ({ $ref: `#/definitions/${name}` });
const EXPRESSION: JsonSchema = { type: 'string', pattern: '\\$\\{\\{' };

/**
 * The JSON Schema (draft 7, which every YAML editor reads) of a server file. `definitions` holds `tool`, `resource`,
 * `prompt`, `trigger`, `connection` and `step`; the `oneOf` of the last two has an entry for each kind, with its name as `title`.
 * The extra keyword `field` says which control a form should show.
 */
export function serverFileJsonSchema(kinds = builtInKinds): JsonSchema {
  const file = asWritten(serverSchema);
  // A section with all of its entries commented out is read as null.
  const section = (name: string, entry: string): JsonSchema => ({
    ...(file.properties?.[name] as JsonSchema),
    type: ['object', 'null'],
    additionalProperties: link(entry),
  });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Patchbay server file',
    ...file,
    properties: {
      ...file.properties,
      connections: section('connections', 'connection'),
      service: {
        description: serverSchema.shape.service.description,
        ...allowingExpressions(asWritten(serviceSchema)),
      },
      tools: section('tools', 'tool'),
      resources: section('resources', 'resource'),
      prompts: section('prompts', 'prompt'),
      triggers: section('triggers', 'trigger'),
    },
    definitions: {
      tool: asWritten(toolSchema),
      resource: asWritten(resourceSchema),
      prompt: asWritten(promptSchema),
      trigger: asWritten(triggerSchema),
      connection: {
        oneOf: kinds.connections.map(({ key, summary, settings }) => ({
          ...allowingExpressions(asWritten(settings)),
          title: key,
          description: summary,
        })),
      },
      step: stepJsonSchema(kinds.steps),
    },
  };
}

/** A schema as a file's author writes its values, before defaults and conversions. */
export function asWritten(schema: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (jsonSchema.field === 'steps') jsonSchema.items = link('step');
      if (zodSchema instanceof z.ZodString && zodSchema.def.coerce) jsonSchema.type = ['string', 'number', 'boolean'];
    },
  });
  return json;
}

function stepJsonSchema(stepKinds: readonly StepKind[]): JsonSchema {
  const kinds = stepKinds.map(({ name, summary, settings }) => {
    const json = asWritten(settings);
    return [name, { ...json, description: `${summary} ${json.description ?? ''}`.trim() }];
  });
  return {
    type: 'object',
    properties: { ...Object.fromEntries(kinds), ...asWritten(commonStepSettings).properties },
    additionalProperties: false,
    oneOf: stepKinds.map(({ name, summary }) => ({ title: name, description: summary, required: [name] })),
  };
}

/** In a connection or a service any setting may come from `env`, and is checked once it has. */
function allowingExpressions(schema: JsonSchema): JsonSchema {
  const inner = { ...schema };
  if (schema.anyOf) inner.anyOf = schema.anyOf.map(allowingExpressions);
  if (schema.oneOf) inner.oneOf = schema.oneOf.map(allowingExpressions);
  if (schema.properties) {
    const settings = Object.entries(schema.properties).map(([key, value]) => [key, orExpression(value as JsonSchema)]);
    inner.properties = Object.fromEntries(settings);
  }
  return inner;
}

function orExpression(schema: JsonSchema): JsonSchema {
  if (schema.type === 'string' && !schema.enum && !schema.pattern && !schema.format) return schema;
  const { description, field, default: fallback, ...rules } = allowingExpressions(schema);
  return { description, field, default: fallback, anyOf: [rules, EXPRESSION] };
}
