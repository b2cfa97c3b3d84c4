import { ExactNumber } from '../../base/exact-json.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';

const KEYWORD = 'x-mcp-header';
const HEADER_NAME = /^[!#$%&'*+.^_`|~\w-]+$/;
const TYPES = new Set<unknown>(['string', 'integer', 'boolean']);
const SENT_AS_IT_IS = /^(?!=\?base64\?.*\?=$)[!-~](?:[\t -~]*[!-~])?$/;

/** An argument that 2026-07-28 repeats in a header, so that proxies can route by it. */
export interface HeaderParam {
  path: string[];
  header: string;
}

/** Gives `undefined` when the schema breaks the protocol's rules for these, which makes the tool unusable over HTTP. */
export function headerParams(inputSchema: unknown): HeaderParam[] | undefined {
  const params: HeaderParam[] = [];
  const visit = (schema: unknown, path: string[]): void => {
    if (!isPlainObject(schema)) return;
    const header = schema[KEYWORD];
    const valid = typeof header === 'string' && HEADER_NAME.test(header) && TYPES.has(schema.type);
    if (valid && path.length > 0) params.push({ path, header });
    for (const [key, inner] of Object.entries(Object(schema.properties))) visit(inner, [...path, key]);
  };
  visit(inputSchema, []);
  const declared = JSON.stringify(inputSchema).split(`"${KEYWORD}":`).length - 1;
  return new Set(params.map(({ header }) => header.toLowerCase())).size === declared ? params : undefined;
}

export function paramHeaders(params: readonly HeaderParam[], args: PlainObject): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { path, header } of params) {
    const value = path.reduce<unknown>((inside, key) => (isPlainObject(inside) ? inside[key] : undefined), args);
    if (value === undefined || (typeof value === 'object' && !(value instanceof ExactNumber))) continue;
    const text = String(value);
    headers[`Mcp-Param-${header}`] = SENT_AS_IT_IS.test(text)
      ? text
      : `=?base64?${Buffer.from(text).toString('base64')}?=`;
  }
  return headers;
}
