import type { PlainObject } from '../../../base/exact-json.ts';
import { choosesPage, pageRole } from '../../../workflow/steps/http/page-parameters.ts';
import { type FlatSchemas, typesOf } from './flat-schemas.ts';
import { mapOf, objectOf, textOf } from './loose.ts';
import type { OperationDetails } from './operations.ts';
import { argumentExpression, type ToolArguments } from './tool-arguments.ts';

const NEXT_PAGE = { type: 'string', description: 'Only when a result says so.' };

/** The step's `explain`. A list whose document names no way to reach its next page gets an argument for that. */
export function explainSetting(
  method: string,
  { parameters, replies }: OperationDetails,
  args: ToolArguments,
  flat: FlatSchemas,
): true | PlainObject {
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const number = query.find(({ name }) => pageRole(String(name)) === 'number');
  if (number) {
    const size = Number(flat.of(query.find(({ name }) => pageRole(String(name)) === 'size')?.schema).default);
    const firstPage = countsFromZero(flat.of(number.schema), textOf(number.description)) ? 0 : undefined;
    return (
      mapOf(Object.entries({ firstPage, pageSize: Number.isSafeInteger(size) && size > 0 ? size : undefined })) ?? true
    );
  }
  if (method !== 'GET' || query.some(({ name }) => choosesPage(String(name)))) return true;
  if (!replies.some((reply) => isList(reply, flat))) return true;
  return { nextPage: argumentExpression(args.add('next_page', 'link', NEXT_PAGE, false)) };
}

function countsFromZero(schema: PlainObject, description: string): boolean {
  const first = textOf(schema.default ?? schema.minimum);
  return first ? first === '0' && schema.exclusiveMinimum !== true : /\b(zero|0)[- ](based|indexed)/i.test(description);
}

function isList({ schema, content, headers }: PlainObject, flat: FlatSchemas): boolean {
  if (Object.keys(objectOf(headers)).some((name) => /^link$/i.test(name))) return true;
  const schemas = [schema, ...Object.values(objectOf(content)).map((media) => objectOf(media).schema)];
  return schemas.some((one) => typesOf(flat.of(one)).includes('array'));
}
