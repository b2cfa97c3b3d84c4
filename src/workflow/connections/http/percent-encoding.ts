import { utf8Of } from './utf8.ts';

const UNRESERVED = /^[\w.~-]*$/;

const escapeBytes = (text: string): string => utf8Of(text).toString('hex').toUpperCase().replace(/../g, '%$&');

/** A value, with nothing left that has a meaning in an address. */
export const encodeValue = (text: string): string =>
  UNRESERVED.test(text) ? text : text.replace(/[^\w.~-]+/g, escapeBytes);

/** Keeps the reserved characters and escapes that cannot end a query value. */
export const encodeKeepingReserved = (text: string): string =>
  text.replace(/[^\w.~:/?@!$'()*,%-]+|%(?![\da-f]{2})/gi, escapeBytes);

/** An address as its author wrote it: only what cannot be sent at all is encoded. */
export const encodeWritten = (text: string): string =>
  text.replace(/[^\w.~:/?#[\]@!$&'()*+,;=%-]+|%(?![\da-f]{2})/gi, escapeBytes);

/** Keeps what a cookie may hold, such as the `=` of base64, because servers seldom decode cookies. */
export const encodeCookieValue = (text: string): string => text.replace(/[^!#-+\--:<-[\]-~]+/g, escapeBytes);

export function withQuery(target: string, query: string): string {
  if (!query) return target;
  return target + (target.includes('?') ? '&' : '?') + query;
}

/** Leaves every other parameter exactly as it was encoded. */
export function withoutParameters(target: string, isUnwanted: (name: string, value: string) => boolean): string {
  const mark = target.indexOf('?');
  if (mark < 0) return target;
  const kept = target
    .slice(mark + 1)
    .split('&')
    .filter((pair) => ![...new URLSearchParams(pair)].some(([name, value]) => isUnwanted(name, value)));
  return withQuery(target.slice(0, mark), kept.join('&'));
}
