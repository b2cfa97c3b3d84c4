import fc from 'fast-check';
import { encode } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { estimateTokens } from '../../src/base/token-estimate.ts';
import { pickFields } from '../../src/catalog/pick/fields.ts';
import { startEmbeddings } from '../support/embeddings.ts';
import { connect, runCli, serveWorkspace } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace } from '../support/workspace.ts';

const WORDY = 'It is looked up in the books of the shop, which are kept for seven years. '.repeat(4);
const order = (id) => ({ id, note: 'x'.repeat(300), customer: { name: `c${id}`, phone: '1' } });

function shopFile(url, top = {}) {
  const tool = (description, method, path, ...required) => {
    const names = [...required, 'since', 'until', 'region', 'currency', 'format'];
    const properties = Object.fromEntries(names.map((name) => [name, { type: 'string', description: WORDY }]));
    const input = { type: 'object', properties, required };
    return { description: `${description}. ${WORDY}`, input, steps: [{ http: { connection: 'api', method, path } }] };
  };
  const one = '/orders/${{ args.id }}';
  const tools = {
    orderCreateNote: tool('Add a note to an order', 'POST', `${one}/notes`, 'id'),
    orderDelete: tool('Delete an order', 'DELETE', one, 'id'),
    orderPatch: tool('Edit an order', 'PATCH', one, 'id'),
    orderGet: tool('Get an order', 'GET', one, 'id'),
    orderList: tool('List orders', 'GET', '/orders'),
    orderCreate: tool('Create an order', 'POST', '/orders'),
    organizationList: tool('List organizations', 'GET', '/organizations'),
    userGetCurrent: tool('Get the authenticated user', 'GET', '/user'),
  };
  return stringify({ discovery: 'search', connections: { api: { http: url } }, ...top, tools });
}

async function open({ top, files, allow } = {}) {
  const upstream = await startUpstream(() => ({
    next: 'abc',
    orders: Array.from({ length: 40 }, (_, id) => order(id)),
  }));
  const { url, runtime } = await serveWorkspace({ 'servers/shop.yaml': shopFile(upstream.url, top), ...files });
  const client = await connect(`${url}/s/shop/mcp`, { key: await runtime.access.keys.create('client', { allow }) });
  const call = (name, args) => client.callTool({ name, arguments: args });
  const search = async (query) => (await call('search_tools', { query })).structuredContent;
  return { client, call, search, requests: upstream.requests };
}

test('the verb and the noun choose the tool', async () => {
  const { search } = await open();
  const wanted = {
    'make a new order': 'orderCreate',
    'close an order': 'orderPatch',
    'remove order': 'orderDelete',
    'show order': 'orderGet',
    'show orders': 'orderList',
    'add note': 'orderCreateNote',
    orgs: 'organizationList',
    'who am I': 'userGetCurrent',
  };
  for (const [query, name] of Object.entries(wanted))
    expect([query, (await search(query)).tools[0].name]).toEqual([query, name]);
});

test('results are compact, say what they left out, and a name gives all of it', async () => {
  const { search } = await open();
  const found = await search('delete order');
  expect(found.tools).toHaveLength(5);
  expect(encode(JSON.stringify(found)).length).toBeLessThan(600);
  expect(found.note).toContain('Shortened');
  expect(found.tools[0]).toMatchObject({
    annotations: { readOnlyHint: false, destructiveHint: true },
    idsFrom: { id: 'orderList' },
  });
  expect((await search('orderDelete')).tools).toMatchObject([
    { inputSchema: { properties: { id: { description: WORDY } } } },
  ]);
});

test('no match gives the topics, and neither they nor the hints tell of forbidden tools', async () => {
  expect(await (await open()).search('create spaceship')).toMatchObject({
    tools: [],
    topics: expect.arrayContaining(['order', 'user']),
  });
  const { search } = await open({ allow: ['shop/orderGet'] });
  expect((await search('zzz')).topics).toEqual(['order']);
  expect(JSON.stringify([await search('get order'), await search('orderList')])).not.toContain('orderList');
});

