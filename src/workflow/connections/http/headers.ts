import { PatchbayError } from '../../../base/errors.ts';
import type { HeaderMap } from './http-client.ts';
import { utf8Of } from './utf8.ts';

/** Sent unless the step or the connection gives the same name. */
export const DEFAULT_HEADERS: HeaderMap = {
  accept: 'application/json, */*;q=0.8',
  'accept-encoding': 'gzip, br',
  'user-agent': 'patchbay',
};

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PRINTABLE_ASCII = /^[\t -~]*$/;
const CONTROL_CHARACTER = /(?!\t)\p{Cc}/u;

export const isHeaderName = (name: string): boolean => NAME.test(name);

/** These frame or route the request, so a value in one could turn it into another request. */
export const isReservedHeader = (name: string): boolean =>
  /^(host|content-length|transfer-encoding|connection|upgrade|keep-alive|expect)$/i.test(name);

export function setHeader(headers: HeaderMap, name: string, value: string): void {
  // Assigning `__proto__` would send nothing.
  if (!isHeaderName(name) || name.toLowerCase() === '__proto__') {
    throw new PatchbayError('invalid_arguments', `${JSON.stringify(name)} cannot be the name of a header.`);
  }
  if (PRINTABLE_ASCII.test(value)) {
    headers[name.toLowerCase()] = value;
  } else if (CONTROL_CHARACTER.test(value)) {
    const message = `The header "${name}" holds a line break or another control character. Remove it from the value.`;
    throw new PatchbayError('invalid_arguments', message);
  } else {
    // Headers are written a byte for each character, so this sends UTF-8.
    headers[name.toLowerCase()] = utf8Of(value).toString('latin1');
  }
}

export function addCookie(headers: HeaderMap, pair: string): void {
  headers.cookie = headers.cookie ? `${headers.cookie}; ${pair}` : pair;
}

export const basicCredentials = (username: string, password: string): string =>
  Buffer.from(`${username}:${password}`).toString('base64');
