import { messageOf } from '../../base/errors.ts';
import { isPlainObject, type PlainObject, parseJson } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { ADMITS_MORE } from '../../workflow/json-schema/open-ended.ts';

/** Reads the arguments as a model wrote them. Some write nothing for a tool that takes none. */
export function parseArguments(written: string): { args: PlainObject; fault?: string } {
  try {
    const args: unknown = parseJson(written.trim() || '{}');
    return isPlainObject(args) ? { args } : { args: {}, fault: 'they must be one JSON object' };
  } catch (error) {
    return { args: {}, fault: `they are not valid JSON (${messageOf(error)})` };
  }
}

/** JSON Schema lets unlisted fields pass, but the tool would ignore one, and the model would trust a filter that never applied. */
export function inventedFields(args: PlainObject, schema: PlainObject): string[] {
  const known = Object.keys(isPlainObject(schema.properties) ? schema.properties : {});
  if (known.length === 0 || ADMITS_MORE.some((keyword) => keyword in schema)) return [];
  return Object.keys(args)
    .filter((name) => !known.includes(name) && ![schema.required].flat().includes(name))
    .slice(0, 20)
    .map((name) => `"${name.slice(0, 200)}" is not a known field (${suggestName(name, known)})`);
}
