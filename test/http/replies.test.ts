import { brotliCompressSync, createGzip, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ExactNumber } from '../../src/base/exact-json.ts';
import { openWorkspace } from '../support/workspace.ts';
import { httpTool, json, replyLimit, upstream } from './upstream.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const hex = (digits) => Buffer.from(digits, 'hex');
const encoded = (encoding) => ({ ...JSON_TYPE, 'content-encoding': encoding });

async function bodyOf(headers, bytes, settings = {}) {
  const api = await upstream((_, response) => response.writeHead(200, headers).end(bytes));
  const { record, text } = await (await httpTool(api, settings))();
  return record.status === 'ok' ? record.steps[0].output.body : new Error(text);
}

test.each([
  [
    'long numbers',
    JSON_TYPE,
    '\uFEFF{"id":9007199254740993,"n":1.5}',
    { id: new ExactNumber('9007199254740993'), n: 1.5 },
  ],
  ['a +json type', { 'content-type': 'application/problem+json; charset=UTF-8' }, '[1]', [1]],
  ['JSON with no type', {}, '{"a":1}', { a: 1 }],
  ['nothing', JSON_TYPE, '', null],
  ['gzip', encoded('gzip'), gzipSync('[1]'), [1]],
  ['brotli', encoded('br'), brotliCompressSync('[1]'), [1]],
  ['deflate', encoded('deflate'), deflateSync('[1]'), [1]],
  ['bare deflate', encoded('deflate'), deflateRawSync('[1]'), [1]],
  ['two compressions', encoded('gzip, br'), brotliCompressSync(gzipSync('[1]')), [1]],
  ['GBK', { 'content-type': 'application/json; charset="GBK"' }, hex('22b1b1bea922'), '北京'],
  ['windows-1252', { 'content-type': 'text/plain; charset=windows-1252' }, hex('80e9'), '€é'],
  ['UTF-16', { 'content-type': 'text/plain; charset=utf-16' }, hex('feff5317'), '北'],
  [
    "XML's own declaration",
    { 'content-type': 'text/xml' },
    Buffer.from('<?xml encoding="ISO-8859-1"?>é', 'latin1'),
    '<?xml encoding="ISO-8859-1"?>é',
  ],
  ['an image', { 'content-type': 'image/png' }, hex('00ff10'), { base64: 'AP8Q', mediaType: 'image/png' }],
  ['bytes with no type', {}, hex('00ff10'), { base64: 'AP8Q', mediaType: 'application/octet-stream' }],
])('reads %s', async (_, headers, bytes, body) => {
  expect(await bodyOf(headers, bytes)).toEqual(body);
});

test('a reply that cannot be read says why, and `reply` overrules its type', async () => {
  expect((await bodyOf(JSON_TYPE, '{oops')).message).toMatch(/malformed JSON.*reply: text/);
  expect(await bodyOf(JSON_TYPE, '{oops', { reply: 'text' })).toBe('{oops');
  expect((await bodyOf(encoded('gzip'), gzipSync('[1]').subarray(0, 12))).message).toMatch(/cannot be decompressed/);
  expect((await bodyOf({ 'content-type': 'text/plain; charset=x-none' }, 'a')).message).toMatch(/unknown charset/);
});

test.each(['identity', 'gzip'])('an endless %s reply ends at the limit, and its socket is closed', async (encoding) => {
  const api = await upstream((_, response) => {
    response.writeHead(200, encoded(encoding));
    const stream = encoding === 'gzip' ? createGzip() : response;
    if (stream !== response) stream.pipe(response);
    const more = () => response.destroyed || stream.write(Buffer.alloc(65536, ' '), () => setImmediate(more));
    more();
  });
  const { text } = await (await httpTool(api, {}, replyLimit('1MiB')))();
  expect(text).toMatch(/larger than 1 MiB.*limits\.reply/);
  await expect.poll(() => api.requests.map(({ socket }) => socket.destroyed)).toEqual([true]);
});

