import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { importOpenApi } from '../../src/authoring/importers/openapi/import-openapi.ts';
import { formOf, json, upstream } from '../http/upstream.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { document, imported, LIST, object, post, ref, STRING, serve } from './served-api.ts';

test('every style goes on the wire as the specification says', async () => {
  const cases = [
    ['path', 'simple', false, '/a/x,y%2Cz', '/a/R,1,G,2'],
    ['path', 'simple', true, '/a/x,y%2Cz', '/a/R=1,G=2'],
    ['path', 'label', false, '/a/.x,y%2Cz', '/a/.R,1,G,2'],
    ['path', 'label', true, '/a/.x.y%2Cz', '/a/.R=1.G=2'],
    ['path', 'matrix', false, '/a/;c=x,y%2Cz', '/a/;c=R,1,G,2'],
    ['path', 'matrix', true, '/a/;c=x;c=y%2Cz', '/a/;R=1;G=2'],
    ['query', undefined, undefined, '/a?c=x&c=y%2Cz', '/a?R=1&G=2'],
    ['query', 'form', false, '/a?c=x,y%2Cz', '/a?c=R,1,G,2'],
    ['query', 'spaceDelimited', false, '/a?c=x%20y%2Cz', '/a?c=R%201%20G%202'],
    ['query', 'pipeDelimited', undefined, '/a?c=x%7Cy%2Cz', '/a?c=R%7C1%7CG%7C2'],
    ['query', 'deepObject', true, '/a?c%5B0%5D=x&c%5B1%5D=y%2Cz', '/a?c%5BR%5D=1&c%5BG%5D=2'],
    ['header', undefined, true, 'x,y,z', 'R=1,G=2'],
    ['cookie', undefined, false, 'c=x,y%2Cz', 'c=R,1,G,2'],
  ];
  for (const [place, style, explode, ...wire] of cases) {
    const get = (operationId, schema) => ({
      operationId,
      parameters: [{ name: 'c', in: place, style, explode, schema }],
    });
    const { send } = await serve(
      document({
        [place === 'path' ? '/a/{c}' : '/a']: { get: get('list', LIST), put: get('map', { type: 'object' }) },
      }),
    );
    const sent = [await send({ c: ['x', 'y,z'] }, 'list'), await send({ c: { R: 1, G: 2 } }, 'map')];
    expect(
      sent.map(({ url, headers }) => headers.c ?? headers.cookie ?? url),
      `${place} ${style}`,
    ).toEqual(wire);
  }
});

test('awkward parameters get safe arguments and keep their wire names', async () => {
  const parameters = [
    { name: 'id', in: 'query', schema: STRING },
    { name: 'page[size]', in: 'query', schema: { type: 'integer', default: 20 } },
    { name: '$filter', in: 'query', content: { 'application/json': { schema: { type: 'object' } } } },
    { name: 'to', in: 'query', allowReserved: true, schema: STRING },
    { name: '城市', in: 'query', schema: STRING },
    { name: 'X-Trace', in: 'header', schema: STRING },
    { name: 'Content-Length', in: 'header', required: true, schema: STRING },
  ];
  const { send, file } = await serve(document({ '/a/{id}?beta=true#x': { parameters, get: { operationId: 'op' } } }));
  expect(Object.keys(file.tools.op.input.properties)).toEqual([
    'id',
    'id_query',
    'page_size',
    'filter',
    'to',
    'query',
    'X-Trace',
  ]);
  expect((await send({ id: 'a/b' })).url).toBe('/a/a%2Fb?beta=true');
  expect(
    await send({ id: '1', id_query: '2', page_size: 5, filter: { a: 1 }, to: '/a:b&c', query: 'x', 'X-Trace': 't' }),
  ).toMatchObject({
    url: '/a/1?beta=true&id=2&page%5Bsize%5D=5&%24filter=%7B%22a%22%3A1%7D&to=/a:b%26c&%E5%9F%8E%E5%B8%82=x',
    headers: { 'x-trace': 't' },
  });
});

