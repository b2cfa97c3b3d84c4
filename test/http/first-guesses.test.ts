import { expect, test } from 'vitest';
import { listenLocally, sendJson } from '../services/remote-servers.ts';
import { openTool, problemsOf } from '../support/workspace.ts';

const withSettings = (settings) =>
  problemsOf(`tools:\n  tool:\n    steps:\n      - http: { url: "https://api.example", ${settings} }\n`);

test.each([
  ['paginate: { next: body.next }', 'such as ${{ body.next }}'],
  ['paginate: { next: link }', 'such as ${{ links.next }}'],
  ['paginate: { cursor: after }', '{ param: cursor, value: "${{ body.next_cursor }}" }'],
  ['paginate: { page: true }', 'Write it like { param: page }'],
  ['paginate: { page: { param: p, strat: 0 } }', 'Did you mean "start"?'],
  ['multipart: { f: { filename: a.txt, content: hi } }', 'The file "f" cannot have "content"'],
  ['multipart: { f: [{ base64: aGk=, mimeType: image/png }] }', 'The file "f" cannot have "mimeType"'],
  ['multipart: [{ name: a, value: b }]', 'Write each entry as "its_name: …"'],
  ['retry: 1', 'put it beside "http"'],
])('the error for %s leads to the right form', async (settings, remedy) => {
  expect(await withSettings(settings)).toEqual([expect.stringContaining(remedy)]);
});

test.each([
  'multipart: { about: { filename: a.txt, size: 2 } }',
  'multipart: { f: { filename: a.txt, content: hi } }, styles: { multipart: { f: json } }',
])('%s is a JSON field', async (settings) => {
  expect(await withSettings(settings)).toEqual([]);
});

test('a misspelt `more` does not cut the list short', async () => {
  const { origin } = await listenLocally((request, response) => {
    const page = Number(request.url.at(-1));
    sendJson(response, 200, { data: page < 3 ? [page] : [], has_more: page < 2 });
  });
  const paginate = '{ items: "${{ body.data }}", page: { param: p }, more: "${{ body.hasMore }}" }';
  const call = await openTool(`steps:\n  - http: { url: "${origin}", paginate: ${paginate} }`);
  expect((await call()).text).toBe('[1,2]');
});
