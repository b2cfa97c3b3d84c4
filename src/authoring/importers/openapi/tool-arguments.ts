import type { PlainObject } from '../../../base/exact-json.ts';
import { unusedName } from './loose.ts';

/** The arguments of one tool, under names that every model API accepts. */
export class ToolArguments {
  readonly #schemas = new Map<string, PlainObject>();
  readonly #required = new Set<string>();

  /** Gives the argument's name. `place` tells it apart from an earlier one of the same name. */
  add(wireName: string, place: string, schema: PlainObject, required: boolean): string {
    const safe = safeName(wireName) || place;
    const name = unusedName(this.#schemas.has(safe) ? `${safe}_${place}` : safe, this.#schemas);
    // A name in another script leaves no trace in the argument's.
    const lost = /[^\0-\x7f]/.test(wireName) && `${wireName}.`;
    const remark = lost || (name !== safe && place === 'body' && `The body's "${wireName}".`);
    this.#schemas.set(
      name,
      remark ? { ...schema, description: `${remark} ${schema.description ?? ''}`.trim() } : schema,
    );
    if (required) this.#required.add(name);
    return name;
  }

  /** For required arguments that repeat the connection's own credential. */
  relaxCredentials(names: string[]): void {
    for (const name of names) {
      const schema = this.#schemas.get(name);
      if (!/^auth(entication|orization)? token|^(oauth2? )?access token/i.test(String(schema?.description))) continue;
      this.#required.delete(name);
      this.#schemas.set(name, { ...schema, description: 'Leave this out: the connection sends its own token.' });
    }
  }

  /** Closed, since an unknown argument would be dropped without a word. */
  schema(description: string | undefined): PlainObject {
    return {
      type: 'object',
      description,
      properties: Object.fromEntries(this.#schemas),
      required: this.#required.size > 0 ? [...this.#required] : undefined,
      additionalProperties: false,
    };
  }
}

export const argumentExpression = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) ? `\${{ args.${name} }}` : `\${{ args['${name}'] }}`;

export const withRemark = (schema: PlainObject, remark: string): PlainObject => ({
  ...schema,
  description: `${String(schema.description ?? '').replace(/[\p{L}\p{N}`)]$/u, '$&.')} ${remark}`.trim(),
});

/** An empty list or object makes no parameter, so it would pass for a filter and filter nothing. */
export function notEmpty(schema: PlainObject): PlainObject {
  const types = [schema.type].flat();
  return {
    ...schema,
    ...(types.includes('array') && { minItems: schema.minItems ?? 1 }),
    ...(types.includes('object') && !schema.required && { minProperties: 1 }),
    ...(Array.isArray(schema.anyOf) && { anyOf: schema.anyOf.map(notEmpty) }),
  };
}

function safeName(name: string): string {
  const words = name.match(/[\w.-]+/g) ?? [];
  return words
    .join('_')
    .replace(/^__proto__$/, 'proto')
    .slice(0, 52);
}
