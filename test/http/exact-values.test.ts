import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseJson, writeJson } from '../../src/base/exact-json.ts';
import { post, serveWorkspace } from '../support/serve.ts';
import { formOf, httpTool, upstream } from './upstream.ts';

const echo = ({ bytes }, response) => response.writeHead(200, { 'content-type': 'application/json' }).end(bytes);

// Values are made as JSON text, so that nothing of ours stands between them and what they are compared with.
const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 8 }),
  fc.constantFrom(
    '\ud800',
    'a\udc00',
    '\0',
    '${{ 1 }}',
    '9007199254740993',
    '%2F',
    'a\r\nb',
    '\ufeff',
    '\u2028',
    'иванов 北京 😀',
  ),
);
const number = fc.oneof(
  fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }).map(String),
  fc.integer().map(String),
  fc.constantFrom('9007199254740993', '9007199254740992', '0.12345678901234567890123', '1e400', '1.5', '-1e-400'),
);
const key = fc
  .oneof(text, fc.constantFrom('__proto__', 'constructor', 'toJSON', 'digits', ''))
  .filter((one) => !/^\d+$/.test(one));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      number,
      text.map((one) => JSON.stringify(one)),
      fc.constantFrom('null', 'true', 'false'),
    ),
    fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items}]`),
    fc
      .uniqueArray(fc.tuple(key, tie('json')), { maxLength: 3, selector: ([name]) => name })
      .map((pairs) => `{${pairs.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`),
  ),
}));

test('any JSON value goes from a caller to an API, back to it from its reply, and into the record, unchanged', async () => {
  const api = await upstream(echo);
  const steps = [
    { id: 'first', http: { connection: 'api', json: '${{ args }}' } },
    { http: { connection: 'api', method: 'PUT', json: { value: '${{ steps.first.body.value }}' } } },
  ];
  const source = stringify({ connections: { api: { http: api.url } }, tools: { relay: { steps } } });
  const { url, key, runtime } = await serveWorkspace({ 'servers/test.yaml': source });
  const headers = { authorization: `Bearer ${key}`, accept: 'application/json, text/event-stream' };
  const property = fc.asyncProperty(json, async (value) => {
    const args = `{"value":${value}}`;
    api.requests.length = 0;
    const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"relay","arguments":${args}}}`;
    const { body } = await post(`${url}/s/test/mcp`, call, headers);
    expect(api.requests.map(({ text }) => text)).toEqual([args, args]);
    expect(JSON.stringify(body.result.structuredContent)).toBe(JSON.stringify(parseJson(args)));
    const [latest] = (await runtime.store.runs.list({}, { limit: 1 })).runs;
    const record = await runtime.store.runs.get(latest.id);
    expect(
      [record.request.params.arguments, record.steps[1].input.json, record.steps[1].output.body].map((one) =>
        writeJson(one),
      ),
    ).toEqual([args, args, args]);
  });
  await fc.assert(property, { seed: 14, numRuns: 100 });
});

const VALUE = '${{ args.value }}';

test.each([
  ['a path', { path: `/a${VALUE}` }, ({ url }) => decodeURIComponent(url.slice(2))],
  ['a styled path', { path: '/a{v}', pathParams: { v: [VALUE] } }, ({ url }) => decodeURIComponent(url.slice(2))],
  ['a query', { query: { v: VALUE } }, ({ query }) => query.get('v')],
  ['a deep query', { query: { v: { w: VALUE } } }, ({ query }) => query.get('v[w]')],
  [
    'a header',
    { headers: { v: `<${VALUE}>` } },
    ({ headers }) => Buffer.from(headers.v, 'latin1').toString().slice(1, -1),
  ],
  ['a form', { form: { v: VALUE } }, ({ text }) => new URLSearchParams(text).get('v')],
  ['a part', { multipart: { v: VALUE } }, ({ text }) => /\r\n\r\n(.*)\r\n--patchbay/s.exec(text)[1]],
  ['a raw body', { body: VALUE }, ({ text }) => text],
])('any text or number in %s arrives unchanged, or is refused', async (place, http, read) => {
  const api = await upstream();
  const call = await httpTool(api, http);
  const property = fc.asyncProperty(fc.oneof(text, number.map(parseJson)), async (value) => {
    api.requests.length = 0;
    const { record } = await call({ value });
    const canTravel = String(value).isWellFormed() && !(place === 'a header' && /(?!\t)\p{Cc}/u.test(value));
    if (canTravel) expect(read(api.requests[0])).toBe(String(value));
    else expect([record.error.code, api.requests]).toEqual(['invalid_arguments', []]);
  });
  await fc.assert(property, { seed: 14, numRuns: 40, examples: [['\ud800'], [parseJson('9007199254740993')]] });
});

test('a long number stays bare inside JSON that a query or a part holds', async () => {
  const api = await upstream();
  const call = await httpTool(api, { query: { q: VALUE }, multipart: { p: VALUE }, styles: { query: { q: 'json' } } });
  const written = '{"id":9007199254740993}';
  await call({ value: parseJson(written) });
  expect([api.requests[0].query.get('q'), (await formOf(api.requests[0])).get('p')]).toEqual([written, written]);
});

test('the name __proto__ is sent like any other', async () => {
  const api = await upstream();
  const source = `connections:
  api: { http: "${api.url}" }
  fixed: { http: "${api.url}", query: { __proto__: f } }
tools:
  send:
    steps:
      - http:
          connection: api
          path: /{__proto__}
          pathParams: { __proto__: p }
          query: { __proto__: [a, b] }
          styles: { query: { __proto__: { explode: false } } }
          cookies: { __proto__: c }
          form: { __proto__: d }
      - http: { connection: fixed, path: /fixed, json: { __proto__: e } }
`;
  await (await serveWorkspace({ 'servers/test.yaml': source })).call('test/send');
  expect(api.requests.map(({ url, headers, text }) => [url, headers.cookie, text])).toEqual([
    ['/p?__proto__=a,b', '__proto__=c', '__proto__=d'],
    ['/fixed?__proto__=f', undefined, '{"__proto__":"e"}'],
  ]);
});

test.each([
  ['maximum: 9007199254740992', '9007199254740991', '9007199254740993'],
  ['maximum: 9223372036854775807', '9223372036854775807', '9223372036854775808'],
  ['minimum: -9223372036854775807', '-9223372036854775807', '-9223372036854775809'],
  ['exclusiveMinimum: 9007199254740993', '9007199254740995', '9007199254740993'],
  ['exclusiveMaximum: 0.1', '0.09999999999999999999999', '0.10000000000000000000001'],
  ['minimum: 0', '1e-400', '-1e-400'],
  ['multipleOf: 2', '90071992547409930', '9007199254740993'],
  ['multipleOf: 9007199254740993', '18014398509481986', '9007199254740992'],
])('{ %s } holds to the last digit', async (rule, inside, outside) => {
  const source = `tools:\n  take:\n    input: { type: object, properties: { n: { type: number, ${rule} } } }\n    result: Taken.`;
  const { call } = await serveWorkspace({ 'servers/test.yaml': source });
  expect((await call('test/take', { n: parseJson(inside) })).text).toBe('Taken.');
  expect((await call('test/take', { n: parseJson(outside) })).text).toContain(rule.split(' ')[1]);
});
