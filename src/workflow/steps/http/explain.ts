import { STATUS_CODES } from 'node:http';
import { isPlainObject, writeJson } from '../../../base/exact-json.ts';
import { parsed } from '../../../base/json-text.ts';
import { addressIn } from '../../connections/http/reply-body.ts';
import { isFile } from '../../connections/http/request-body.ts';
import type { HttpOutput } from './paging.ts';

const isEmpty = (body: unknown): boolean => body === null || body === '';

/** Where a write put what it made, or where its progress can be read. */
function locationOf(output: HttpOutput): string | undefined {
  return addressIn(output, 'location') || addressIn(output, 'operation-location');
}

/** The value of a list of steps that ends in this one. */
export function plainValue(output: HttpOutput): unknown {
  const { items, body, status } = output;
  const location = isEmpty(body) && locationOf(output);
  return items ?? (location ? { status, location } : body);
}

/** The same, with what a model would otherwise miss. A reply that tells all by itself keeps its shape. */
export function explainedValue(output: HttpOutput, method: string): unknown {
  const { items, body, status, more } = output;
  if (items) return items;
  if (more) return beside({ more }, parsed(body));
  const location = locationOf(output);
  if (location && isEmpty(body)) return { status, location };
  if (location && (status === 201 || status === 202) && !names(body, location))
    return beside({ location }, parsed(body));
  // A file with no bytes, or a JSON null, is an answer.
  if (!isEmpty(body) || (method === 'GET' && status === 200)) return body;
  if (status === 202) return 'Accepted, but perhaps not done yet.';
  return method === 'GET' || status >= 300 ? `${status} ${STATUS_CODES[status] ?? ''}`.trim() : 'Done.';
}

/** The additions come first, where a cut for length does not reach. */
function beside(additions: Record<string, string>, body: unknown): unknown {
  if (Array.isArray(body)) return { ...additions, items: body };
  const isTaken = isFile(body) || Object.keys(additions).some((key) => key in Object(body));
  return { ...additions, ...(isPlainObject(body) && !isTaken ? body : { body }) };
}

function names(body: unknown, location: string): boolean {
  const id = /([^/?#]+)\/?(?:[?#].*)?$/.exec(location)?.[1] ?? location;
  return writeJson(body).includes(id);
}
