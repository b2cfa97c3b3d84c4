import type { PlainObject } from '../../../base/exact-json.ts';
import { isFile } from './files.ts';
import { isTrue, objectOf, textOf, textsOf } from './loose.ts';

const STYLE_BY_FORMAT: Record<string, string> = { ssv: 'spaceDelimited', tsv: 'tabDelimited', pipes: 'pipeDelimited' };
const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

/** Swagger 2.0's parameters as OpenAPI 3 writes them, where the body stands apart. */
export function upgradeOperation(root: PlainObject, operation: PlainObject, all: PlainObject[]) {
  const consumes = textsOf(operation.consumes ?? root.consumes);
  const body = all.find((parameter) => parameter.in === 'body');
  const fields = all.filter((parameter) => parameter.in === 'formdata').map(upgradeParameter);
  const parameters = all.filter((one) => one.in !== 'body' && one.in !== 'formdata').map(upgradeParameter);
  if (!body) return { parameters, requestBody: fields.length > 0 ? formBody(fields, consumes) : undefined };
  // With no type stated, the body's schema decides between JSON and bytes.
  const types = consumes.length > 0 ? consumes : ['*/*'];
  const content = Object.fromEntries(
    types.map((type) => [type, { schema: body.schema ?? upgradeParameter(body).schema }]),
  );
  return { parameters, requestBody: { description: body.description, required: body.required, content } };
}

function upgradeParameter(parameter: PlainObject): PlainObject {
  if (parameter.schema || parameter.content) return parameter;
  const { name, in: place, required, description, collectionFormat, ...schema } = parameter;
  const upgraded = { name, in: place, required, description, schema: { example: schema['x-example'], ...schema } };
  if (schema.type !== 'array' || collectionFormat === 'multi') return upgraded;
  return { ...upgraded, style: STYLE_BY_FORMAT[textOf(collectionFormat)], explode: false };
}

function formBody(fields: PlainObject[], consumes: string[]): PlainObject {
  const hasFile = fields.some(({ schema }) => isFile(objectOf(schema)) || isFile(objectOf(objectOf(schema).items)));
  const accepts = (type: string): boolean => consumes.some((consumed) => consumed.startsWith(type));
  const type = hasFile || (accepts(MULTIPART) && !accepts(FORM)) ? MULTIPART : FORM;
  const byName = (pick: (field: PlainObject) => unknown): PlainObject =>
    Object.fromEntries(fields.map((field) => [field.name, pick(field)]));
  const schema = {
    type: 'object',
    properties: byName(({ schema, description }) => ({ ...objectOf(schema), description })),
    required: fields.filter(({ required }) => isTrue(required)).map(({ name }) => name),
  };
  const encoding = byName(({ style, explode }) => ({ style, explode }));
  return { required: true, content: { [type]: { schema, encoding } } };
}