test('each type of body is encoded as described', async () => {
  const fields = object({ tags: LIST, meta: { type: 'object' }, deep: { type: 'object' } });
  const form = await serve(
    document(post('application/x-www-form-urlencoded', fields, { encoding: { deep: { style: 'deepObject' } } })),
  );
  expect(decodeURIComponent((await form.send({ tags: ['a', 'b'], meta: { n: 1 }, deep: { n: [1] } })).text)).toBe(
    'tags=a&tags=b&meta={"n":1}&deep[n][0]=1',
  );

  const binary = { type: 'string', format: 'binary' };
  const encoding = { files: { contentType: 'image/png' } };
  const multipart = await serve(
    document(
      post('multipart/form-data', object({ files: { type: 'array', items: binary }, n: { type: 'integer' } }), {
        encoding,
      }),
    ),
  );
  const parts = await formOf(await multipart.send({ files: ['text', { filename: 'b.png', base64: 'AP8Q' }], n: 1 }));
  expect([...parts.values()]).toMatchObject([
    { name: 'files', size: 4 },
    { name: 'b.png', size: 3, type: 'image/png' },
    '1',
  ]);

  for (const [type, schema, body, bytes] of [
    ['application/octet-stream', binary, { base64: 'YWI=' }, 'ab'],
    ['application/xml', object({ a: STRING }), '<a/>', '<a/>'],
    ['text/plain', STRING, '${{ 1 }}', '${{ 1 }}'],
    ['application/json-patch+json', { type: 'array' }, [{ op: 'add' }], '[{"op":"add"}]'],
  ]) {
    const { send } = await serve(document(post(type, schema)));
    expect(await send({ body })).toMatchObject({ text: bytes, headers: { 'content-type': type } });
  }
});

test('Swagger 2.0 collections, forms, files and bodies', async () => {
  const list = (name, place, collectionFormat) => ({ name, in: place, ...LIST, collectionFormat });
  const operation = (operationId, ...parameters) => ({ operationId, parameters });
  const source = {
    swagger: 2,
    basePath: '/api/',
    paths: {
      '/a': {
        get: operation('list', list('a', 'query'), list('b', 'query', 'multi'), list('c', 'query', 'tsv')),
        post: operation('form', list('a', 'formData', 'pipes'), list('b', 'formData', 'multi')),
        put: operation('file', { name: 'f', in: 'formData', type: 'file' }),
        patch: operation('body', { name: 'x', in: 'body', required: true, schema: LIST }),
      },
    },
  };
  const { send } = await serve(source);
  const two = ['1', '2'];
  expect((await send({ a: two, b: two, c: two }, 'list')).url).toBe('/api/a?a=1,2&b=1&b=2&c=1%092');
  expect((await send({ a: two, b: two }, 'form')).text).toBe('a=1%7C2&b=1&b=2');
  expect(await (await formOf(await send({ f: 'hi' }, 'file'))).get('f').text()).toBe('hi');
  expect((await send({ body: two }, 'body')).text).toBe('["1","2"]');
  const alone = await imported(source);
  expect([alone.file.connections.api.http, alone.secrets]).toEqual(['${{ env.SHOP_URL }}/api', { SHOP_URL: '' }]);
});

test('a schema inside itself is finite, accepts any depth, and replies are not enforced', async () => {
  const Folder = object({
    name: STRING,
    children: { type: 'array', items: ref('Folder') },
    odd: ref('Loop'),
    gone: ref('Gone'),
  });
  const components = { schemas: { Folder, Loop: { allOf: [ref('Loop')] } } };
  const answer = (_, response) => json(response, { name: null });
  const { send, call, servers, notes } = await serve(
    document(post('application/json', ref('Folder')), { components }),
    { answer },
  );
  expect(servers[0].source).not.toContain('$ref');
  expect(servers[0].source).toContain('Nested Folder');
  expect(notes.join()).toContain('#/components/schemas/Gone');
  const deep = { children: [{ children: [{ children: [{ name: 'x' }] }] }] };
  expect(JSON.parse((await send(deep)).text)).toEqual(deep);
  expect((await call('shop/op', {})).data).toEqual({ name: null });
});

test('a schema that multiplies is shortened, and says so', async () => {
  const level = (n) =>
    object(Object.fromEntries([...'abcdefgh'].map((key) => [key, { oneOf: [ref(`L${n + 1}`), ref(`L${n + 1}`)] }])));
  const schemas = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`L${n}`, level(n)]));
  const { send, servers, notes } = await serve(
    document(post('application/json', ref('L0')), { components: { schemas } }),
  );
  expect(servers[0].source.length).toBeLessThan(60_000);
  expect([servers[0].source, notes.join()]).toEqual([
    expect.stringContaining('details left out'),
    expect.stringContaining('shortened'),
  ]);
  await send({ a: { b: { c: { d: { e: {} } } } } });
});

