import type { PlainObject } from '../../base/plain-object.ts';
import { unusedName } from './loose.ts';

/** The arguments of one tool, under names that every model API accepts. */
export class ToolArguments {
  readonly #schemas = new Map<string, PlainObject>();
  readonly #required = new Set<string>();
  /** Set when body fields are arguments: an unknown one would otherwise be dropped without a word. */
  closed = false;

  has(name: string): boolean {
    return this.#schemas.has(safeName(name));
  }

  /** Gives the argument's name. `place` tells it apart from an earlier one of the same name. */
  add(wireName: string, place: string, schema: PlainObject, required: boolean): string {
    const safe = safeName(wireName) || place;
    const name = unusedName(this.#schemas.has(safe) ? `${safe}_${place}` : safe, this.#schemas);
    // A name in another script leaves no trace in the argument's.
    const lost = /[^\0-\x7f]/.test(wireName);
    this.#schemas.set(
      name,
      lost ? { ...schema, description: `${wireName}. ${schema.description ?? ''}`.trim() } : schema,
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

  schema(): PlainObject | undefined {
    if (this.#schemas.size === 0) return undefined;
    return {
      type: 'object',
      properties: Object.fromEntries(this.#schemas),
      required: this.#required.size > 0 ? [...this.#required] : undefined,
      additionalProperties: this.closed ? false : undefined,
    };
  }
}

export const argumentExpression = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) ? `\${{ args.${name} }}` : `\${{ args['${name}'] }}`;

function safeName(name: string): string {
  const words = name.match(/[\w.-]+/g) ?? [];
  return words
    .join('_')
    .replace(/^__proto__$/, 'proto')
    .slice(0, 52);
}
