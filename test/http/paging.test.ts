import { expect, test } from 'vitest';
import { httpTool, json, replyLimit, upstream } from './upstream.ts';

const ALL = [1, 2, 3, 4, 5];

/** Two items a page, reachable in every way at once. */
function pages({ query, text }, response) {
  const from = Number(query.get('from') ?? JSON.parse(text || '{}').from ?? (Number(query.get('page') ?? 1) - 1) * 2);
  const next = from + 2 < ALL.length ? from + 2 : null;
  const link = `</list?from=0>; rel="first"${next ? `, </list?from=${next}&a=1,2>; title="n"; rel="next"` : ''}`;
  json(response, { data: ALL.slice(from, from + 2), next, url: next && `?from=${next}` }, 200, { link });
}

const paged = async (api, paginate, http, options) =>
  (await httpTool(api, { path: '/list', ...http, paginate: { items: '${{ body.data }}', ...paginate } }, options))();

test.each([
  ['a Link header', { next: '${{ links.next }}' }, 3],
  ['a link in the body', { next: '${{ body.url }}' }, 3],
  ['a cursor', { cursor: { param: 'from', value: '${{ body.next }}' } }, 3],
  ['a computed cursor', { cursor: { param: 'from', value: '${{ body.data.at(-1) }}' }, more: '${{ body.next }}' }, 3],
  ['a cursor in JSON', { cursor: { param: 'from', in: 'json', value: '${{ body.next }}' } }, 3, { json: {} }],
  ['page numbers', { page: { param: 'page' } }, 4],
  ['offsets', { page: { param: 'from', offset: true } }, 4],
])('pages by %s, and only a page past maxPages is an error', async (_, way, requests, http = {}) => {
  const api = await upstream(pages);
  expect(JSON.parse((await paged(api, { ...way, maxPages: 3 }, http)).text)).toEqual(ALL);
  expect(api.requests).toHaveLength(requests);
  expect((await paged(api, { ...way, maxPages: 2 }, http)).text).toMatch(/more than 2 pages.*maxPages/);
});

test('a retry carries on from the page that failed', async () => {
  const api = await upstream((request, response, count) =>
    count === 2 ? json(response, {}, 429) : pages(request, response),
  );
  expect(JSON.parse((await paged(api, { next: '${{ body.url }}' })).text)).toEqual(ALL);
  expect(api.requests.map(({ query }) => query.get('from'))).toEqual([null, '2', '2', '4']);
});

test('a loop, a wrong list, another origin and too many bytes are errors', async () => {
  const [api, other] = [await upstream(pages), await upstream()];
  expect((await paged(api, { next: "${{ '/list' }}" })).text).toMatch(/already read/);
  expect((await paged(api, { next: '${{ body.url }}', items: '${{ body.rows }}' })).text).toMatch(/no list/);
  expect((await paged(api, { next: `\${{ '${other.url}' }}` })).text).toMatch(/another origin/);
  expect((await paged(api, { next: '${{ body.url }}' }, {}, replyLimit('60B'))).text).toMatch(/pages together/);
  expect(other.requests).toEqual([]);
});

test.each([
  [
    { next: '${{ body.nextPage }}' },
    { next_page: '?p=2' },
    /no "nextPage" for "paginate.next". Did you mean "next_page"/,
  ],
  [{ next: '${{ body.nxet }}' }, { next: '?p=2' }, /Did you mean "next"/],
  [{ next: "${{ headers['X-Next'] }}" }, {}, /Did you mean "x-next"/],
  [{ cursor: { param: 'c', value: '${{ body.meta?.next_cursr }}' } }, { meta: { next_cursor: 'a' } }, /"next_cursor"/],
  [{ next: '${{ body.after }}', more: '${{ body.has_more }}' }, { has_more: true }, /says that there is more/],
  [{ next: '${{ body.after }}', more: '${{ body.has_more }}' }, { has_more: false }, /^\[1\]$/],
  [{ next: '${{ body.after }}', more: '${{ body.data.length > 0 }}' }, {}, /^\[1\]$/],
  [{ next: '${{ body.next }}' }, { text: 'one page', prev: '?p=0' }, /^\[1\]$/],
  [{ next: '${{ body.nextPage }}' }, { next_page: null }, /^\[1\]$/],
  [{ cursor: { param: 'c', value: '${{ body.nextPageToken }}' } }, { nextSyncToken: 'a' }, /^\[1\]$/],
])('%j on a page with %j is the end only if nothing shows more', async (way, rest, expected) => {
  const headers = way.next?.includes('headers') ? { 'X-Next': '?p=2' } : {};
  const api = await upstream((_, response) => json(response, { data: [1], ...rest }, 200, headers));
  expect((await paged(api, way)).text).toMatch(expected);
});

const WRONG = { next: '${{ body.paging?.after }}' };

