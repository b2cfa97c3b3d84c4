import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { importOpenApi } from '../../src/authoring/importers/openapi/import-openapi.ts';
import { parseJson } from '../../src/base/exact-json.ts';
import { json } from '../http/upstream.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { document, INTEGER, LIST, object, post, ref, STRING, serve } from './served-api.ts';

const JSON_TYPE = 'application/json';
const query = (name, schema = STRING) => ({ name, in: 'query', schema });
const withBody = (method, schema, { required, parameters } = {}) =>
  document({
    '/a': {
      [method]: { operationId: 'op', parameters, requestBody: { required, content: { [JSON_TYPE]: { schema } } } },
    },
  });
const withSchemas = (schema, schemas) => document(post(JSON_TYPE, schema), { components: { schemas } });

test('an unknown argument is refused at every level, and so is an empty filter', async () => {
  const parameters = [
    query('state'),
    query('older_than'),
    query('ids', LIST),
    { ...query('f', object({ size: INTEGER })), style: 'deepObject' },
  ];
  const order = object({ lines: { type: 'array', items: object({ sku: STRING }) }, notes: { type: 'object' } });
  const paths = post(JSON_TYPE, order);
  Object.assign(paths['/a'], { delete: { operationId: 'drop', parameters }, get: { operationId: 'bare' } });
  const { refusal, send } = await serve(document(paths));
  expect(await refusal({ status: 'open' }, 'drop')).toContain('"status"');
  expect(await refusal({ olderThan: '1d' }, 'drop')).toContain('"olderThan"');
  expect(await refusal({ f: { sise: 1 } }, 'drop')).toContain('sise');
  expect(await refusal({ ids: [] }, 'drop')).toContain('"ids"');
  expect(await refusal({ f: {} }, 'drop')).toContain('"f"');
  expect(await refusal({ state: 'open' }, 'bare')).toContain('"state"');
  expect(await refusal({ lines: [{ skew: 'a' }] })).toContain('skew');
  expect(await refusal({ body: { lines: [] } })).toContain('"body"');
  expect((await send({ lines: [], notes: { any: 1 } })).text).toBe('{"lines":[],"notes":{"any":1}}');
});

const many = Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`f${n}`, STRING]));
const named = object({ name: STRING, size: INTEGER }, { required: ['name'] });

test.each([
  ['required', withBody('post', named, { required: true })],
  ['optional', withBody('post', named)],
  ["a DELETE's", withBody('delete', object({ name: STRING }))],
  ['wide', withBody('put', object({ name: STRING, ...many }))],
  ['open', withBody('post', { ...named, additionalProperties: true })],
  ['a choice', withBody('post', { oneOf: [named, object({ id: INTEGER })] })],
  ['short of a required field', withBody('post', object({ id: INTEGER }, { required: ['name'] }))],
])('a body that is %s takes its fields as arguments', async (_, source) => {
  const { send, refusal } = await serve(source);
  expect((await send({ name: 'a' })).text).toBe('{"name":"a"}');
  await refusal({ body: { name: 'a' } });
});

test('an optional body is left out whole, or has its required fields', async () => {
  const { send, refusal } = await serve(withBody('post', named));
  expect(await send({})).toMatchObject({
    text: '',
    headers: expect.not.objectContaining({ 'content-type': JSON_TYPE }),
  });
  expect(await refusal({ size: 1 })).toContain('give "name"');
});

test('a field that shares a name with a parameter, and fields that the document leaves open, have a place', async () => {
  const source = withBody('put', { ...named, additionalProperties: INTEGER }, { parameters: [query('name')] });
  const { send, refusal } = await serve(source);
  const sent = await send({ name: 'old', name_body: 'new', other_fields: { x: 1 } });
  expect(sent).toMatchObject({ url: '/a?name=old', text: '{"name":"new","x":1}' });
  expect(await refusal({ name_body: 'a', other_fields: { name: 1 } })).toContain('Give it as "name_body"');
  await refusal({ name_body: 'a', other_fields: { x: 'text' } });
});

const Pet = object({ kind: STRING, name: STRING }, { required: ['kind'] });
const [dog, cat] = [object({ bark: INTEGER }, { required: ['bark'] }), object({ purr: INTEGER })];
const heirs = { Dog: { allOf: [ref('Pet'), dog] }, Cat: { allOf: [ref('Pet'), cat] } };
const oneOf = [ref('Dog'), ref('Cat')];
const discriminator = { propertyName: 'kind' };
const mapping = { Dog: '#/components/schemas/Hound', Cat: 'Cat' };
const tagged = (schema, kind) => ({ allOf: [Pet, schema, object({ kind })] });

