import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseJson, writeJson } from '../../src/base/exact-json.ts';
import { host, plain, serviceFile } from '../services/hosting.ts';
import { startRemote } from '../services/remote-servers.ts';
import { post, serveWorkspace, toolCall } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';

const SECRET = 'tok/en+9f8e7d6c5b';
const FETCH = '{ id: got, http: { connection: api, path: / } }';

/** `text` passes the reply on. `parsed` reads it through an operator, which gives the value. */
async function shop(limits = '') {
  const state = { body: '' };
  const upstream = await startUpstream((_request, response) => {
    response.sendDate = false;
    response.writeHead(200, { 'Content-Type': 'application/json' }).end(state.body);
  });
  const source = `access: public
connections:
  api: { http: "${upstream.url}", auth: { bearer: "\${{ env.API_TOKEN }}" } }
tools:
  text: { steps: [${FETCH}] }
  named: { steps: [${FETCH}], result: "\${{ steps.got.body }}" }
  parsed: { steps: [${FETCH}], result: "\${{ steps.got.body ?? null }}" }
  wrapped: { steps: [${FETCH}], result: { n: 1, in: [{ a: { b: { c: "\${{ steps.got.body }}" } } }, "\${{ steps.got.body }}"] } }
  beside: { steps: [${FETCH}], result: { n: 1, body: "\${{ steps.got.body }}" } }
  called: { steps: [{ call: { tool: a/text } }] }
  coded: { steps: [${FETCH}, { code: return steps.got.body }] }
  guarded: { sensitive: [pin], steps: [${FETCH}] }
  page: { steps: [{ http: { connection: api, path: /, reply: text } }] }
  send: { steps: [{ http: { connection: api, method: POST, path: /, json: "\${{ args.value }}" } }], result: sent }`;
  const files = { 'servers/a.yaml': source, 'patchbay.yaml': `limits: { ${limits} }` };
  files['servers/up.yaml'] = serviceFile(plain(), { access: 'public' });
  const { url, runtime, call } = await serveWorkspace(files, { env: { API_TOKEN: SECRET } });
  async function ask(tool, body, args = {}, server = 'a') {
    state.body = body;
    const { result } = (await post(`${url}/s/${server}/mcp`, toolCall(tool, args))).body;
    const { id } = (await runtime.store.runs.list({ tool })).runs[0];
    const row = await runtime.store.db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
    return { result, record: await runtime.store.runs.get(id), row };
  }
  return { ask, runtime, call };
}

const rows = (count) => Array.from({ length: count }, (_, id) => ({ id, name: `Item "${id}" 好`, tags: ['a', 'b'] }));
const LARGE = JSON.stringify({ total: 2000, items: rows(2000) });

test('the text path and the parsed path give the same reply and record', async () => {
  const { ask, call } = await shop();
  const odd = fc.constantFrom(
    ...['1', '1', '1', '1', '1', '1', '1.0', '9007199254740993', '1e400', '{"b":1,"2":2,"b":3}', '{"__proto__":1}'],
    ...[`"${SECRET}"`, `"${SECRET.replace('/', '\\/')}"`, `"${SECRET.replace('t', '\\u0074')}"`, '"\\ud800"', '"$&"'],
  );
  const bodies = fc
    .tuple(
      fc.jsonValue({ maxDepth: 3 }),
      odd,
      fc.constantFrom(0, 20),
      fc.constantFrom('{"v":@,"odd":@,"rows":@}', '[@,@,@]\n'),
    )
    .map(([value, piece, count, frame]) => {
      const parts = [JSON.stringify(value), piece, JSON.stringify(rows(count))];
      return frame.replace(/@/g, () => parts.shift());
    });
  const same = async (body) => {
    // Spaces send a reply through the parser.
    const reference = await ask('parsed', ` ${body}`);
    const expected = writeJson(parseJson(body)).replaceAll(SECRET, '[secret API_TOKEN]');
    expect(writeJson(reference.record.steps[0].output.body)).toBe(expected);
    for (const tool of ['text', 'named']) {
      const { result, record, row } = await ask(tool, body);
      expect(JSON.stringify(result)).toBe(JSON.stringify(reference.result));
      expect(writeJson(record.result)).toBe(writeJson(reference.record.result));
      expect(writeJson(record.steps[0].output.body)).toBe(expected);
      expect(JSON.stringify(JSON.parse(row.body))).not.toContain('9f8e7d6c5b');
    }
    expect((await ask('called', body)).result).toEqual(reference.result);
    const { text } = reference.result.content[0];
    const wrapped = `{"n":1,"in":[{"a":{"b":{"c":${text}}}},${text}]}`;
    const library = await call('a/wrapped');
    expect([library.text, JSON.stringify(library.data), library.record.result.content[0].text]).toEqual(
      Array(3).fill(wrapped),
    );
  };
  await fc.assert(fc.asyncProperty(bodies, same), { seed: 16, numRuns: 60 });
});

