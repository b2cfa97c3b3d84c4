import fc from 'fast-check';
import { expect, test } from 'vitest';
import { problemsOf } from '../support/workspace.ts';
import { formOf, httpTool, upstream } from './upstream.ts';

test('any text stays inside its path segment and its query parameter', async () => {
  const api = await upstream();
  const call = await httpTool(
    { http: `${api.url}/v1/` },
    { path: '/a/${{ args.v }}/z?w=${{ args.v }}', query: { q: '${{ args.v }}' } },
  );
  const piece = fc.constantFrom(
    '.',
    '/',
    '\\',
    '?',
    '#',
    '&',
    '=',
    '%2e',
    '%',
    '+',
    ' ',
    '\n',
    'é',
    '天',
    '😀',
    '${{ 1 }}',
    ';',
  );
  const values = fc.string({ unit: piece, minLength: 1 }).filter((v) => !/^\.\.?$/.test(v));
  await fc.assert(
    fc.asyncProperty(values, async (v) => {
      await call({ v });
      const { path, query } = api.requests.pop();
      expect(path.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'a', v, 'z']);
      expect([...query]).toEqual([
        ['w', v],
        ['q', v],
      ]);
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('a value that would leave its segment is refused before anything is sent', async () => {
  const api = await upstream();
  const byPath = await httpTool(api, { method: 'DELETE', path: '/users/${{ args.id }}' });
  const byUrl = await httpTool(null, { url: `${api.url}/users/\${{ args.id }}/notes` });
  const byRelativeUrl = await httpTool(api, { url: 'users/${{ args.id }}' });
  for (const call of [byPath, byUrl, byRelativeUrl]) {
    for (const id of ['..', '.', '']) expect((await call({ id })).text).toMatch(/args\.id makes a path segment/);
    expect((await call({})).text).toMatch(/args\.id.*has no value/);
  }
  expect(api.requests).toEqual([]);
});

test('absent values are left out, lists repeat, and an object cannot pose as other parameters', async () => {
  const api = await upstream();
  const query = { gone: '${{ args.gone }}', tag: ['a', 'b'], zero: 0, empty: '', filter: { admin: true } };
  const call = await httpTool(api, {
    path: '/天 气',
    query,
    headers: { 'X-Gone': '${{ args.gone }}' },
    json: { gone: '${{ args.gone }}', none: null },
  });
  await call();
  expect(api.requests[0]).toMatchObject({
    method: 'POST',
    url: '/%E5%A4%A9%20%E6%B0%94?tag=a&tag=b&zero=0&empty=&filter%5Badmin%5D=true',
    text: '{"none":null}',
    headers: { 'content-type': 'application/json' },
  });
  expect(api.requests[0].headers).not.toHaveProperty('x-gone');
});

test('header and cookie values cannot add others', async () => {
  const api = await upstream();
  const call = await httpTool(api, { headers: '${{ args.headers }}', cookies: { note: '${{ args.note }}' } });
  expect((await call({ headers: { 'X-Note': 'a\r\nX-Admin: 1' } })).text).toMatch(/"X-Note" holds a line break/);
  expect((await call({ headers: { 'X: y': 'a' } })).text).toMatch(/cannot be the name of a header/);
  expect((await call({ headers: { Host: 'other' } })).text).toMatch(/cannot set the header "Host"/);
  expect(api.requests).toEqual([]);
  await call({ headers: { 'X-Name': '李雷' }, note: 'a=; admin=1' });
  expect(Buffer.from(api.requests[0].headers['x-name'], 'latin1').toString()).toBe('李雷');
  expect(api.requests[0].headers.cookie).toBe('note=a=%3B%20admin=1');
});

test('form, multipart and raw bodies arrive as written', async () => {
  const api = await upstream();
  const file = { filename: 'a"\r\n.png', mediaType: 'image/png', base64: 'AP8Q' };
  for (const body of [
    { form: { a: 'x&y=+ é', list: [1, 2] } },
    { multipart: { note: 'é\n', file, meta: { n: 1 } } },
    { body: '<a>é</a>', headers: { 'Content-Type': 'application/xml' } },
    { body: { base64: 'AP8Q', mediaType: 'image/png' } },
  ]) {
    await (await httpTool(api, body))();
  }
  const [form, multipart, text, binary] = api.requests;
  expect([...(await formOf(form))]).toEqual([
    ['a', 'x&y=+ é'],
    ['list', '1'],
    ['list', '2'],
  ]);
  const parts = Object.fromEntries(await formOf(multipart));
  expect(parts).toMatchObject({ note: 'é\n', meta: '{"n":1}', file: { name: file.filename, type: 'image/png' } });
  expect([...new Uint8Array(await parts.file.arrayBuffer())]).toEqual([0, 255, 16]);
  expect([text.text, text.headers['content-type']]).toEqual(['<a>é</a>', 'application/xml']);
  expect([[...binary.bytes], binary.headers['content-type']]).toEqual([[0, 255, 16], 'image/png']);
});

test('damaged base64 is refused, not uploaded', async () => {
  const call = await httpTool(await upstream(), { body: { base64: 'data:image/png;base64,AP8Q' } });
  expect((await call()).text).toMatch(/is not base64/);
});

test.each([
  ['{ path: /a }', /no address/],
  ['{ url: "example.test/a" }', /not an HTTP address/],
  ['{ url: "http://a.test", json: 1, form: { a: 1 } }', /one body/],
  ['{ url: "http://a.test", query: "a=1" }', /"query" is text/],
  ['{ url: "http://a.test", expect: ok }', /such as 404/],
  ['{ url: "http://a.test/{id}", pathParams: { idd: 1 } }', /Did you mean "idd"/],
  ['{ url: "http://a.test", paginate: { items: "${{ body }}" } }', /one of "next", "cursor" and "page"/],
  ['{ url: "http://a.test", paginate: { next: next_url } }', /body\.next_url/],
])('%s is a load error', async (http, message) => {
  expect((await problemsOf(`tools:\n  t:\n    steps:\n      - http: ${http}\n`)).join()).toMatch(message);
});

test.each([[[]], [[null]], [{ tags: [] }]])('a DELETE whose filter is %j is not sent without it', async (ids) => {
  const api = await upstream();
  const { text } = await (await httpTool(api, { method: 'DELETE', query: { ids: '${{ args.ids }}' } }))({ ids });
  expect([text, api.requests]).toEqual([expect.stringContaining('"ids" is empty'), []]);
});
