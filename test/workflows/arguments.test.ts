import { expect, test } from 'vitest';
import { stringify } from 'yaml';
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
  for (const args of [
    { n: '7kg' },
    { n: '007' },
    { n: '' },
    { n: '1.5' },
    { n: '9007199254740993' },
    { rush: 'yes' },
    { ids: '1' },
  ]) {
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