test('a record holds a payload once, and is read and searched whole', async () => {
  const { ask, runtime } = await shop();
  const value = JSON.parse(LARGE);
  const isOnce = ({ row }) =>
    expect(Buffer.byteLength(row.body + row.head)).toBeLessThan(Buffer.byteLength(LARGE) * 1.2);
  for (const tool of ['text', 'named', 'parsed', 'called', 'coded', 'guarded']) {
    const asked = await ask(tool, LARGE);
    isOnce(asked);
    expect(asked.record.result).toEqual({ content: [{ type: 'text', text: LARGE }], structuredContent: value });
  }
  isOnce(await ask('beside', LARGE));
  isOnce(await ask('page', LARGE.replaceAll('"', "'")));
  isOnce(await ask('text', JSON.stringify(value, null, 2)));
  isOnce(await ask('text', LARGE.replace('Item', SECRET)));
  const sent = await ask('send', '{}', { value });
  isOnce(sent);
  expect([sent.record.request.params.arguments.value, sent.record.steps[0].input.json]).toEqual([value, value]);
  await runtime.catalog.endpoint('up').ready();
  isOnce(await ask('structured', '', { json: LARGE }, 'up'));
  for (const search of ['Item "1999" 好', '"body": {"total": 2000'])
    expect((await runtime.store.runs.list({ tool: 'named', search })).runs).toHaveLength(1);
});

test('a payload with long numbers is held once too, bare in the step and as text in the result', async () => {
  const { ask } = await shop();
  const [exact, asText] = ['', '"'].map((quote) =>
    LARGE.replaceAll('"id":7,', `"id":${quote}9007199254740993${quote},`),
  );
  const isOnce = ({ row }) => expect(Buffer.byteLength(row.body)).toBeLessThan(Buffer.byteLength(exact) * 1.2);
  for (const tool of ['text', 'parsed', 'called', 'coded', 'guarded', 'beside']) {
    const asked = await ask(tool, exact);
    isOnce(asked);
    expect(asked.result.content[0].text).toContain(asText);
    expect(asked.record.result).toEqual(asked.result);
    expect(writeJson(asked.record.steps[0].output)).toContain(exact);
  }
});

test('a reply that is only passed on is never parsed', async () => {
  const { ask, runtime } = await shop();
  const value = JSON.parse(LARGE);
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const parses = () => parse.mock.calls.filter(([text]) => text === LARGE).length;
  for (const tool of ['text', 'named', 'beside', 'called']) await ask(tool, LARGE);
  await runtime.catalog.endpoint('up').ready();
  expect((await ask('structured', '', { json: LARGE }, 'up')).result.structuredContent).toEqual(value);
  expect(parses()).toBe(0);
  await ask('parsed', LARGE);
  expect(parses()).toBe(1);
});

test.each([
  ['application/json', (json) => json],
  ['text/event-stream', (json) => `event: message\ndata: ${json}\n\n`],
])("nor is a remote service's, in %s", async (type, frame) => {
  const result = { content: [{ type: 'text', text: LARGE }], structuredContent: JSON.parse(LARGE) };
  const intercept = (_request, response, body) =>
    body?.method === 'tools/call' &&
    response
      .writeHead(200, { 'content-type': type })
      .end(frame(JSON.stringify({ jsonrpc: '2.0', id: body.id, result })));
  const remote = await startRemote('legacy', { intercept });
  const { url, runtime } = await host({ url: remote.url }, { top: { access: 'public' }, open: serveWorkspace });
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const request = { method: 'POST', body: JSON.stringify(toolCall('echo', { text: 'a' })) };
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const reply = await (await fetch(`${url}/s/up/mcp`, { ...request, headers })).text();
  expect(parse.mock.calls.filter(([text]) => String(text).includes(LARGE))).toHaveLength(0);
  expect(JSON.parse(reply).result).toEqual(result);
  const { body } = await runtime.store.db.selectFrom('runs').select('body').executeTakeFirst();
  expect(body.length).toBeLessThan(LARGE.length * 1.2);
});

test("a service's result with long numbers is held once", async () => {
  const exact = LARGE.replace('"id":7,', '"id":9007199254740993,');
  const result = `{"content":[{"type":"text","text":${JSON.stringify(exact)}}],"structuredContent":${exact}}`;
  const intercept = (_request, response, body) =>
    body?.method === 'tools/call' &&
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(`{"jsonrpc":"2.0","id":${body.id},"result":${result}}`);
  const { use, runtime } = await host({ url: (await startRemote('legacy', { intercept })).url });
  const { record } = await use('echo', { text: 'a' });
  expect(writeJson(record.steps[0].output)).toBe(result);
  expect(record.result.structuredContent.items[7].id).toBe('9007199254740993');
  const { body } = await runtime.store.db.selectFrom('runs').select('body').executeTakeFirst();
  expect(body.length).toBeLessThan(exact.length * 1.2);
});

test('a long reply is still checked, and held to the limits', async () => {
  const { ask } = await shop('jsonDepth: 20, recordValue: 50KB, result: 50KB, bytesInFlight: 8MB');
  const textOf = async (tool, body) => (await ask(tool, body)).result.content.at(-1).text;
  expect(await textOf('text', LARGE.replace('"id":1999', '"id":'))).toContain('malformed JSON');
  expect(await textOf('text', LARGE.slice(0, -1))).toContain('malformed JSON');
  expect(await textOf('text', `${'['.repeat(20)}${LARGE}${']'.repeat(20)}`)).toContain('nested more than 20');
  expect(await textOf('parsed', `[${Array(150_000).fill('{}')}]`)).toContain('limits.bytesInFlight');
  const { result, record } = await ask('text', LARGE);
  expect(result.content.at(-1).text).toContain('Shortened');
  expect([record.steps[0].output.$shortened.limit, record.result.content[0].text]).toEqual(['recordValue', LARGE]);
});