test('embeddings find what shares no word, and their failure leaves the words', async () => {
  const model = await startEmbeddings([/firms|organizations/]);
  const { search } = await open({ files: { 'patchbay.yaml': model.settings } });
  expect((await search('firms')).tools.map(({ name }) => name)).toEqual(['organizationList']);
  model.failing = true;
  const found = await search('delete order');
  expect([found.tools[0].name, found.note]).toEqual(['orderDelete', expect.stringContaining('words only')]);
});

test('call_read_tool is marked read-only, and runs no write', async () => {
  const { client, call, requests } = await open();
  const hints = (await client.listTools()).tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]);
  expect(Object.fromEntries(hints)).toEqual({ search_tools: true, call_read_tool: true, call_tool: false });
  const refused = await call('call_read_tool', { name: 'orderDelete', arguments: { id: '1' } });
  expect([refused.isError, refused.content[0].text]).toEqual([true, expect.stringContaining('with call_tool')]);
  expect(requests).toEqual([]);
});

test('pick keeps fields of each item and the way to the next page, and names the fields when none matches', async () => {
  const { call } = await open();
  const list = (pick) => call('call_read_tool', { name: 'orderList', pick });
  const { structuredContent } = await list(['id', 'customer.name']);
  expect([structuredContent.next, structuredContent.orders[1]]).toEqual(['abc', { id: 1, customer: { name: 'c1' } }]);
  expect((await list(['id', 'totl'])).content[1].text).toContain('no field "totl"');
  expect((await list('id')).content[0].text).toMatch(/"pick".*array/);
  const failed = await call('call_tool', { name: 'orderCreate', pick: ['totl'] });
  expect(failed.isError).toBe(true);
  expect(failed.content[0].text).toMatch(/succeeded.*"totl".*orders\.\{id,note,customer\}.*already made/s);
});

test('a large result and a cut one suggest the fields to pick', async () => {
  const hint = 'The fields are: id, note, customer.{name,phone}';
  const large = await (await open()).call('call_tool', { name: 'orderList' });
  expect(large.content[1].text).toContain(hint);
  const { call } = await open({ files: { 'patchbay.yaml': 'limits: { result: 2KB }' } });
  expect((await call('call_tool', { name: 'orderList' })).structuredContent.$shortened).toContain(hint);
});

test('picking twice is picking once, and picking every field changes nothing', () => {
  const record = fc.dictionary(fc.constantFrom('a', 'b', 'c.d', '__proto__'), fc.jsonValue({ maxDepth: 2 }), {
    minKeys: 1,
  });
  fc.assert(
    fc.property(fc.array(record), (given) => {
      const items = JSON.parse(JSON.stringify(given));
      expect(pickFields(items, ['a', 'b', 'c.d', '__proto__']).value).toEqual(items);
      const once = pickFields(items, ['a', 'b.a']).value;
      expect(pickFields(once, ['a', 'b.a']).value).toEqual(once);
    }),
    { seed: 1 },
  );
});

test('patchbay tools prints what a model sees, with a cost near the true one', async () => {
  const dir = makeWorkspace({ 'servers/shop.yaml': shopFile('http://127.0.0.1:9') });
  const tools = async (...args) => (await runCli(['tools', ...args, '--dir', dir])).stdout;
  const [text, json, found] = await Promise.all([tools('shop'), tools('--json'), tools('shop', '--search', 'orders')]);
  expect(text).toMatch(/call_read_tool {2}\(read-only, \d+ tokens\).*3 tools\. About \d+ tokens.*8 more/s);
  const view = JSON.parse(json);
  const sent = view.tools.map(({ name, description, inputSchema }) =>
    JSON.stringify({ name, description, inputSchema }),
  );
  expect(view.tools[0].name).toBe('shop__search_tools');
  expect(Math.abs(view.tokens / encode(sent.join('')).length - 1)).toBeLessThan(0.15);
  expect(found).toContain('"name":"orderList"');
  const chinese = '查询城市的当前天气和气温，并给出未来三天的预报。';
  expect(Math.abs(estimateTokens(chinese) / encode(chinese).length - 1)).toBeLessThan(0.25);
});
