import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToolIndex } from './tool-index.ts';

const index = new ToolIndex([
  { name: 'listHTTPRoutes', description: 'Shows what the gateway serves.' },
  { name: 'cancel_order', description: 'Stops an order before it ships.' },
  { name: 'create_order', description: 'Places an order.' },
  { name: 'currencyconverter' },
  { name: 'track', inputSchema: { properties: { code: { description: 'The parcel number' } } } },
  { name: 'tool_1', title: '查天气', description: '查询城市的当前天气和气温。' },
  { name: 'tool_2', description: '查询员工所在的部门。' },
  { name: 'get' },
]);
const names = (...search) => index.search(...search).map((tool) => tool.name);

test.each([
  ['http route', 'listHTTPRoutes'],
  ['cancelling my orders', 'cancel_order'],
  ['convert dollars', 'currencyconverter'],
  ['gatewey', 'listHTTPRoutes'],
  ['where is my parcel?', 'track'],
  ['北京今天天气如何？', 'tool_1'],
  ['Alice在哪个部门', 'tool_2'],
  ['ＣＡＮＣＥＬ', 'cancel_order'],
  ['get', 'get'],
])('"%s" finds %s first', (query, name) => {
  expect(names(query, 1)).toEqual([name]);
});

test('a query that shares nothing finds nothing', () => {
  for (const query of ['', 'the of', 'zzzz', '。']) expect(names(query, 5)).toEqual([]);
  expect(new ToolIndex([]).search('order', 5)).toEqual([]);
});

test('refused tools do not use up the limit', () => {
  expect(names('cancel order', 1, (tool) => tool.name !== 'cancel_order')).toEqual(['create_order']);
});

test('an enormous query is refused', () => {
  expect(() => names('a '.repeat(6000), 5)).toThrow(/over 10000 characters/);
});

test('a shorter list is the start of a longer one', () => {
  const query = fc.array(fc.oneof(fc.constantFrom('order', '查询', 'route'), fc.string({ unit: 'binary' })));
  fc.assert(
    fc.property(query, (parts) => {
      expect(names(parts.join(' '), 2)).toEqual(names(parts.join(' '), 8).slice(0, 2));
    }),
    { seed: 1 },
  );
});
