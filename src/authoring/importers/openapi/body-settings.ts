import type { PlainObject } from '../../../base/exact-json.ts';
import { writeJson } from '../../../base/exact-json.ts';
import { type Styles, styleOf } from '../../../workflow/connections/http/parameter-styles.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import type { BodyFields } from '../../../workflow/steps/http/body-fields.ts';
import { type BodyForm, bodyArguments } from './body-arguments.ts';
import { fieldStyles } from './field-styles.ts';
import { fileForms, holdsFiles, isEncoded, isFile, isTextType, withMarkedFiles } from './files.ts';
import { fieldsOf, typesOf } from './flat-schemas.ts';
import type { InputSchemas } from './input-schemas.ts';
import { isTrue, objectOf, shorten, textOf } from './loose.ts';
import { isJsonType } from './parameter-settings.ts';
import { argumentExpression, notEmpty, type ToolArguments, withRemark } from './tool-arguments.ts';

export interface BodySettings {
  key: 'json' | 'form' | 'multipart' | 'body';
  value: unknown;
  /** Only where it is not the one that the step sends by itself. */
  contentType?: string;
  styles?: { form?: Styles; multipart?: Styles };
  bodyFields?: BodyFields;
  description?: string;
}

/** One entry of a body's `content`. */
interface Media {
  type: string;
  key: BodySettings['key'];
  schema: PlainObject;
  /** `undefined` unless every form that the body may take is an object. */
  forms: BodyForm[] | undefined;
  styles: Styles | undefined;
}

const BYTES = 'application/octet-stream';
const USUAL_TYPE = /^(application\/(json|x-www-form-urlencoded)|multipart\/form-data)\s*(;\s*charset=utf-8)?$|\*/i;
/** The first that an operation accepts is used. A merge patch is the patch that a model writes best. */
const PREFERRED_TYPES = [
  /^application\/json\s*(;|$)/i,
  /^multipart\/form-data/i,
  /^application\/merge-patch\+json/i,
  /[/+]json\s*(;|$)/i,
  /urlencoded|^multipart\//i,
  /^/,
];

/** A body with named fields has an argument for each. Any other is the one argument `body`. */
export function bodySettings(
  body: PlainObject,
  method: string,
  args: ToolArguments,
  schemas: InputSchemas,
): BodySettings | undefined {
  const content = objectOf(body.content);
  const types = new Set(PREFERRED_TYPES.flatMap((pattern) => Object.keys(content).filter((one) => pattern.test(one))));
  const all = [...types].map((type) => readMedia(type, objectOf(content[type]), schemas));
  const hasFiles = ({ key, forms = [] }: Media): boolean =>
    key === 'multipart' &&
    forms.some(({ schema }) => fieldsOf(schema, schemas.flat).some((field) => holdsFiles(field.schema, schemas.flat)));
  const hasFields = ({ forms = [] }: Media): boolean =>
    forms.some(({ schema }) => fieldsOf(schema, schemas.flat).length > 0);
  const upload = all.find(hasFiles);
  const [first] = all;
  // JSON cannot carry a file. It stands beside the upload only if it describes a body of its own.
  const media = upload && first && (!hasFields(first) || hasFiles({ ...first, key: 'multipart' })) ? upload : first;
  if (!media) return undefined;
  const { type, key, schema, forms } = media;
  const required = isTrue(body.required);
  if (key === 'body') return rawBody(all, textOf(body.description), required, args, schemas);

  const contentType = USUAL_TYPE.test(type) ? undefined : escapeTemplate(type);
  const styles = { multipart: upload?.styles, ...(key !== 'json' && { [key]: media.styles }) };
  if (!forms || !hasFields(media)) {
    const written = schemas.write(schema, body.description, key === 'multipart');
    const name = args.add('body', 'request', key === 'json' ? written : { ...written, type: 'object' }, required);
    return { key, value: argumentExpression(name), contentType, styles };
  }
  const needsNothing = forms.some((form) => !fieldsOf(form.schema, schemas.flat).some((field) => field.required));
  const adjust = (name: string, field: PlainObject): PlainObject => {
    const { style, contentType } = styleOf(media.styles, name);
    const isOnePart = style === 'json' || (field.type === 'object' && !style && (key === 'multipart' || contentType));
    return key === 'json' || isOnePart ? field : notEmpty(field);
  };
  const options = { required: required || key !== 'json' || (method.startsWith('P') && needsNothing), adjust };
  const others = upload === media ? [] : (upload?.forms ?? []);
  return { key, contentType, styles, ...bodyArguments([...forms, ...others], options, args, schemas) };
}

