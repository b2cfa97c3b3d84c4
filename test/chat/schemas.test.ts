import { expect, test } from 'vitest';
import { hosting } from './echo-service.ts';
import { callsThenEchoes, openWithModel } from './shop.ts';

test('fields whose names an API refuses are renamed for the model, and the tool gets its own', async () => {
  const long = 'a'.repeat(70);
  const filter = { type: 'array', items: { type: 'object', properties: { 'page[size]': {} } } };
  const properties = { $top: { type: 'integer' }, top: {}, 城市: {}, [long]: {}, filter };
  const args = { top_2: 5, top: 'x', field: '北京', ['a'.repeat(56)]: 1, filter: [{ page_size: 2 }] };
  const files = hosting({ list: { properties, required: ['$top'] } });
  const { send, model } = await openWithModel('provider: anthropic', callsThenEchoes(['up__list', args]), files);
  const { text, calls } = await send('List');
  const real = { $top: 5, top: 'x', 城市: '北京', [long]: 1, filter: [{ 'page[size]': 2 }] };
  expect([JSON.parse(text), calls[0].args]).toEqual([real, real]);
  const { schema } = model.requests[0].tools.find(({ name }) => name === 'up__list');
  expect(schema.properties.field.description).toBe('Stands for "城市".');
});

test.each(['provider: anthropic', 'provider: openai', 'provider: openai-compatible, name: gemini-3-flash'])(
  'schemas that are not valid are repaired, and no tool is lost (%s)',
  async (settings) => {
    const properties = {
      a: { type: 'int', description: null },
      b: { type: 'number', minimum: 0, exclusiveMinimum: true, required: true },
      c: { type: 'string', enum: [], pattern: '(?P<x>a)', properties: { d: {} } },
      e: { $ref: '#/components/schemas/Gone' },
    };
    const files = hosting({ odd: { properties } });
    const { send, model } = await openWithModel(settings, [{ text: 'Hi' }], files);
    expect(await send('Hi')).toMatchObject({ text: 'Hi', notice: undefined });
    expect(model.requests[0].tools.find(({ name }) => name === 'up__odd').schema.properties).toEqual({
      a: {},
      b: { type: 'number', minimum: 0 },
      c: { type: 'string' },
      e: {},
    });
  },
);

test.each([
  ['its position', (position) => `tools.${position}.input_schema: unsupported`, 3],
  ["Gemini's position", (position) => `tools[0].function_declarations[${position}].parameters: unsupported`, 3],
  ['its name', () => "Invalid schema for function 'up__odd': unsupported", 3],
  ['no tool', () => 'JSON schema conversion failed', 9],
])('a tool that is refused all the same is left out with a note, when the API names %s', async (_, words, requests) => {
  const refuses = ({ tools }) => {
    const position = tools.findIndex(({ name }) => name === 'up__odd');
    return position < 0 ? { text: 'Hello' } : { status: 400, text: words(position) };
  };
  const { send, model } = await openWithModel(
    'provider: openai-compatible, name: gemini-3',
    refuses,
    hosting({ odd: {} }),
  );
  const { conversation, text, notice } = await send('Hi');
  expect([text, notice]).toEqual(['Hello', expect.stringContaining('refuses the definition of up__odd,')]);
  await send({ conversation, message: 'Again' });
  expect(model.requests).toHaveLength(requests);
  const { tools, messages } = model.requests.at(-1);
  expect(tools.map(({ name }) => name)).toEqual(['shop__price', 'shop__slow', 'shop__order']);
  expect(messages[0].text).toContain('cannot be offered to you: up__odd');
});

test.each([
  ['takes no tools', () => ({ status: 400, text: 'llama2 does not support tools' })],
  ['refuses the messages', ({ messages }) => (messages.length > 1 ? { status: 400, text: 'Bad tool message' } : {})],
])('no tool is blamed when the model %s', async (_, script) => {
  const { send } = await openWithModel('', script);
  await expect(send('Hi')).rejects.toThrow(/answered 400: (llama2|Bad tool)/);
});
