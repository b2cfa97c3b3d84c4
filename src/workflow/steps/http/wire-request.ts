import { PatchbayError } from '../../../base/errors.ts';
import { addCookie, isReservedHeader, setHeader } from '../../connections/http/headers.ts';
import type { HeaderMap, HttpClient, HttpRequest } from '../../connections/http/http-client.ts';
import { formPairs, hasParts, styledText, styleOf } from '../../connections/http/parameter-styles.ts';
import { encodeCookieValue, withQuery } from '../../connections/http/percent-encoding.ts';
import { encodeBody } from '../../connections/http/request-body.ts';
import type { RequestInput } from './request-input.ts';
import type { Settings } from './settings.ts';

const unchanged = (text: string): string => text;

export function wireRequest(
  input: RequestInput,
  styles: Settings['styles'],
  client: HttpClient | undefined,
  tracing: HeaderMap | undefined,
): HttpRequest {
  const headers: HeaderMap = { ...tracing };
  for (const [name, value] of input.headers ? Object.entries(input.headers) : []) {
    if (value === undefined || value === null) continue;
    if (isReservedHeader(name)) {
      throw new PatchbayError('invalid_arguments', `A step cannot set the header "${name}". Leave it out.`);
    }
    setHeader(headers, name, styledText(name, value, styleOf(styles?.headers, name), unchanged));
  }
  if (input.cookies)
    for (const pair of formPairs(input.cookies, styles?.cookies, encodeCookieValue)) addCookie(headers, pair);
  const body = encodeBody(input, styles, headers);
  if (input.method === 'DELETE') refuseEmptyFilters(input, styles);
  const query = input.query ? formPairs(input.query, styles?.query).join('&') : '';
  if (client && input.url === undefined) {
    const target = withQuery(joinPaths(client.basePath, input.path ?? ''), query);
    return { method: input.method, origin: client.origin, target, headers, body };
  }
  const url = parseUrl(input, client);
  return {
    method: input.method,
    origin: url.origin,
    target: withQuery(url.pathname + url.search, query),
    headers,
    body,
  };
}

/** An empty list makes no parameter, so "delete none of these" would go out as "delete all". */
function refuseEmptyFilters({ query = {} }: RequestInput, styles: Settings['styles']): void {
  for (const [name, value] of Object.entries(query)) {
    if (!hasParts(value) || formPairs({ [name]: value }, styles?.query).length > 0) continue;
    const message = `"${name}" is empty, so this DELETE would be sent without it. Give it a value, or leave it out.`;
    throw new PatchbayError('invalid_arguments', message);
  }
}

/** Names a request in messages. The query is left out, and so is the connection's address, which may be a secret. */
export function labelOf({ method, connection, path, url }: RequestInput): string {
  const address = url ?? (path || '/');
  const mark = address.indexOf('?');
  const shown = address.slice(0, Math.min(200, mark < 0 ? address.length : mark));
  return connection === undefined ? `${method} ${shown}` : `${method} ${shown} on connection "${connection}"`;
}

function joinPaths(base: string, path: string): string {
  if (path === '' || path.startsWith('?')) return base + path;
  return (base.endsWith('/') ? base.slice(0, -1) : base) + (path.startsWith('/') ? path : `/${path}`);
}

function parseUrl({ url: text = '', connection }: RequestInput, client: HttpClient | undefined): URL {
  const url = URL.parse(text, client && client.origin + client.basePath);
  if (!url || !/^https?:$/.test(url.protocol)) {
    const message = `${JSON.stringify(text.slice(0, 200))} is not an HTTP address. Start it with https:// or http://.`;
    throw new PatchbayError('invalid_arguments', message);
  }
  if (url.username || url.password) {
    throw new PatchbayError('invalid_arguments', '"url" holds a user name or password. Put those in a connection.');
  }
  if (client && url.origin !== client.origin) {
    const fault = `"url" leads to ${url.origin}, which is not the origin of connection "${connection}".`;
    throw new PatchbayError('blocked_address', `${fault} To call it without credentials, leave "connection" out.`);
  }
  return url;
}