function readMedia(type: string, media: PlainObject, schemas: InputSchemas): Media {
  const { flat, variants } = schemas;
  const schema = flat.of(media.schema);
  const key = bodyKey(type, schema, holdsFiles(schema, flat));
  if (key === 'body') return { type, key, schema, forms: undefined, styles: undefined };
  const encodings = objectOf(media.encoding);
  const leaves = variants
    .leaves(schema)
    ?.filter((leaf) => typesOf(leaf).join() !== 'null')
    .map((leaf) => (key === 'multipart' ? withMarkedFiles(leaf, encodings, flat) : leaf));
  const areObjects = leaves?.every((leaf) => typesOf(leaf).every((one) => one === 'object' || one === 'null'));
  return {
    type,
    key,
    schema,
    forms: areObjects ? leaves?.map((leaf) => ({ schema: leaf, key })) : undefined,
    styles: key === 'json' ? undefined : fieldStyles(key, leaves ?? [schema], encodings, flat),
  };
}

function bodyKey(type: string, flat: PlainObject, hasFiles: boolean): BodySettings['key'] {
  const types = typesOf(flat);
  if (isFile(flat)) return 'body';
  if (isJsonType(type)) return 'json';
  if (/^(\*|application)\/\*/.test(type)) return Object.keys(flat).length > 0 && !hasFiles ? 'json' : 'body';
  if (types.length > 0 && !types.includes('object')) return 'body';
  if (/urlencoded/i.test(type)) return 'form';
  return /^multipart\//i.test(type) ? 'multipart' : 'body';
}

function rawBody(
  all: Media[],
  description: string,
  required: boolean,
  args: ToolArguments,
  schemas: InputSchemas,
): BodySettings {
  const raw = all.filter(({ key }) => key === 'body');
  const files = raw.filter(({ type, schema }) => !isEncoded(schema) && (isFile(schema) || !isTextType(type)));
  // Swagger 2.0 lists JSON for every operation, those that take a file included.
  const media = (files[0] === raw[0] && files.find(({ type }) => !isJsonType(type))) || raw[0];
  const { type, schema } = media as Media;
  const text = shorten(description || textOf(schema.description), schemas.detail.argumentText);
  if (!files.includes(media as Media)) {
    const name = args.add('body', 'request', textSchema(type, schema, text, schemas), required);
    return {
      key: 'body',
      value: argumentExpression(name),
      contentType: type.includes('*') ? undefined : escapeTemplate(type),
    };
  }
  const own = textOf(schema.contentMediaType);
  const stated = [type, ...files.map((file) => file.type)].map((one) => (one.includes('*') && own) || one);
  const accepted = [...new Set(stated)];
  const [usual = BYTES] = accepted.filter((one) => /^[\w.+-]+\/[\w.+; =-]+$/.test(one));
  const isAnyType = accepted.some((one) => one.includes('*') || one === BYTES);
  const file = { description: text, anyOf: fileForms(isAnyType ? undefined : accepted) };
  const remark = `Only its bytes are sent, as ${accepted.join(' or ')}.`;
  const value = argumentExpression(args.add('body', 'request', withRemark(file, remark), required));
  const isFixed = accepted.length === 1 && !accepted[0]?.includes('*');
  return { key: 'body', value, contentType: isFixed ? usual : value.replace(/ \}\}$/, `?.mediaType ?? '${usual}' }}`) };
}

/** The model writes XML, CSV and the like itself, so the description gives it the shape. */
function textSchema(type: string, flat: PlainObject, description: string, schemas: InputSchemas): PlainObject {
  const start = `${description} Sent as ${type}.`.trim();
  if (!flat.properties && !flat.items && !schemas.variants.of(flat))
    return { ...schemas.write({ ...flat, type: 'string' }, start), type: 'string' };
  const root = textOf(objectOf(flat.xml).name ?? flat.$name);
  const shape = writeJson(schemas.write(flat, undefined));
  return {
    type: 'string',
    description: `${start} Write ${root ? `one ${root}` : 'it'} in that format, with this shape: ${shape}`,
  };
}
