import type { PlainObject } from '../../../base/exact-json.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import type { ApiConnection } from './api-connections.ts';
import { bodySettings } from './body-settings.ts';
import type { InputSchemas } from './input-schemas.ts';
import { isTrue, mapOf, shorten, textOf } from './loose.ts';
import type { Operation, OperationDetails } from './operations.ts';
import { explainSetting } from './paging-settings.ts';
import { isJsonType, ParameterSettings } from './parameter-settings.ts';
import type { ReplyTypes } from './reply-types.ts';
import { ToolArguments } from './tool-arguments.ts';

const LONGEST_TITLE = 80;
const TOKEN_PARAMETERS = ['token', 'access_token'];

export function writeTool(
  operation: Operation,
  details: OperationDetails,
  connection: ApiConnection,
  schemas: InputSchemas,
  replyTypes: ReplyTypes,
): PlainObject {
  const { method, written } = operation;
  const args = new ToolArguments();
  const sent = details.parameters.filter((parameter) => !isSentByConnection(parameter, connection));
  const parameters = new ParameterSettings(sent, args, schemas);
  const path = parameters.path(operation.path);
  const query = parameters.map('query', operation.path);
  const headers = parameters.map('header', operation.path);
  const cookies = parameters.map('cookie', operation.path);
  const body = details.requestBody && bodySettings(details.requestBody, method, args, schemas);
  // A model has no token to give, and the connection sends one.
  if (connection.credentials.some((one) => one.bearer ?? one.oauth))
    args.relaxCredentials(TOKEN_PARAMETERS.filter((name) => !operation.path.includes(`{${name}}`)));
  const styles = { path: path.styles, query: query.styles, headers: headers.styles, cookies: cookies.styles };
  const http = {
    connection: connection.name,
    method: method === 'GET' && !body ? undefined : method,
    path: path.path,
    pathParams: path.values,
    query: query.values,
    headers: mapOf(
      Object.entries({ Accept: acceptFor(details.produces), 'Content-Type': body?.contentType, ...headers.values }),
    ),
    cookies: cookies.values,
    ...(body && { [body.key]: body.value }),
    bodyFields: body?.bodyFields,
    styles: mapOf(Object.entries({ ...styles, ...body?.styles })),
    explain: method === 'HEAD' ? undefined : explainSetting(method, details, args, schemas.flat),
  };
  const summary = textOf(written.summary);
  const title = summary.length <= LONGEST_TITLE && !summary.includes('\n') ? summary.replace(/\.$/, '') : '';
  return {
    title: title || undefined,
    description: shorten(describe(operation), schemas.detail.toolText),
    input: args.schema(body?.description),
    returns: replyTypes.of(method, details),
    ...workflow(method, http),
  };
}

/** All that HEAD gives is its status and headers. */
function workflow(method: string, http: PlainObject): PlainObject {
  if (method !== 'HEAD') return { steps: [{ http }] };
  const result = { status: '${{ steps.reply.status }}', headers: '${{ steps.reply.headers }}' };
  return { steps: [{ id: 'reply', http }], result };
}

function describe({ written, method, path }: Operation): string {
  const [summary, description] = [textOf(written.summary), textOf(written.description)];
  const repeats = description.toLowerCase().startsWith(summary.replace(/\.$/, '').toLowerCase());
  const text = repeats ? description : `${summary.replace(/[\p{L}\p{N}]$/u, '$&.')} ${description}`.trim();
  return (isTrue(written.deprecated) ? 'Deprecated. ' : '') + (text || `${method} ${path}`);
}

function isSentByConnection(parameter: PlainObject, { credentials }: ApiConnection): boolean {
  const name = String(parameter.name).toLowerCase();
  return credentials.some(({ apiKey }) => apiKey && apiKey.in === parameter.in && apiKey.name.toLowerCase() === name);
}

/** The step asks for JSON by itself. */
function acceptFor(produces: string[]): string | undefined {
  if (produces.some((type) => /^(application\/json|\*\/\*)/i.test(type))) return undefined;
  const usable = [...new Set(produces)].filter((type) => /^[ -~]+\/[ -~]+$/.test(type));
  return escapeTemplate(usable.find(isJsonType) ?? usable.join(', ')) || undefined;
}
