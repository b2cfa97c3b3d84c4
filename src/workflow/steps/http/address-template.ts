import { PatchbayError } from '../../../base/errors.ts';
import { encodeValue, encodeWritten } from '../../connections/http/percent-encoding.ts';
import type { Evaluate, Scope, TextPart } from '../../expression/types.ts';

/** A piece of an address: the author's text, or a value that gives its own encoded text. */
export type AddressPart = string | { source: string; evaluate: Evaluate<string>; encoded?: boolean };

const PAST_THE_HOST = /^[a-z]+:\/\/[^/\\?#]+[/?#]/i;
const IN_THE_HOST = /^(?:[a-z]+:)?\/\/[^/?#]*$/i;
const HOST_TEXT = /^[\p{L}\p{N}._:[\]-]*$/u;
const ESCAPING_SEGMENT = /^(?:\.|%2e){0,2}$/i;

/** Whether any expression stands before the end of the host. */
export function choosesHost(parts: TextPart[]): boolean {
  const [first] = parts;
  return typeof first === 'string' ? parts.length > 1 && !PAST_THE_HOST.test(first) : true;
}

/** A path, perhaps with a query. Each value is encoded, and stays inside its segment or parameter. */
export function compilePath(parts: AddressPart[]): Evaluate<string> {
  const written = parts.map((part) => (typeof part === 'string' ? encodeWritten(part) : part));
  const [first = ''] = written;
  if (written.length <= 1 && typeof first === 'string') {
    const fixed = withoutFragment(first);
    return () => fixed;
  }
  return (scope) => fill('', written, scope);
}

/** A whole address. An expression at its very start is an address itself; one in the host can be only part of a host. */
export function compileUrl(parts: AddressPart[]): Evaluate<string> {
  return (scope) => {
    let start = '';
    for (const [index, part] of parts.entries()) {
      if (typeof part === 'string') start += part;
      else if (index === 0) start = part.evaluate(scope).trim();
      else if (!IN_THE_HOST.test(start)) return fill(start, parts.slice(index), scope);
      else start += hostText(part.source, part.evaluate(scope));
    }
    return start;
  };
}

function hostText(source: string, text: string): string {
  if (HOST_TEXT.test(text)) return text;
  const message = `${source.trim()} stands in the host of "url", but ${JSON.stringify(text)} is not part of a host name.`;
  throw new PatchbayError('invalid_arguments', message);
}

function fill(start: string, parts: AddressPart[], scope: Scope): string {
  let address = start;
  const placed: { source: string; at: number }[] = [];
  for (const part of parts) {
    if (typeof part === 'string') {
      address += part;
    } else {
      if (!address.includes('?')) placed.push({ source: part.source, at: address.length });
      address += part.encoded ? part.evaluate(scope) : encodeValue(part.evaluate(scope));
    }
  }
  for (const { source, at } of placed) {
    const from = at === 0 ? 0 : address.lastIndexOf('/', at - 1) + 1;
    const [segment = ''] = address.slice(from).split(/[/?#]/, 1);
    if (!ESCAPING_SEGMENT.test(segment)) continue;
    const fault = `${source.trim()} makes a path segment ${segment ? `"${segment}"` : 'empty'}`;
    throw new PatchbayError('invalid_arguments', `${fault}, which would reach another address. Give another value.`);
  }
  return withoutFragment(address);
}

function withoutFragment(address: string): string {
  const mark = address.indexOf('#');
  return mark < 0 ? address : address.slice(0, mark);
}
