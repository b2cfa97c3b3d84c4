import { writeJson } from '../../../base/exact-json.ts';
import { isPlainObject } from '../../../base/plain-object.ts';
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

const HEADER_PREFIX = /^(x-)?((wp|ms|pagination|paging)-)?/;
const HAS_MORE = /^(has(more|next)(pages?|results|items)?|more(available|results|records)?|istruncated)$/;
const IS_LAST = /^(islast(page)?|last|lastpage|done|endofstream)$/;
const NEXT = /^((odata)?next(page|records)?(link|url|uri|cursor|token|offset|marker)?|continuation(token)?|continue)$/;
const COUNTS = Object.entries({
  total: /^(total(count|items|size|elements|results|records|entries|rows|hits)?|(result|record|odata)count)$/,
  totalPages: /^(totalpages|pagecount)$/,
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
    if (/^(true|false)$/i.test(text) && (HAS_MORE.test(bare) || IS_LAST.test(bare))) {
      if (HAS_MORE.test(bare) === (text.toLowerCase() === 'true')) signs.more ??= `${place} is ${text}`;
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
  for (const [name, place, value] of envelopeOf(body, 'body', 1)) read(name, place, value);
  if (signs.more) signs.ended = false;
  return signs;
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
    else yield* envelopeOf(inner, here, depth + 1);
  }
}

/** Some APIs report a failure under status 200. Gives the field that does, with its value if that is short. */
export function failureIn(body: unknown): string | undefined {
  if (!isPlainObject(body)) return undefined;
  const name = ['error', 'errors', 'ok', 'success', 'status'].find((key) => {
    const value = body[key];
    if (key === 'status') return /^(error|fail(ed|ure)?)$/i.test(typeof value === 'string' ? value : '');
    if (key === 'ok' || key === 'success') return value === false;
    return isPlainObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : !!value;
  });
  const json = name && writeJson(body[name]);
  return json && `"${name}"${json.length <= 300 ? `: ${json}` : ''}`;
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
