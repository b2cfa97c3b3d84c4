import { isPlainObject, writeJson } from '../../../base/exact-json.ts';
import type { HttpReply } from '../../connections/http/http-client.ts';
import { bareName } from './page-parameters.ts';

/** What a page says about the rest of its list, going by the names that APIs commonly use. */
export interface PageSigns {
  /** The statement that there is more, for a message. */
  more?: string;
  /** It states that it is the last. */
  ended?: boolean;
  /** Where it points to a next page, for a message. */
  next?: string;
  /** The name and value of that pointer. */
  pointer?: [name: string, value: string];
  total?: number;
  totalPages?: number;
  /** Its own number, and the size of a full page. */
  page?: number;
  pageSize?: number;
  /** How many items lie before the next page. */
  reached?: number;
}

const HEADER_PREFIX = /^(x-)?((wp|ms|opc|pagination|paging)-)?/;
const HAS_MORE = /^(has(more|next)(pages?|results|items)?|more(available|results|records)?|istruncated)$/;
const IS_LAST = /^(islast(page)?|last|lastpage|done|endofstream)$/;
const NEXT =
  /^((odata)?next(page|records)?(link|url|uri|cursor|token|offset|marker|range)?|continuation(token)?|continue|lastevaluatedkey)$/;
const COUNTS = Object.entries({
  total: /^(total(count|items|size|elements|results|records|entries|rows|hits)?|(result|record|odata)count)$/,
  totalPages: /^((total|num)?pages|pagecount|lastpage)$/,
  page: /^(current)?page$/,
  pageSize: /^(perpage|pagesize|limit)$/,
}) as ['total' | 'totalPages' | 'page' | 'pageSize', RegExp][];
const ITEM_RANGE = /^(?!bytes)(?:\w+[ =])?\d+-(\d+)\/(\d+)$/;
/** GraphQL nests a list under each field that leads to it. */
const DEEPEST = 10;
const MOST_FIELDS = 40;

export function signsOf(reply: Pick<HttpReply, 'headers'>, body?: unknown): PageSigns {
  const signs: PageSigns = {};
  const read = (name: string, place: string, value: unknown): void => {
    const [bare, text] = [bareName(name), String(value)];
    if (HAS_MORE.test(bare) ? /^(true|false|1|0)$/i.test(text) : IS_LAST.test(bare) && /^(true|false)$/i.test(text)) {
      if (HAS_MORE.test(bare) === /^(true|1)$/i.test(text)) signs.more ??= `${place} is ${text}`;
      else signs.ended = true;
    } else if (NEXT.test(bare)) {
      if (!value || text === '0' || text === '-1' || text === 'null' || signs.next) return;
      signs.next = place;
      signs.pointer = [name, text];
    } else if (/^\d{1,15}$/.test(text)) {
      const [key] = COUNTS.find(([, pattern]) => pattern.test(bare)) ?? [];
      if (key) signs[key] ??= Number(text);
    }
  };
  const { next } = linksOf(reply);
  if (next) read('next', 'links.next', next);
  for (const [name, value] of Object.entries(reply.headers))
    read(name.replace(HEADER_PREFIX, ''), `headers['${name}']`, value);
  const [, last, total] = ITEM_RANGE.exec(String(reply.headers['content-range'])) ?? [];
  if (total) Object.assign(signs, { reached: Number(last) + 1, total: Number(total) });
  for (const field of envelopeOf(jsonIn(reply.headers['x-pagination']), "headers['x-pagination']", 1)) read(...field);
  for (const field of envelopeOf(body, 'body', 1)) read(...field);
  if (signs.more) signs.ended = false;
  return signs;
}

function jsonIn(header: unknown): unknown {
  try {
    return header && JSON.parse(String(header));
  } catch {
    return undefined;
  }
}

/** The single values around a page's list. */
function* envelopeOf(value: unknown, place: string, depth: number): Generator<[string, string, unknown]> {
  if (!isPlainObject(value) || depth > DEEPEST) return;
  for (const name of Object.keys(value).slice(0, MOST_FIELDS)) {
    const inner = value[name];
    const here = `${place}.${name}`;
    if (Array.isArray(inner)) {
      const link = /links$/i.test(name) && inner.find((one) => one?.rel === 'next' || one?.relation === 'next');
      if (link) yield ['next', `a next link in ${here}`, true];
    } else if (!isPlainObject(inner)) yield [name, here, inner];
    else if (NEXT.test(bareName(name))) yield [name, here, Object.values(inner).some(Boolean)];
    else if (name === 'total' && 'relation' in inner) yield [name, here, inner.value];
    else yield* envelopeOf(inner, here, depth + 1);
  }
}

/** Some APIs report a failure under status 200. Gives the field that does, with its value if that is short. */
export function failureIn(body: unknown): string | undefined {
  if (!isPlainObject(body)) return undefined;
  const name = Object.keys(body).find((key) => reportsFailure(bareName(key), body[key]));
  const json = name && writeJson(body[name]);
  return json && `"${name}"${json.length <= 300 ? `: ${json}` : ''}`;
}

function reportsFailure(name: string, value: unknown): boolean {
  if (/^(ok|success)$/.test(name)) return value === false;
  if (/^errors?$/.test(name))
    return isPlainObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : !!value;
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  if (/^(err(or)?code|errno)$/.test(name)) return !/^(0*|200|ok|success)$/i.test(String(value));
  // Other numbers mean success to some APIs and failure to others.
  return /^(stat|status(code)?|code)$/.test(name) && /^(error|fail(ed|ure)?|[45]\d\d)$/i.test(String(value));
}

/** The `Link` header's addresses by relation. */
export function linksOf({ headers }: Pick<HttpReply, 'headers'>): Record<string, string> {
  if (!headers.link) return {};
  const links = Buffer.from(String(headers.link), 'latin1')
    .toString()
    .matchAll(/<([^<>]*)>[^<]*?;\s*rel\s*=\s*(?:"([^"]*)"|'?([^\s;,']+))/gi);
  return Object.fromEntries(
    [...links].flatMap(([, address = '', quoted, bare = '']) =>
      (quoted ?? bare).split(' ').map((rel) => [rel.toLowerCase(), address]),
    ),
  );
}
