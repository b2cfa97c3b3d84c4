import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseJson } from '../../src/base/exact-json.ts';
import { openTool, openWorkspace } from '../support/workspace.ts';

const input = {
  type: 'object',
  properties: {
    n: { type: 'integer', description: 'How many' },
    ids: { type: 'array', items: { type: 'integer' } },
    code: { type: 'string' },
    price: { type: 'number' },
    rush: { type: 'boolean', default: false },
    address: {
      type: 'object',
      properties: { zip: { type: 'string' } },
      required: ['zip'],
      additionalProperties: false,
    },
  },
};
const TOOL = stringify({ input, result: '${{ args }}' });

test('the schema is published exactly as written', async () => {
  const { runtime } = await openWorkspace({ 'servers/a.yaml': stringify({ tools: { t: { input, result: 1 } } }) });
  expect(JSON.stringify(runtime.catalog.endpoint('a').entries.find('t').listing.inputSchema)).toBe(
    JSON.stringify(input),
  );
});

test('each wrong field is named with the type wanted, and the call is recorded', async () => {
  const call = await openTool(TOOL);
  const { result, text, record } = await call({ n: '7', ids: '[1,2]', address: { street: 'x' } });
  expect(result.isError).toBe(true);
  for (const fault of [
    '"n" must be integer, not string',
    '"ids" must be array',
    '"address.zip" is required',
    '"address.street" is not a known field',
  ]) {
    expect(text).toContain(fault);
  }
  expect(record).toMatchObject({
    status: 'error',
    error: { code: 'invalid_arguments' },
    result: { content: [{ text }] },
  });
});

test('defaults are filled in without changing the recorded request', async () => {
  const { data, record } = await (await openTool(TOOL))({ n: 1 });
  expect([data, record.request.params.arguments]).toEqual([{ n: 1, rush: false }, { n: 1 }]);
});

test('coerce converts only where the schema leaves no doubt', async () => {
  const call = await openTool(TOOL, { top: 'coerce: true' });
  expect((await call({ n: '7', ids: '[1,"2"]', code: '007', price: '1.5', rush: 'true' })).data).toEqual({
    n: 7,
    ids: [1, 2],
    code: '007',
    price: 1.5,
    rush: true,
  });
  for (const args of [{ n: '7kg' }, { n: '007' }, { n: '' }, { n: '1.5' }, { rush: 'yes' }, { ids: '1' }]) {
    expect((await call(args)).error.code).toBe('invalid_arguments');
  }
});

test('an integer that JSON parsing has rounded is refused', async () => {
  expect((await (await openTool(TOOL))({ ids: [2 ** 53 + 2] })).text).toContain('"ids[0]" is too large');
});

test('two schemas with one $id keep their own rules', async () => {
  const tool = (type) => ({
    input: { $id: 'https://example.com/same', type: 'object', properties: { v: { type } } },
    result: 'fine',
  });
  const { call } = await openWorkspace({
    'servers/a.yaml': stringify({ tools: { text: tool('string'), number: tool('number') } }),
  });
  expect([(await call('a/text', { v: 'x' })).status, (await call('a/number', { v: 'x' })).status]).toEqual([
    'ok',
    'error',
  ]);
});

test('a result that breaks the output schema is an error', async () => {
  const call = await openTool('output: { type: object, required: [total] }\nresult: ${{ args }}');
  expect((await call({ total: 1 })).data).toEqual({ total: 1 });
  expect((await call({})).error).toMatchObject({
    code: 'invalid_output',
    message: expect.stringContaining('"total" is required'),
  });
});

const withInput = (properties, more = {}) =>
  openTool(stringify({ input: { type: 'object', properties, ...more }, result: '${{ args }}' }));

