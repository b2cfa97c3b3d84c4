import { expect, test } from 'vitest';
import { formOf } from '../http/upstream.ts';
import { document, INTEGER, object, post, STRING, serve } from './served-api.ts';

const MULTIPART = 'multipart/form-data';
const BYTES = 'application/octet-stream';
const BINARY = { type: 'string', format: 'binary' };
const FILE = { base64: 'AP8Q' };
const listOf = (items) => ({ type: 'array', items });
const in31 = (paths) => document(paths, { openapi: '3.1.0' });
const part = (field, encoding) => post(MULTIPART, object({ f: field, note: STRING }), { encoding: { f: encoding } });
const swagger = (parameter, consumes) => ({
  swagger: '2.0',
  paths: { '/a': { post: { operationId: 'op', consumes, parameters: [parameter] } } },
});
const hexOf = async (file) => Buffer.from(await file.arrayBuffer()).toString('hex');

test.each([
  ['2.0 type', swagger({ name: 'f', in: 'formData', type: 'file' }), FILE, BYTES],
  ['2.0 format', swagger({ name: 'f', in: 'formData', ...BINARY }), FILE, BYTES],
  ['2.0 list', swagger({ name: 'f', in: 'formData', ...listOf({ type: 'file' }) }), [FILE], BYTES],
  ['3.0 format', document(part(BINARY)), FILE, BYTES],
  ['3.0 encoding', document(part(STRING, { contentType: 'image/png' })), FILE, 'image/png'],
  [
    '3.0 range',
    document(part({}, { contentType: 'image/png, image/*' })),
    { ...FILE, mediaType: 'image/gif' },
    'image/gif',
  ],
  ['3.0 choice', document(part({ oneOf: [BINARY, listOf(BINARY)] })), [FILE], BYTES],
  [
    '3.0 variant',
    document(post(MULTIPART, { oneOf: [object({ url: STRING }), { allOf: [object({ f: BINARY })] }] })),
    FILE,
    BYTES,
  ],
  ['3.1 media type', in31(part({ contentMediaType: 'application/vnd.ms-excel' })), FILE, 'application/vnd.ms-excel'],
  ['3.1 text file', in31(part({ type: 'string', contentMediaType: 'text/csv' })), FILE, 'text/csv'],
  ['3.1 encoding', in31(part({ type: 'string', contentEncoding: 'binary' })), FILE, BYTES],
  ['3.1 empty schema', in31(part({})), FILE, BYTES],
  ['3.1 list of them', in31(part(listOf({}))), [FILE], BYTES],
  ['3.1 nullable list', in31(part({ anyOf: [listOf({ contentMediaType: BYTES }), { type: 'null' }] })), [FILE], BYTES],
])('a part marked as a file by %s is shown as one, and its bytes arrive', async (_, source, f, type) => {
  const { input, send } = await serve(source);
  expect(JSON.stringify(input.properties.f)).toContain('base64');
  const file = (await formOf(await send({ f }))).get('f');
  expect([await hexOf(file), file.type]).toEqual(['00ff10', type]);
});

const several = {
  '/a': { post: { operationId: 'op', requestBody: { content: { 'image/png': {}, 'image/jpeg': {} } } } },
};

test.each([
  ['2.0 with no type', swagger({ name: 'x', in: 'body', schema: BINARY }), FILE, BYTES],
  [
    '2.0 beside JSON',
    swagger({ name: 'x', in: 'body', schema: { type: 'file' } }, ['application/json', 'application/zip']),
    FILE,
    'application/zip',
  ],
  ['a plain string', document(post(BYTES, STRING)), FILE, BYTES],
  ['no schema', in31(post('application/pdf')), FILE, 'application/pdf'],
  [
    'a type that only sounds like XML',
    in31(post('application/vnd.openxmlformats-officedocument.x')),
    FILE,
    'application/vnd.openxmlformats-officedocument.x',
  ],
  ["the schema's media type", in31(post('*/*', { contentMediaType: 'audio/wav' })), FILE, 'audio/wav'],
  ['a range', document(post('image/*', BINARY)), { ...FILE, mediaType: 'image/gif' }, 'image/gif'],
  ['several types', in31(several), { ...FILE, mediaType: 'image/jpeg' }, 'image/jpeg'],
  ['several types, none chosen', in31(several), FILE, 'image/png'],
])('a body that is a file by %s arrives as its bytes', async (_, source, body, type) => {
  const { send } = await serve(source);
  const { bytes, headers } = await send({ body });
  expect([bytes.toString('hex'), headers['content-type']]).toEqual(['00ff10', type]);
});

test('a file with a wrong key, a type that the API does not take, or two contents is refused', async () => {
  const { refusal, send } = await serve(in31(several));
  await refusal({ body: { ...FILE, mimeType: 'image/png' } });
  await refusal({ body: { ...FILE, mediaType: 'image/gif' } });
  await refusal({ body: { ...FILE, text: 'a' } });
  await refusal({ body: { base64: 'AP8QA' } });
  expect((await send({ body: 'text' })).text).toBe('text');
});

test.each([{ format: 'byte' }, { format: 'base64' }, { contentEncoding: 'base64', contentMediaType: 'image/png' }])(
  'text marked %j says that it is base64, and is sent as that text',
  async (mark) => {
    for (const type of [MULTIPART, 'application/json']) {
      const { input, send } = await serve(in31(post(type, object({ f: { ...STRING, ...mark } }))));
      expect(input.properties.f).toMatchObject({ type: 'string', description: expect.stringContaining('base64') });
      expect((await send({ f: 'AP8Q' })).text).toContain('AP8Q');
    }
  },
);

test('a body that may be JSON or an upload is an upload only when it has a file', async () => {
  const paths = post('application/json', object({ text: STRING, size: INTEGER }));
  paths['/a'].post.requestBody.content[MULTIPART] = { schema: object({ text: STRING, 'files[0]': BINARY }) };
  const { send, refusal } = await serve(document(paths));
  expect((await send({ text: 'hi', size: 1 })).text).toBe('{"text":"hi","size":1}');
  const form = await formOf(await send({ text: 'hi', files_0: FILE }));
  expect([form.get('text'), await hexOf(form.get('files[0]'))]).toEqual(['hi', '00ff10']);
  expect(await refusal({ size: 1, files_0: FILE })).toContain('leave out "size"');
});
