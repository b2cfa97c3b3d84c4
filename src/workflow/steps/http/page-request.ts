import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject } from '../../../base/exact-json.ts';
import type { HttpReply } from '../../connections/http/http-client.ts';
import type { RequestInput } from './request-input.ts';

/** The same request, with a cursor or a page's number. */
export function carrying(
  request: RequestInput,
  carrier: { param: string; in: 'query' | 'json' | 'variables' },
  value: unknown,
): RequestInput {
  if (carrier.in === 'variables') {
    const document = Object(request.json);
    return { ...request, json: { ...document, variables: { ...document.variables, [carrier.param]: value } } };
  }
  const others = request[carrier.in];
  return { ...request, [carrier.in]: { ...(isPlainObject(others) ? others : {}), [carrier.param]: value } };
}

/** The same request, to the address that a page gave. */
export function linked(request: RequestInput, link: unknown, { request: answered }: HttpReply): RequestInput {
  const url = typeof link === 'string' ? URL.parse(link, answered.origin + answered.target) : null;
  if (!url)
    throw new PatchbayError(
      'upstream_error',
      '"paginate.next" did not give an address. Write it like ${{ body.next }}.',
    );
  const home = request.url && URL.parse(request.url)?.origin;
  if (url.origin !== (home || answered.origin)) {
    throw new PatchbayError(
      'blocked_address',
      `The next page is on another origin, ${url.origin}, so it was not fetched.`,
    );
  }
  return { ...request, path: undefined, query: undefined, url: url.href };
}