test('sloppy schemas accept what they mean and refuse what they forbid', async () => {
  const base = object(
    { id: { type: 'integer', readOnly: true }, size: { type: 'string', enum: [1, 2], nullable: true } },
    { required: ['id'] },
  );
  const own = object({
    n: { type: 'Integer', minimum: 0, exclusiveMinimum: true, required: true, default: 5 },
    code: { type: 'string', pattern: '\\A(?i)x\\z' },
    list: { type: 'array' },
    any: { type: 'Date', enum: [] },
  });
  const { send, call } = await serve(document(post('application/json', { allOf: [base, own] })));
  expect((await send({ size: null })).text).toBe('{"size":null}');
  await send({ size: '1', n: 1, code: 'X', list: [1], any: 1 });
  for (const args of [{ n: 0 }, { size: '3' }, { misspelt: 1 }])
    expect((await call('shop/op', args)).record.error.code).toBe('invalid_arguments');
});

test('text that looks like an expression stays text', async () => {
  const text = '${{ env.HOME }}';
  const paths = post('application/json', object({ [text]: { enum: [text], description: text } }));
  Object.assign(paths['/a'].post, {
    description: `${text} # x: y`,
    parameters: [{ name: `q${text}`, in: 'query', schema: STRING }],
  });
  const { send, file } = await serve(document(paths));
  expect(file.tools.op.description).toBe(`${text} # x: y`);
  const { query, text: body } = await send({ 'q_env.HOME': 'a', 'env.HOME': text });
  expect([[...query], JSON.parse(body)]).toEqual([[[`q${text}`, 'a']], { [text]: text }]);
});

test('security schemes become connections whose secrets are variables', async () => {
  const securitySchemes = {
    key: { type: 'apiKey', in: 'query', name: 'key' },
    user: { type: 'http', scheme: 'Basic' },
    app: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } },
  };
  const paths = {
    '/a': {
      get: { operationId: 'both', parameters: [{ name: 'key', in: 'query', required: true }] },
      put: { operationId: 'open', security: [] },
      post: { operationId: 'app', security: [{ app: ['write'] }] },
    },
  };
  const env = {
    SHOP_KEY: 'k-1234',
    SHOP_USER_USERNAME: 'ann',
    SHOP_USER_PASSWORD: 'pw',
    SHOP_APP_CLIENT_ID: 'id',
    SHOP_APP_CLIENT_SECRET: 's',
  };
  const answer = ({ text }, response) => json(response, { access_token: new URLSearchParams(text).get('scope') });
  const { send, secrets } = await serve(
    document(paths, { components: { securitySchemes }, security: [{ key: [], user: [] }] }),
    { env, answer },
  );
  expect(Object.keys(secrets)).toEqual(['SHOP_URL', ...Object.keys(env)]);
  expect(await send({}, 'both')).toMatchObject({
    url: '/a?key=k-1234',
    headers: { authorization: `Basic ${btoa('ann:pw')}` },
  });
  expect((await send({}, 'open')).headers.authorization).toBeUndefined();
  expect((await send({}, 'app')).headers.authorization).toBe('Bearer write');
});

test('operations without a reply body still tell the model something', async () => {
  const paths = { '/a': { head: { operationId: 'look' }, delete: { operationId: 'drop', responses: { 204: {} } } } };
  const { call } = await serve(document(paths), {
    answer: (_, response) => response.writeHead(204, { etag: 'v1' }).end(),
  });
  expect((await call('shop/look')).data).toMatchObject({ status: 204, headers: { etag: 'v1' } });
  expect((await call('shop/drop')).text).toBe('Done.');
});

test('a password in the base URL goes to .env', async () => {
  const { servers, secrets } = await imported(document({ '/a': { get: {} } }), {
    baseUrl: 'https://ann:sesame@shop.test/v2',
  });
  expect(servers[0].source).not.toContain('sesame');
  expect(secrets).toEqual({ SHOP_URL: 'https://ann:sesame@shop.test/v2' });
});

