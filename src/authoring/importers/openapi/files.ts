import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { type FlatSchemas, typesOf } from './flat-schemas.ts';
import { listOf, objectOf, textOf } from './loose.ts';

const DEEPEST = 3;
const SAYS_SOMETHING = [
  'type',
  'properties',
  'additionalProperties',
  'items',
  'oneOf',
  'enum',
  'const',
  'format',
  '$partial',
];

/** What a model gives for an upload: the `http` step takes either form. */
export const fileForms = (mediaTypes?: string[]): PlainObject[] => [
  { type: 'string', description: "The file's text." },
  {
    type: 'object',
    properties: {
      filename: { type: 'string' },
      mediaType: { type: 'string', enum: mediaTypes },
      text: { type: 'string' },
      base64: { type: 'string' },
    },
    additionalProperties: false,
    description: 'A file with a name, and its content in "text" or "base64".',
  },
];

/** A model can write these itself. */
export const isTextType = (type: string): boolean =>
  /^text\/|[/+-](xml|yaml|ndjson|jsonl|json|json-seq|urlencoded|graphql|sql|javascript|toml|jwt)\s*(;|$)/i.test(type);

/** Text that stands for bytes is sent as that text. */
export const isEncoded = ({ format, contentEncoding }: PlainObject): boolean =>
  /^(byte|base64(url)?)$/.test(textOf(format)) || !/^(binary|8bit|7bit|)$/i.test(textOf(contentEncoding));

const mayBeText = (flat: PlainObject): boolean =>
  typesOf(flat).every((type) => type === 'string' || type === 'null') &&
  !flat.oneOf &&
  !flat.enum &&
  !('const' in flat);

/** A file's bytes, in each way that a schema alone can say so. */
export function isFile(flat: PlainObject): boolean {
  const { type, format, contentMediaType, contentEncoding } = flat;
  if (isEncoded(flat) || flat.items) return false;
  if (type === 'file' || format === 'binary' || format === 'file' || contentEncoding === 'binary') return true;
  return mayBeText(flat) && isFileType(textOf(contentMediaType));
}

/** A part that is plain text or JSON is an ordinary field. */
const isFileType = (types: string): boolean =>
  types.split(',').some((type) => type.trim() && !/^\s*text\/plain|[/+]json\s*(;|$)/i.test(type));

/** Whether it is a file, a list of them, or may be either. */
export function holdsFiles(schema: unknown, flat: FlatSchemas): boolean {
  return partsOf(schema, flat).some(isFile);
}

/** The media type that a field's schema gives its parts. */
export function partType(schema: unknown, flat: FlatSchemas): string {
  const types = new Set(partsOf(schema, flat).map(({ contentMediaType }) => textOf(contentMediaType)));
  return [...types].filter(Boolean).join(', ');
}

function partsOf(schema: unknown, flat: FlatSchemas, depth = 0): PlainObject[] {
  const own = flat.of(schema);
  const inner = depth < DEEPEST ? [...listOf(own.items), ...listOf(own.oneOf)] : [];
  return [own, ...inner.flatMap((one) => partsOf(one, flat, depth + 1))];
}

/** A multipart body's schema, in which the fields that only their surroundings mark as files say so themselves. */
export function withMarkedFiles(body: PlainObject, encodings: PlainObject, flat: FlatSchemas): PlainObject {
  // From 3.1 on, a part with no type is bytes.
  const bareIsFile = /^3\.[1-9]/.test(textOf(flat.root.openapi));
  const mark = (schema: unknown, stated: string, depth: number): unknown => {
    const own = flat.of(schema);
    if (depth > DEEPEST) return schema;
    if (typesOf(own).includes('array')) return { ...own, items: mark(own.items ?? {}, stated, depth + 1) };
    if (own.oneOf) return { ...own, oneOf: listOf(own.oneOf).map((one) => mark(one, stated, depth + 1)) };
    if (!mayBeText(own) || own.type === 'null') return schema;
    if (stated) return { contentMediaType: stated, ...own };
    const isBare = bareIsFile && !SAYS_SOMETHING.some((key) => own[key] !== undefined);
    return isBare && !own.contentMediaType && !isEncoded(own) ? { ...own, format: 'binary' } : schema;
  };
  if (!isPlainObject(body.properties)) return body;
  const fields = Object.entries(body.properties).map(([name, field]) => {
    const { contentType } = objectOf(Object.hasOwn(encodings, name) ? encodings[name] : undefined);
    return [name, mark(field, textOf(contentType), 0)];
  });
  return { ...body, properties: Object.fromEntries(fields) };
}
