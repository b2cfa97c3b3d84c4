import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import { ADMITS_MORE } from '../workflow/json-schema/open-ended.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import type { Run } from './run.ts';

const MOST = { names: 10, characters: 64 };

const knownNames = new WeakMap<object, Set<string> | null>();

function namesIn(schema: PlainObject): Set<string> | null {
  const names = new Set(Object.keys(isPlainObject(schema.properties) ? schema.properties : {}));
  const takesAnything = names.size === 0 && schema.additionalProperties !== false;
  return takesAnything || ADMITS_MORE.some((keyword) => schema[keyword]) ? null : names;
}

/** Notes the arguments that the tool's schema does not name. Most tools ignore them, so nothing else would tell. */
export function noteUnknownArguments({ operation, call, record }: Run): void {
  const schema = (operation as Partial<Tool>).listing?.inputSchema;
  if (!schema) return;
  let known = knownNames.get(schema);
  if (known === undefined) {
    known = namesIn(schema);
    knownNames.set(schema, known);
  }
  if (!known) return;
  let unknown: string[] | undefined;
  for (const name in call.args) {
    if (known.has(name)) continue;
    unknown ??= [];
    // A name that was cut could end in the start of a secret, which masking would miss.
    if (unknown.push(name.length > MOST.characters ? '…' : name) === MOST.names) break;
  }
  if (unknown) record.note({ unknownArguments: unknown });
}