test('an unexpected status gives the status and the start of the body, and `expect` lets it through', async () => {
  const api = await upstream((_, response) => json(response, { error: 'No such order', pad: 'x '.repeat(900) }, 404));
  const { text, record } = await (await httpTool(api, { path: '/orders/1' }))();
  expect(text).toMatch(
    /GET \/orders\/1 on connection "api" answered 404 Not Found: \{"error":"No such order".{400,500}…/,
  );
  expect(record.error).toMatchObject({
    code: 'upstream_error',
    details: { status: 404, body: { error: 'No such order' } },
  });
  expect(api.requests).toHaveLength(1);
  expect((await (await httpTool(api, { expect: ['2xx', 404] }))()).data.error).toBe('No such order');
});

test('a timeout closes the socket of a request that gets no answer', async () => {
  const api = await upstream(() => {});
  const { record } = await (await httpTool(api, {}, { step: { timeout: '300ms' } }))();
  expect(record.error.code).toBe('timeout');
  await expect.poll(() => api.requests.every(({ socket }) => socket.destroyed)).toBe(true);
});

test('bytes that are not the UTF-8 that they should be are never replaced unasked', async () => {
  const plain = { 'content-type': 'text/plain' };
  expect((await bodyOf(JSON_TYPE, hex('22e922'))).message).toMatch(/not UTF-8/);
  expect(await bodyOf(plain, hex('61e9'))).toEqual({ base64: 'Yek=', mediaType: 'text/plain' });
  expect(await bodyOf(plain, hex('61e9'), { reply: 'text' })).toBe('a\ufffd');
});

const SMALL_BUDGET = { files: { 'patchbay.yaml': 'limits:\n  bytesInFlight: 1MiB\n' } };

test.each([
  ['plain bytes', { 'content-type': 'text/plain' }, Buffer.alloc(2 ** 21, 'a')],
  [
    'bytes once decompressed',
    { 'content-type': 'text/plain', 'content-encoding': 'gzip' },
    gzipSync(Buffer.alloc(2 ** 21, 'a')),
  ],
  ['JSON once parsed', JSON_TYPE, `[${Array(50_000).fill('{}')}]`],
])('%s count against the budget, which the next call has whole again', async (_, headers, bytes) => {
  const api = await upstream((_request, response, count) =>
    count === 1 ? response.writeHead(200, headers).end(bytes) : json(response, 'a'.repeat(100_000)),
  );
  const call = await httpTool(api, {}, SMALL_BUDGET);
  expect((await call()).record.error.message).toContain('bytesInFlight');
  expect((await call()).record.status).toBe('ok');
});

test.each([
  [JSON_TYPE, `"${'a'.repeat(2000)}"`],
  [encoded('gzip'), 'not gzip'],
  [{ 'content-type': 'text/plain; charset=x-none' }, 'a'],
])('a write whose reply of %j cannot be read says that it took effect', async (headers, bytes) => {
  const api = await upstream((_, response) => response.writeHead(201, headers).end(bytes));
  const { text } = await (await httpTool(api, { method: 'POST' }, replyLimit('1KiB')))();
  expect(text).toMatch(/took effect \(201\), so do not repeat it/);
  expect(api.requests).toHaveLength(1);
});

test('a POST to an address that has moved for good is still a POST, with its body', async () => {
  const api = await upstream(({ path }, response) =>
    json(response, {}, path === '/' ? 301 : 200, { location: '/new' }),
  );
  await (await httpTool(api, { json: [1] }))();
  expect(api.requests[1]).toMatchObject({ method: 'POST', path: '/new', text: '[1]' });
});

test("a tool's file is a block for its caller, and still a file for a workflow that calls the tool", async () => {
  const api = await upstream((_, response) =>
    response.writeHead(200, { 'content-type': 'image/png' }).end(hex('00ff')),
  );
  const tools = {
    logo: { steps: [{ http: { url: api.url } }] },
    copy: {
      steps: [{ id: 'logo', call: { tool: 'test/logo' } }, { http: { url: api.url, body: '${{ steps.logo.data }}' } }],
    },
  };
  const { call } = await openWorkspace({ 'servers/test.yaml': stringify({ tools }) });
  expect((await call('test/copy')).result.content).toEqual([{ type: 'image', mimeType: 'image/png', data: 'AP8=' }]);
  expect(api.requests[1]).toMatchObject({ bytes: hex('00ff'), headers: { 'content-type': 'image/png' } });
});
