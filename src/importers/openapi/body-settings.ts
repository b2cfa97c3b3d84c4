import type { PlainObject } from '../../base/plain-object.ts';
import type { Style, Styles } from '../../connections/http/parameter-styles.ts';
import { escapeTemplate } from '../../expression/template.ts';
import { type FlatSchemas, isFile, typesOf } from './flat-schemas.ts';
import type { InputSchemas } from './input-schemas.ts';
import { isTrue, mapOf, objectOf, textOf, textsOf } from './loose.ts';
import { briefly, isJsonType, writtenStyle } from './parameter-settings.ts';
import { argumentExpression, type ToolArguments } from './tool-arguments.ts';

export interface BodySettings {
  key: 'json' | 'form' | 'multipart' | 'body';
  value: unknown;
  /** Only where it is not the one that the step sends by itself. */
  contentType?: string;
  styles?: Styles;
}

const MOST_FIELDS_AS_ARGUMENTS = 60;
const USUAL_TYPE = /^(application\/(json|x-www-form-urlencoded)|multipart\/form-data)\s*(;\s*charset=utf-8)?$|\*/i;
/** The first that an operation accepts is used. A merge patch is the patch that a model writes best. */
const PREFERRED_TYPES = [
  /^(application\/json\s*(;|$)|multipart\/form-data)/i,
  /^application\/merge-patch\+json/i,
  /[/+]json\s*(;|$)/i,
  /urlencoded|^multipart\//i,
  /^/,
];

export function bodySettings(
  body: PlainObject,
  method: string,
  args: ToolArguments,
  schemas: InputSchemas,
): BodySettings | undefined {
  const content = objectOf(body.content);
  const type = PREFERRED_TYPES.flatMap((pattern) => Object.keys(content).filter((one) => pattern.test(one)))[0];
  if (type === undefined) return undefined;
  const media = objectOf(content[type]);
  const flat = schemas.flat.of(media.schema);
  const key = bodyKey(type, flat);
  const contentType = USUAL_TYPE.test(type) ? undefined : escapeTemplate(type);
  const required = isTrue(body.required);
  const whole = (schema: PlainObject): string => argumentExpression(args.add('body', 'request', schema, required));
  if (key === 'body')
    return { key, value: whole(rawSchema(type, flat, textOf(body.description), schemas)), contentType };

  const styles = key === 'json' ? undefined : fieldStyles(key, flat, objectOf(media.encoding), schemas.flat);
  const schema = schemas.write(media.schema, body.description, key === 'multipart');
  const fields = Object.entries(objectOf(schema.properties));
  const needed = textsOf(schema.required);
  const fixedFields =
    fields.length > 0 && !schema.anyOf && !flat.additionalProperties && !flat.patternProperties && !flat.discriminator;
  const spreadable = fixedFields && needed.every((name) => fields.some(([field]) => field === name));
  const alwaysSent = required || (method.startsWith('P') && needed.length === 0);
  const fitsBesideOthers = fields.length <= MOST_FIELDS_AS_ARGUMENTS && !fields.some(([name]) => args.has(name));
  if (!spreadable || (key === 'json' && !(alwaysSent && fitsBesideOthers))) {
    return { key, value: whole(key === 'json' ? schema : { ...schema, type: 'object' }), contentType, styles };
  }
  args.closed = true;
  const value = Object.fromEntries(
    fields.map(([name, field]) => [
      escapeTemplate(name),
      argumentExpression(args.add(name, 'body', objectOf(field), needed.includes(name))),
    ]),
  );
  return { key, value, contentType, styles };
}

function bodyKey(type: string, flat: PlainObject): BodySettings['key'] {
  const types = typesOf(flat);
  if (isFile(flat) && !isJsonType(type)) return 'body';
  if (isJsonType(type) || (/^(\*|application)\/\*/.test(type) && Object.keys(flat).length > 0)) return 'json';
  if (types.length > 0 && !types.includes('object')) return 'body';
  if (/urlencoded/i.test(type)) return 'form';
  return /^multipart\//i.test(type) ? 'multipart' : 'body';
}

/** The model writes XML, CSV and the like itself, so the description gives it the shape. */
function rawSchema(type: string, flat: PlainObject, description: string, schemas: InputSchemas): PlainObject {
  const isText =
    /^text\/|xml|yaml|ndjson|jsonl|urlencoded/i.test(type) || (typesOf(flat).includes('string') && !isFile(flat));
  const start = `${description || textOf(flat.description)} Sent as ${type}.`.trim();
  if (!isText) return schemas.write({ format: 'binary' }, start, true);
  if (!flat.properties && !flat.items) return { ...schemas.write({ ...flat, type: 'string' }, start), type: 'string' };
  const root = textOf(objectOf(flat.xml).name ?? flat.$name);
  const shape = JSON.stringify(schemas.write(flat, undefined));
  return {
    type: 'string',
    description: `${start} Write ${root ? `one ${root}` : 'it'} in that format, with this shape: ${shape}`,
  };
}

function fieldStyles(
  key: 'form' | 'multipart',
  body: PlainObject,
  encodings: PlainObject,
  flat: FlatSchemas,
): Styles | undefined {
  const variants = [body, ...[body.oneOf ?? body.anyOf ?? []].flat().map((choice) => flat.of(choice))];
  const fields = variants.flatMap(({ properties }) => Object.entries(objectOf(properties)));
  return mapOf(
    fields.map(([name, field]) => {
      const encoding = objectOf(Object.hasOwn(encodings, name) ? encodings[name] : undefined);
      // Of a list or a range of types, only the caller knows which applies.
      const contentType = /^[\w.+-]+\/[\w.+-]+(;[ -+\--~]*)?$/.exec(textOf(encoding.contentType))?.[0];
      if (key === 'multipart' && flat.holdsFiles(field)) return [name, briefly({ style: 'file', contentType })];
      return [name, briefly(fieldStyle(key, typesOf(flat.of(field)), encoding, contentType))];
    }),
  );
}

function fieldStyle(
  key: 'form' | 'multipart',
  types: string[],
  encoding: PlainObject,
  contentType: string | undefined,
): Style {
  if ([encoding.style, encoding.explode, encoding.allowReserved].some((setting) => setting !== undefined)) {
    return writtenStyle(encoding, 'form', types);
  }
  if (contentType && isJsonType(contentType) && !types.includes('string')) {
    return { style: 'json', contentType: contentType === 'application/json' ? undefined : contentType };
  }
  if (key === 'multipart') return { contentType };
  // With no encoding stated, an object in a form is JSON text.
  return types.length === 0 || types.includes('object') ? { contentType: 'application/json' } : {};
}