test.each([
  { type: 'integer' },
  { allOf: [{ type: 'integer' }] },
  { anyOf: [{ type: 'integer' }, { type: 'null' }] },
  { $ref: '#/$defs/id' },
])('under %j a long id is taken as a number or as text, and one that may be rounded is not', async (id) => {
  const call = await withInput({ id }, { $defs: { id: { type: 'integer' } } });
  expect((await call(parseJson('{"id":9007199254740993}'))).data).toEqual({ id: '9007199254740993' });
  expect((await call({ id: '9007199254740992' })).data).toEqual({ id: '9007199254740992' });
  expect((await call({ id: 2 ** 53 })).text).toContain('send it as text');
  expect((await call({ id: '7' })).status).toBe('error');
});

test('long numbers that round alike are told apart', async () => {
  const call = await openTool(
    'input: { type: object, properties: { ids: { uniqueItems: true }, one: { enum: [9007199254740993] }, n: { type: integer } } }\nresult: fine',
  );
  const status = async (json) => (await call(parseJson(json))).status;
  expect(await status('{"ids":[9007199254740995,9007199254740997],"one":9007199254740993}')).toBe('ok');
  expect(await status('{"ids":[9007199254740995,9007199254740995]}')).toBe('error');
  expect(await status('{"one":9007199254740992}')).toBe('error');
  expect(await status('{"n":1.00000000000000000001}')).toBe('error');
});

test('null counts as left out where the schema gives it no meaning', async () => {
  const call = await withInput(
    {
      ...input.properties,
      note: { type: ['string', 'null'] },
      kind: { enum: ['a'] },
      any: {},
      name: { type: 'string' },
    },
    { required: ['name'] },
  );
  const given = { name: 'x', n: null, rush: null, kind: null, note: null, any: null, address: null };
  const { data, record } = await call(given);
  expect(data).toEqual({ name: 'x', rush: false, note: null, any: null });
  expect(record.request.params.arguments).toEqual(given);
  expect((await call({ name: null })).text).toContain('"name" is required');
  expect((await call({ name: 'x', ids: [null] })).status).toBe('error');
});

test('a null that clears a field is kept, though another alternative refuses it', async () => {
  const variant = (kind, type) => ({ properties: { kind: { const: kind }, due: { type }, n: { type: 'integer' } } });
  const call = await withInput({}, { anyOf: [variant('a', 'string'), variant('b', ['string', 'null'])] });
  expect((await call({ kind: 'b', due: null, n: null })).data).toEqual({ kind: 'b', due: null });
});

test.each([
  ['status', 'did you mean "state"?'],
  ['olderThan', 'did you mean "older_than"?'],
  ['name', 'did you mean "body.name"?'],
  ['colour', 'use one of: state, older_than, body'],
])('the unknown argument %s is refused with advice', async (name, advice) => {
  const properties = { state: {}, older_than: {}, body: { properties: { name: {} } } };
  const call = await withInput(properties, { additionalProperties: false });
  expect((await call({ [name]: 'x' })).text).toContain(`"${name}" is not a known field (${advice})`);
});

const SENTENCE = 'The quick brown fox jumps over the lazy dog at noon.';
test.each([
  [{ pattern: '^([A-Za-z0-9]+ ?)*$' }, SENTENCE, 'invalid_arguments'],
  [{ pattern: '^(?=T)([A-Za-z0-9]+ ?)*$' }, SENTENCE.repeat(3).replaceAll('.T', ' T'), 'limit_exceeded'],
  [{ propertyNames: { pattern: '^(a+)+$' } }, { [`${'a'.repeat(60)}!`]: 1 }, 'invalid_arguments'],
  [{ format: 'url' }, `http://${'a:'.repeat(100_000)} `, 'invalid_arguments'],
  [{ uniqueItems: true }, Array.from({ length: 60_000 }, (_, id) => ({ id })), undefined],
  [
    { uniqueItems: true },
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
    'invalid_arguments',
  ],
  [{ $ref: '#/$defs/tree' }, JSON.parse(`${'['.repeat(60)}1${']'.repeat(60)}`), 'limit_exceeded'],
])('checking %j ends', async (value, given, code) => {
  const branch = { type: 'array', items: { $ref: '#/$defs/tree' } };
  const call = await withInput({ value }, { $defs: { tree: { anyOf: [branch, { ...branch }] } } });
  expect((await call({ value: given })).error?.code).toBe(code);
});
