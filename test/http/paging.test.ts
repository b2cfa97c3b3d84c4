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
  const api = await upstream((_, response) => json(response, { data: [1], ...rest }, 200, { 'X-Next': '?p=2' }));
  expect((await paged(api, way)).text).toMatch(expected);
});