test.each([
  [WRONG, { has_more: true }, {}, /body\.has_more is true/],
  [WRONG, { meta: { pageInfo: { hasNextPage: true } } }, {}, /hasNextPage is true/],
  [WRONG, { isLast: false }, {}, /isLast is false/],
  [WRONG, { has_more: 1 }, {}, /has_more is 1/],
  [WRONG, { page: 1, total_pages: 3 }, {}, /1 of 3 pages/],
  [WRONG, { meta: { current_page: 1, last_page: 3 } }, {}, /1 of 3 pages/],
  [WRONG, {}, { 'x-total-pages': 3 }, /1 of 3 pages/],
  [WRONG, { page: 1, pages: 1 }, {}, /^\[1\]$/],
  [WRONG, { hits: { total: { value: 9, relation: 'eq' } } }, {}, /total of 9/],
  [WRONG, { LastEvaluatedKey: { id: 1 } }, {}, /LastEvaluatedKey/],
  [WRONG, { total: 65 }, {}, /1 of a total of 65/],
  [WRONG, { meta: { total_count: '2' } }, {}, /total of 2/],
  [WRONG, {}, { 'x-total-count': 65 }, /total of 65/],
  [WRONG, {}, { link: '</list?p=2>; rel=next' }, /links\.next/],
  [WRONG, { _links: { next: { href: '?p=2' } } }, {}, /_links\.next/],
  [WRONG, { links: [{ rel: 'next', href: '?p=2' }] }, {}, /next link in body\.links/],
  [WRONG, { '@odata.nextLink': '?p=2' }, {}, /nextLink/],
  [{ next: '${{ links.next }}' }, { next_url: '?p=2' }, {}, /next_url/],
  [{ next: '${{ body.after ?? null }}' }, { has_more: true }, {}, /has_more/],
  [{ cursor: { param: 'c', value: '${{ body.after }}' } }, { after: null, has_more: true }, {}, /has_more/],
  [WRONG, { total: 1, next: null }, {}, /^\[1\]$/],
  [WRONG, { total: 65, has_more: false }, {}, /^\[1\]$/],
  [{ next: '${{ body.next }}' }, { total: 120, next: null }, {}, /^\[1\]$/],
  [{ next: '${{ body.total > 99 ? body.next : null }}' }, { total: 65, next: '?p=2' }, {}, /^\[1\]$/],
  [{ ...WRONG, more: '${{ !!body.paging }}' }, { total: 65 }, {}, /^\[1\]$/],
])('%j that matches nothing beside %j and %j gives %s', async (way, rest, headers, expected) => {
  const api = await upstream((_, response) => json(response, { data: [1], ...rest }, 200, headers));
  expect((await paged(api, way)).text).toMatch(expected);
});

test('a total says nothing of a list that is read from its middle', async () => {
  const api = await upstream((_, response) => json(response, { data: [1], total: 65 }));
  expect((await paged(api, WRONG, { query: { offset: 64 } })).text).toBe('[1]');
});

test.each([
  [200, '{"ok":false}', /Page 2 has no items, and reports a failure in "ok": false/],
  [200, '{"data":null,"errors":[{"message":"Slow down"}]}', /Slow down/],
  [200, '{"data":[],"error":"expired"}', /expired/],
  [200, '{"data":[],"errcode":45009}', /"errcode": 45009/],
  [200, '{"data":[],"code":503,"msg":"Busy"}', /"code": 503/],
  [200, '{"data":[],"code":10000,"errcode":0,"error_code":""}', /^\[1\]$/],
  [200, '{"message":"Try later"}', /Page 2 has no list/],
  [200, '', /Page 2 has no list/],
  [500, '{}', /Page 2 answered 500/],
  [200, '{"data":[]}', /^\[1\]$/],
  [200, '{"data":null}', /^\[1\]$/],
  [204, '', /^\[1\]$/],
])('a second page of %i %s gives %s', async (status, body, expected) => {
  const api = await upstream(({ query }, response) =>
    query.get('p') === '2'
      ? response.writeHead(status, { 'content-type': 'application/json' }).end(body)
      : json(response, { data: [1], next: '?p=2' }),
  );
  for (const way of [{ next: '${{ body.next }}' }, { page: { param: 'p' } }])
    expect((await paged(api, way, { expect: ['2xx', 500] })).text).toMatch(expected);
});

test('a long number as a cursor is sent back with every digit', async () => {
  const api = await upstream((_, response, count) =>
    response.end(count === 1 ? '{"data":[1],"after":9007199254740993}' : '{"data":[2],"after":null}'),
  );
  await paged(api, { cursor: { param: 'after', in: 'json', value: '${{ body.after }}' } }, { json: {} });
  expect(api.requests[1].text).toBe('{"after":9007199254740993}');
});
