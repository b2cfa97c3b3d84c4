import { asWritten, type JsonSchema } from '../definition/json-schema.ts';
import type { Holds, WrittenRules } from '../written.ts';
import type { PluginConnection } from './define.ts';

function* markedSecret(schema: JsonSchema, path: string[]): Generator<[string, Holds]> {
  if (schema.field === 'secret') yield [path.join('.'), 'secret'];
  for (const [key, inner] of Object.entries(schema.properties ?? {}))
    yield* markedSecret(Object(inner), [...path, key]);
  for (const inner of [schema.items, schema.anyOf, schema.oneOf].flat())
    if (inner) yield* markedSecret(Object(inner), path);
}

/** A setting that the form treats as a secret is one, with no need to say so twice. */
export function credentialsOf({
  settings,
  credentials,
}: Pick<PluginConnection, 'settings' | 'credentials'>): WrittenRules['credentials'] {
  return { ...Object.fromEntries(markedSecret(asWritten(settings), [])), ...credentials };
}
