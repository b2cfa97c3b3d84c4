import type { z } from 'zod';
import type { StepKind } from '../engine/step-kind.ts';
import { asWritten, type JsonSchema } from './json-schema.ts';
import { builtInKinds } from './kinds.ts';
import { commonStepSettings } from './step-schema.ts';

const FIELD_NAMES: Record<string, string> = {
  steps: 'steps',
  template: 'text',
  condition: 'one expression',
  value: 'any value',
  map: 'map',
  duration: 'duration',
  size: 'size',
  connection: "a connection's name",
  jsonSchema: 'JSON Schema',
  sql: 'SQL',
  code: 'TypeScript',
};

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  integer: 'whole number',
  array: 'list',
  object: 'map',
};

/** The reference for every step kind, as Markdown. */
export function stepReference({ steps: stepKinds } = builtInKinds): string {
  const sections = [
    '# Steps',
    'A workflow is a list of steps that run in order. Each step has one kind key. Most values may hold [expressions](expressions.md).',
    '<!-- Written from the schemas in src/workflow/steps by scripts/write-reference.mjs. -->',
    table(
      ['Kind', 'What it does'],
      stepKinds.map(({ name, summary }) => [`[\`${name}\`](#${name})`, summary]),
    ),
    '## Settings of every step',
    'These go beside the kind key. Durations are written `500ms`, `30s` or `5m`.',
    settingsTable(commonStepSettings),
    ...stepKinds.flatMap(kindSection),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function kindSection({ name, summary, output, example, settings }: StepKind): string[] {
  const json = asWritten(settings);
  const forms = formsOf(json);
  const shortForm = forms.find((form) => !form.properties && rowsOf(form, '').length === 0);
  const described = shortForm?.description ?? json.description ?? '';
  const alternative = forms.length > 1 ? ' Or write a map of these settings.' : '';
  return [
    `## ${name}`,
    summary,
    example && `\`\`\`yaml\n- ${example.trimEnd().replaceAll('\n', '\n  ')}\n\`\`\``,
    shortForm ? `**Value** (${typeOf(shortForm)}). ${described}${alternative}`.trimEnd() : '',
    json.type === 'array' && !shortForm ? 'The value is a list, and each item has some of these settings.' : '',
    settingsTable(settings),
    `**Output.** ${output}`,
  ];
}

const formsOf = (schema: JsonSchema): JsonSchema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

function settingsTable(settings: z.ZodType): string {
  const rows = rowsOf(asWritten(settings), '');
  return rows.length > 0 ? table(['Setting', 'Type', 'Default', 'Meaning'], rows) : '';
}

/** A nested setting has a row of its own only if its description adds something to its parent's. */
function rowsOf(schema: JsonSchema, prefix: string): string[][] {
  const forms = formsOf(schema);
  // Among several shapes of map, a setting is required only in its own.
  const oneShape = forms.filter((form) => form.properties).length === 1;
  return forms.flatMap((form) => {
    if (form.type === 'array' && form.items) return rowsOf(form.items as JsonSchema, prefix);
    return Object.entries((form.properties ?? {}) as Record<string, JsonSchema>).flatMap(([key, setting]) => {
      if (prefix && !setting.description) return [];
      const required = oneShape && form.required?.includes(key) ? 'required' : '';
      const fallback = setting.default === undefined ? required : code(setting.default);
      const meaning = setting.description ?? '';
      return [[code(prefix + key), typeOf(setting), fallback, meaning], ...rowsOf(setting, `${prefix}${key}.`)];
    });
  });
}

function typeOf(schema: JsonSchema): string {
  const named = FIELD_NAMES[String(schema.field)];
  if (named) return named;
  const forms = formsOf(schema);
  if (forms.length > 1) return [...new Set(forms.map(typeOf))].join(' or ');
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map(code).join(', ');
  return [schema.type ?? 'any value']
    .flat()
    .map((type) => TYPE_NAMES[type] ?? type)
    .join(' or ');
}

const code = (value: unknown): string => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [heading, heading.map(() => '---'), ...rows].map(line).join('\n');
}
