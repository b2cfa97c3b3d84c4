import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { connect, serveWorkspace } from '../support/serve.ts';

const input = { type: 'object', properties: { order: { type: 'integer' } }, required: ['order'] };
const FILES = {
  'servers/shop.yaml': stringify({
    discovery: 'search',
    tools: {
      track_order: {
        description: 'Where the parcel of an order is.',
        input,
        result: 'Order ${{ args.order }} is near.',
      },
      refund_order: { description: 'Pays an order back.', input, result: 'Refunded.' },
      查天气: { description: '查询城市的当前天气和气温', result: '晴' },
      call_tool: { description: 'Phones a supplier.', result: 'Phoned.' },
      counted: { description: 'Counts stock.', output: { type: 'object' }, result: { count: 3 } },
    },
  }),
};

async function open(address, { era, allow } = {}) {
  const served = await serveWorkspace(FILES);
  const key = await served.runtime.access.keys.create('client', { allow });
  const client = await connect(served.url + address, { era, key });
  const prefix = address === '/mcp' ? 'shop__' : '';
  const call = (name, args) => client.callTool({ name: prefix + name, arguments: args });
  const search = async (query, limit) => (await call('search_tools', { query, limit })).structuredContent.tools;
  return { ...served, client, prefix, call, search };
}

test.each([
  ['modern', '/s/shop/mcp'],
  ['legacy', '/s/shop/mcp'],
  ['old', '/s/shop/mcp'],
  ['modern', '/mcp'],
  ['old', '/mcp'],
])('a %s client on %s finds a tool and calls it', async (era, address) => {
  const { client, prefix, call, search, runtime } = await open(address, { era });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    `${prefix}search_tools`,
    `${prefix}call_read_tool`,
    `${prefix}call_tool`,
  ]);
  expect(await search('where is my parcel', 1)).toEqual([
    {
      name: 'track_order',
      description: 'Where the parcel of an order is.',
      inputSchema: input,
      annotations: { readOnlyHint: true },
    },
  ]);
  const { content } = await call('call_tool', { name: 'track_order', arguments: { order: 7 } });
  expect(content[0].text).toBe('Order 7 is near.');
  expect((await runtime.store.runs.list({})).runs[0]).toMatchObject({ server: 'shop', tool: 'track_order' });
  expect((await call('call_tool', { name: 'counted' })).structuredContent).toEqual({ count: 3 });
  expect((await call('track_order', { order: 8 })).content[0].text).toBe('Order 8 is near.');
});

test('a Chinese query, and a tool that is itself named call_tool', async () => {
  const { call, search } = await open('/s/shop/mcp');
  const [{ name }] = await search('北京天气怎么样');
  expect((await call('call_tool', { name })).content[0].text).toBe('晴');
  expect((await call('call_tool', { name: 'call_tool' })).content[0].text).toBe('Phoned.');
});

test('mistakes come back as results that say what to do', async () => {
  const { call } = await open('/mcp');
  const failure = async (args) => {
    const { isError, content } = await call('call_tool', args);
    return isError && content[0].text;
  };
  expect(await failure({ name: 'track' })).toContain('Find one with search_tools');
  expect(await failure({ name: 'track_order', arguments: { order: 'x' } })).toMatch(/order.*integer/);
  expect(await failure({ name: 'track_order', arguments: '{"order":1}' })).toMatch(/arguments.*object/);
});

test.each(['/s/shop/mcp', '/mcp'])('on %s a key neither finds nor calls what it may not use', async (address) => {
  const { call, search } = await open(address, { allow: ['shop/track_*'] });
  expect((await search('refund an order')).map(({ name }) => name)).toEqual(['track_order']);
  const hidden = await call('call_tool', { name: 'refund_order', arguments: { order: 1 } });
  expect(hidden.content[0].text).toContain('There is no tool named "refund_order"');
});
