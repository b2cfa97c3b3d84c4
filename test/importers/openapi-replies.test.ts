import { expect, test } from 'vitest';
import { json } from '../http/upstream.ts';
import { document, INTEGER, LIST, STRING, serve } from './served-api.ts';

const ALL = Array.from({ length: 65 }, (_, n) => n);
const query = (name, schema = INTEGER) => ({ name, in: 'query', schema });
const responses = { 200: { content: { 'application/json': { schema: LIST } } } };
const list = (...parameters) => document({ '/a': { get: { operationId: 'op', parameters, responses } } });
const PAGED = [query('page'), query('per_page'), query('state', STRING)];
const link = (search) => ({ link: `<https://shop.test/a?${search}>; rel="next"` });

/** Serves 65 items, 30 to a page, from wherever the query says. */
const pages = (headersFor, first = 1) => ({
  answer({ query }, response) {
    const size = Math.min(30, Number(query.get('per_page') ?? 30));
    const page = Number(query.get('page') ?? query.get('page[number]') ?? first) - first;
    const from = Number(query.get('offset') ?? query.get('cursor')?.slice(1) ?? page * size);
    const to = Math.min(from + size, ALL.length);
    json(response, ALL.slice(from, to), 200, headersFor({ from, to, next: to < ALL.length && page + first + 1 }));
  },
});
const total = () => ({ 'x-total-count': 65 });

test.each([
  ['a link and a total', list(...PAGED), pages(({ next }) => ({ ...total(), ...(next && link(`page=${next}`)) }))],
  ['a total alone', list(...PAGED), pages(total)],
  ['a total, from page 0', list(query('page', { ...INTEGER, default: 0 }), query('per_page')), pages(total, 0)],
  ['a total and an offset', list(query('offset')), pages(total)],
  ['a range', list(query('offset')), pages(({ from, to }) => ({ 'content-range': `items ${from}-${to - 1}/65` }))],
  ['a count of pages', list(query('page')), pages(() => ({ 'x-wp-totalpages': 3 }))],
  ["the next page's number", list(...PAGED), pages(({ next }) => ({ 'x-next-page': next || '' }))],
  [
    'a header of JSON',
    list(query('page')),
    pages(({ next }) => ({ 'x-pagination': JSON.stringify({ TotalCount: 65, HasNext: !!next }) })),
  ],
  ['a prefixed header', list(query('page')), pages(({ next }) => (next ? { 'opc-next-page': next } : {}))],
  ['a cursor', list(query('cursor', STRING)), pages(({ next, to }) => (next ? { 'x-next-cursor': `c${to}` } : {}))],
  [
    'a link under a renamed argument',
    list(query('page[number]')),
    pages(({ next }) => (next ? link(`page%5Bnumber%5D=${next}`) : {})),
  ],
  ['a link that the document omits', list(), pages(({ next, to }) => (next ? link(`cursor=c${to}&v=1`) : {}))],
])('doing as each result says reads a whole list that is paged by %s', async (_, source, options) => {
  const { call } = await serve(source, options);
  const read = [];
  const args = {};
  for (let page = 1; page <= 3; page++) {
    const { data, text } = await call('shop/op', args);
    expect(JSON.parse(text)).toEqual(data);
    expect(Array.isArray(data), text).toBe(page === 3);
    read.push(...(data.items ?? data));
    for (const [, name, value] of data.more?.split('call again')[1].matchAll(/(\w+): (\d+|"[^"]*")/g) ?? [])
      args[name] = JSON.parse(value);
  }
  expect(read).toEqual(ALL);
});

test('the notice gives the share, an object keeps its fields, and a whole list keeps its shape', async () => {
  const headers = { ...total(), ...link('page=2&state=open') };
  const replies = [
    [[1], headers],
    [{ rows: [1] }, headers],
    [[1], { 'x-total-count': 1 }],
    [[1], link('zq=9')],
  ];
  const answer = (_, response, count) => json(response, replies[count - 1][0], 200, replies[count - 1][1]);
  const { call } = await serve(list(...PAGED), { answer });
  const more =
    'There are more pages: this one has 1 of 65 items. For the next page, call again with page: 2, and the other arguments as they were.';
  expect((await call('shop/op', { state: 'open' })).data).toEqual({ more, items: [1] });
  expect((await call('shop/op', { state: 'open' })).data).toEqual({ more, rows: [1] });
  expect((await call('shop/op')).data).toEqual([1]);
  expect((await call('shop/op')).data.more).toContain('The next page is https://shop.test/a?zq=9.');
});

test('`next_page` sets no parameter but one that pages', async () => {
  const { refusal } = await serve(list(query('state', STRING)));
  expect(await refusal({ next_page: 'page=2&sudo=root' })).toContain('cannot set "sudo"');
});

const JSON_TYPE = { 'content-type': 'application/json' };
const write = document({ '/a': { post: { operationId: 'op' } } });

test.each([
  [201, { location: '/a/7' }, '', { status: 201, location: '/a/7' }],
  [201, { location: '/a/7', ...JSON_TYPE }, '{"id":7}', { id: 7 }],
  [201, { location: '/a/7', ...JSON_TYPE }, '{}', { location: '/a/7' }],
  [201, { location: '/a/7', ...JSON_TYPE }, 'Created', { location: '/a/7', body: 'Created' }],
  [202, { 'operation-location': '/jobs/7' }, '', { status: 202, location: '/jobs/7' }],
  [202, {}, '', 'Accepted, but perhaps not done yet.'],
  [200, JSON_TYPE, 'OK', 'OK'],
  [200, JSON_TYPE, '{"cut', '{"cut'],
  [200, JSON_TYPE, '', 'Done.'],
])('a write answered %i %j %j is a success that says what it can', async (status, headers, body, expected) => {
  const { call } = await serve(write, { answer: (_, response) => response.writeHead(status, headers).end(body) });
  const { record, data, text } = await call('shop/op');
  expect([record.status, data ?? text]).toEqual(['ok', expected]);
});

const PNG = 'iVBORw0KGgoAAA==';

test.each([
  ['image/png', PNG, { type: 'image', mimeType: 'image/png', data: PNG }],
  ['application/octet-stream', PNG, { type: 'image', mimeType: 'image/png', data: PNG }],
  ['audio/mpeg', 'AP8Q', { type: 'audio', mimeType: 'audio/mpeg', data: 'AP8Q' }],
  ['application/pdf', 'AP8Q', { type: 'resource', resource: { mimeType: 'application/pdf', blob: 'AP8Q' } }],
])('a reply of %s is a block of its kind, and no text', async (type, base64, block) => {
  const answer = (_, response) => response.writeHead(200, { 'content-type': type }).end(Buffer.from(base64, 'base64'));
  const { result, data } = await (await serve(list(), { answer })).call('shop/op');
  expect([result.content, data]).toMatchObject([[block], undefined]);
});