const FAMILIES = [
  ['inheritance', { Pet: { ...Pet, discriminator }, ...heirs }],
  ["Swagger's discriminator", { Pet: { ...Pet, discriminator: 'kind' }, ...heirs }],
  [
    'a mapping alone',
    { Pet: { ...Pet, discriminator: { ...discriminator, mapping } }, Hound: heirs.Dog, Cat: heirs.Cat },
  ],
  ['oneOf beside shared fields', { Pet: { ...Pet, oneOf, discriminator }, Dog: dog, Cat: cat }],
  ['oneOf whose choices include it', { Pet: { ...Pet, oneOf, discriminator }, ...heirs }],
  ['anyOf with constants', { Pet: { anyOf: [tagged(dog, { const: 'Dog' }), tagged(cat, { enum: ['Cat'] })] } }],
  ['oneOf inside allOf', { Pet: { allOf: [{ oneOf, discriminator }, Pet] }, Dog: dog, Cat: cat }],
];

test.each(FAMILIES)('variants by %s are shown and checked, as a body and inside one', async (_, schemas) => {
  const top = await serve(withSchemas(ref('Pet'), schemas));
  const inner = await serve(withSchemas(object({ pet: ref('Pet') }), schemas));
  expect(top.input.properties.kind.enum).toEqual(expect.arrayContaining(['Dog', 'Cat']));
  expect(top.input.properties.bark.description).toBe('Only for kind "Dog", and required there.');
  expect(top.input.anyOf).toBeUndefined();
  for (const pet of [
    { kind: 'Dog', name: 'Rex', bark: 1 },
    { kind: 'Cat', purr: 2 },
  ]) {
    expect(JSON.parse((await top.send(pet)).text)).toEqual(pet);
    expect(JSON.parse((await inner.send({ pet })).text)).toEqual({ pet });
  }
  for (const pet of [{ kind: 'Dog' }, { kind: 'Cat', bark: 1 }, { kind: 'Cat', pur: 1 }]) {
    await top.refusal(pet);
    await inner.refusal({ pet });
  }
});

test.each([
  ['two sets of choices', { allOf: [{ oneOf: [object({ a: INTEGER })] }, { anyOf: [object({ b: INTEGER })] }] }],
  ['a condition', JSON.parse('{"properties":{"a":{}},"if":{"required":["a"]},"then":{"properties":{"b":{}}}}')],
  ['a dependency', object({ a: INTEGER }, { dependentSchemas: { a: object({ b: INTEGER }) } })],
  ['a part that is missing', { allOf: [ref('Gone'), object({ a: INTEGER })] }],
  ['a pattern', object({ a: INTEGER }, { patternProperties: { '^b': INTEGER } })],
  [
    'choices of what is required',
    object({ a: INTEGER, b: INTEGER }, { anyOf: [{ required: ['a'] }, { required: ['b'] }] }),
  ],
])('closing an object keeps the fields that come from %s', async (_, schema) => {
  const { send } = await serve(document(post(JSON_TYPE, object({ it: schema }))));
  expect((await send({ it: { a: 1, b: 2 } })).text).toBe('{"it":{"a":1,"b":2}}');
});

const LONG = '9007199254740993';
const numbers = object({
  plan: { type: 'integer', enum: ['LONG', 1] },
  from: { type: 'integer', minimum: 'LONG' },
  owner: { type: 'integer', example: 'LONG' },
  code: { type: 'string', enum: ['LONG'] },
});
const bare = (text) => text.replace(/"?LONG"?/g, LONG);

test.each([
  ['JSON', JSON.stringify],
  ['YAML', stringify],
])('long numbers in a %s document keep their digits', async (_, write) => {
  const answer = (_request, response) => json(response, {});
  const { servers, send, refusal } = await serve(bare(write(document(post(JSON_TYPE, numbers)))), { answer });
  expect(servers[0].source.match(/9007\d+/g)).toEqual(Array(4).fill(LONG));
  expect((await send({ plan: parseJson(LONG), code: LONG })).text).toBe(`{"plan":${LONG},"code":"${LONG}"}`);
  expect((await send({ owner: LONG })).text).toBe(`{"owner":${LONG}}`);
  await refusal({ plan: parseJson('9007199254740995') });
  expect((await send({ from: LONG })).text).toBe(`{"from":${LONG}}`);
  await refusal({ from: '9007199254740992' });
});

test('a file that is referred to keeps its long numbers, and YAML text its spelling', async () => {
  const dir = makeWorkspace({
    'api.json': JSON.stringify(document(post(JSON_TYPE, { $ref: 'body.yaml' }))),
    'body.yaml': `properties:\n  plan: { enum: [${LONG}] }\n  version: { type: string, enum: [1.10, 007] }\n`,
  });
  const { servers } = await importOpenApi({ id: 'shop', source: `${dir}/api.json` });
  expect(servers[0].source).toContain(`enum: [ ${LONG} ]`);
  expect(servers[0].source).toContain('enum: [ "1.10", "007" ]');
});
