import type { PlainObject } from '../../../base/exact-json.ts';
import { typeOf } from '../../../catalog/discovery/typescript.ts';
import { FlatSchemas } from './flat-schemas.ts';
import { objectOf, textOf } from './loose.ts';
import type { OperationDetails } from './operations.ts';
import { isJsonType } from './parameter-settings.ts';

const LONGEST_TYPE = 2500;

/** Writes a document's replies as TypeScript, for `returns` and `types`. Unlike an `output`, they are not enforced. */
export class ReplyTypes {
  readonly #flat: FlatSchemas;
  readonly #names = new Map<unknown, string>();
  readonly #schemas = new Map<string, PlainObject>();

  constructor(root: PlainObject) {
    // A fault in a reply's schema changes no request, so it is not worth a note.
    this.#flat = new FlatSchemas(root, new Set());
  }

  /** `undefined` when the document does not say. */
  of(method: string, { replies }: OperationDetails): string | undefined {
    const schema = replies
      .flatMap(({ schema, content }) => [
        schema,
        ...Object.entries(objectOf(content)).map(
          ([type, media]) => (isJsonType(type) || type === '*/*') && objectOf(media).schema,
        ),
      ])
      .find(Boolean);
    const type = method === 'HEAD' ? 'any' : this.#write(schema);
    if (type === 'any' || type === 'object') return undefined;
    // A page that is not the last comes wrapped, with the way to the next.
    return method === 'GET' && type.endsWith('[]') ? `${type}|{more:string,items:${type}}` : type;
  }

  /** The named types that the replies so far use. */
  declarations(): Record<string, string> | undefined {
    // A map's loop also visits what is added during it.
    const types: [string, string][] = [];
    for (const [name, schema] of this.#schemas) types.push([name, this.#write({ ...schema, $name: undefined })]);
    return types.length > 0 ? Object.fromEntries(types.sort(([a], [b]) => (a < b ? -1 : 1))) : undefined;
  }

  #write(schema: unknown): string {
    let type = 'any';
    for (const depth of [3, 2, 1]) {
      type = typeOf(schema, { depth, allRequired: true, resolve: this.#resolve });
      if (type.length <= LONGEST_TYPE) break;
    }
    return type;
  }

  readonly #resolve = (given: PlainObject): PlainObject | string => {
    const schema = this.#flat.of(given);
    if (!schema.$name || !(schema.properties || schema.oneOf)) return schema;
    let name = this.#names.get(schema.$source);
    if (!name) {
      const parts = textOf(schema.$name)
        .split('.')
        .map((part) => part.replace(/(?:^|[^A-Za-z\d]+)(.?)/g, (_, first) => first.toUpperCase()));
      // Of `io.k8s.api.core.v1.Pod`, as little as tells it apart.
      const names = parts.map((_, at) =>
        parts
          .slice(-1 - at)
          .join('')
          .replace(/^(?=\d|$)/, 'T'),
      );
      name = names.find((one) => !this.#schemas.has(one)) ?? `${names[0]}_${this.#schemas.size}`;
      this.#names.set(schema.$source, name);
      this.#schemas.set(name, schema);
    }
    return name;
  };
}