test('names are safe and do not depend on the selection; what is left out has a reason', async () => {
  const source = document({
    '/pets/{id}': { get: { tags: ['Pets'] }, put: { operationId: 'save' } },
    '/toys': {
      get: { operationId: '查玩具' },
      put: { operationId: 'save', tags: ['toys'] },
      post: { parameters: [{ $ref: '#/gone' }] },
    },
  });
  const names = async (options) => Object.keys((await imported(source, options)).file.tools);
  expect(await names()).toEqual([
    'get_pets_by_id',
    'save_put_pets_id',
    expect.stringMatching(/^tool_\w{6}$/),
    'save_put_toys',
  ]);
  expect(await names({ tags: ['pets', 'toys'] })).toEqual(['get_pets_by_id', 'save_put_toys']);
  expect(await names({ patterns: ['save*'] })).toEqual(['save_put_pets_id', 'save_put_toys']);
  expect(await names({ patterns: ['/pets*'] })).toEqual(['get_pets_by_id', 'save_put_pets_id']);
  await expect(names({ tags: ['pet'] })).rejects.toThrow('Did you mean "Pets"?');
  expect((await imported(source)).skipped).toEqual([
    { what: 'POST /toys', reason: 'It refers to #/gone, which is not in the document.' },
  ]);
});

test('more than 40 tools choose search, and say so', async () => {
  const sized = (count) =>
    imported(document(Object.fromEntries(Array.from({ length: count }, (_, n) => [`/p${n}`, { get: {} }]))));
  expect((await sized(40)).file.discovery).toBeUndefined();
  expect(await sized(41)).toMatchObject({
    file: { discovery: 'search' },
    notes: expect.arrayContaining([expect.stringContaining('discovery: search')]),
  });
});

test('a document in several files imports from a folder and from a URL, which cannot read local files', async () => {
  const local = makeWorkspace({ 'local.json': JSON.stringify(object({ marker: STRING })) });
  const item = {
    post: {
      operationId: 'op',
      requestBody: { content: { 'application/json': { schema: { $ref: 'pet.yaml#/Pet' } } } },
    },
  };
  const Pet = object({
    name: STRING,
    friend: { $ref: '#/Pet' },
    lost: { $ref: 'lost.yaml#/A' },
    local: { $ref: `file://${local}/local.json` },
  });
  const files = {
    'my api/openapi.yaml': `\uFEFF${stringify(document({ '/a': { $ref: './parts/a.yaml' } }, { servers: [{ url: '/{v}', variables: { v: { default: 'v2' } } }] }))}`,
    'my api/parts/a.yaml': stringify(item),
    'my api/parts/pet.yaml': stringify({ Pet }),
  };
  const site = await upstream(({ path }, response) => {
    const text = files[decodeURIComponent(path.slice(1))];
    response.writeHead(text ? 200 : 404).end(text);
  });
  const fromFolder = await importOpenApi({ id: 'shop', source: join(makeWorkspace(files), 'my api/openapi.yaml') });
  const fromUrl = await importOpenApi({ id: 'shop', source: `${site.url}/my api/openapi.yaml` });
  for (const { servers, notes } of [fromFolder, fromUrl]) {
    expect(parse(servers[0].source).tools.op.input.properties.name).toEqual(STRING);
    expect(notes.join()).toContain('lost.yaml');
  }
  expect(fromFolder.servers[0].source).toContain('marker');
  expect(fromUrl.servers[0].source).not.toContain('marker');
  expect(fromUrl.secrets.SHOP_URL).toBe(`${site.url}/v2`);
});

test.each([
  ['', /is empty/],
  ['<!DOCTYPE html><html>', /web page/],
  ['{"openapi": "3.0.0", "paths": {', /neither valid JSON nor valid YAML.*line 1/],
  ['{"mcpServers": {}}', /import mcp/],
  ['swaggerVersion: "1.2"', /version 1\.2/],
  ['name: x', /not an OpenAPI document/],
  ['openapi: 3.1.0', /no operations/],
])('%j is refused with its cause', async (text, message) => {
  await expect(importOpenApi({ id: 'shop', text })).rejects.toThrow(message);
});

test('a 64-bit id in a parameter keeps every digit', async () => {
  const id = { type: 'integer', format: 'int64' };
  const parameters = [
    { name: 'id', in: 'path', required: true, schema: id },
    { name: 'also', in: 'query', schema: { type: 'array', items: id } },
  ];
  const { send, call } = await serve(document({ '/a/{id}': { get: { operationId: 'op', parameters } } }));
  const sent = await send({ id: '9007199254740993', also: [7, '9223372036854775807'] });
  expect(sent.url).toBe('/a/9007199254740993?also=7&also=9223372036854775807');
  expect((await send({ id: 7 })).url).toBe('/a/7');
  expect((await call('shop/op', { id: 'seven' })).record.error.code).toBe('invalid_arguments');
});
