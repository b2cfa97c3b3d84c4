import { describe, expect, test } from 'vitest';
import { bytesInFlight } from '../../src/base/byte-budget.ts';
import { MODEL_KEY, startModel } from '../support/model.ts';
import { openTool, openWorkspace } from '../support/workspace.ts';
import { callsThenEchoes, openShop } from './shop.ts';

const EITHER = `
tools:
  find:
    input:
      type: object
      anyOf:
        - { properties: { id: { type: integer } }, required: [id] }
        - { properties: { tags: { type: array } }, required: [tags] }
    result: found
`;

describe('providers', () => {
  test.each([
    ['provider: openai', 'OPENAI_API_KEY'],
    ['provider: anthropic', 'ANTHROPIC_API_KEY'],
    ['provider: openai-compatible, name: local', 'UNUSED'],
    ['provider: openai-compatible, name: qwen, keyVariable: QWEN_KEY, stream: false', 'QWEN_KEY'],
  ])('%s calls tools and keeps the context', async (settings, keyVariable) => {
    const model = await startModel(callsThenEchoes(['shop__price', { item: '茶' }], ['either__find', { id: 1 }]));
    const files = { 'patchbay.yaml': `model: { ${settings}, url: "${model.url}" }`, 'servers/either.yaml': EITHER };
    const { send } = await openShop([], files, { [keyVariable]: MODEL_KEY });
    const { conversation, text, usage } = await send('Tea?');
    expect(text).toBe('茶 costs 3 | found');
    expect(usage).toMatchObject({ inputTokens: 180, outputTokens: 40 });
    await send({ conversation, message: 'Again?' });
    const replies = model.requests[2].messages.filter(({ role }) => role === 'assistant');
    expect(replies).toMatchObject([{ reasoning: 'I need the tools.' }, { text }]);
  });

  test('a lone call numbered 1, and usage in a last chunk without choices, are read', async () => {
    const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
    const call = { index: 1, id: 'c', type: 'function', function: { name: 'shop__price', arguments: '{"item":' } };
    const events = [
      chunk({ tool_calls: [call] }),
      chunk({ tool_calls: [{ index: 1, id: '', function: { arguments: '"tea"}' } }] }),
      chunk({}, 'tool_calls'),
      { choices: [], usage: { prompt_tokens: 5, completion_tokens: 1 } },
    ];
    const { send } = await openShop([{ events }, { text: 'Three' }]);
    expect(await send('Tea?')).toMatchObject({ calls: [{ text: 'tea costs 3' }], usage: { inputTokens: 95 } });
  });

  test("options reach the provider's request", async () => {
    const files = { 'patchbay.yaml': 'model: { maxTokens: 50, options: { thinking: { type: disabled } } }' };
    const { send, model } = await openShop([{ text: 'Hi' }], files);
    await send('Hi');
    expect(model.requests[0].body).toMatchObject({ max_tokens: 50, thinking: { type: 'disabled' } });
  });

  test.each([
    ['model: { provider: openai-compatible }', 'needs "url" and "name"'],
    ['model: { keyVariable: sk-abc123 }', 'put the key in .env'],
    ['model: { url: "localhost:11434" }', 'such as http://localhost:11434/v1'],
  ])('%s is refused with a remedy', async (settings, remedy) => {
    await expect(openWorkspace({ 'patchbay.yaml': settings })).rejects.toThrow(remedy);
  });
});

describe('failures', () => {
  test.each([
    [{ DEEPSEEK_API_KEY: '' }, 'Set DEEPSEEK_API_KEY in .env'],
    [{ DEEPSEEK_API_KEY: '“sk-1”' }, 'holds a character that no key has'],
    [{ DEEPSEEK_BASE_URL: 'localhost:1' }, 'DEEPSEEK_BASE_URL is not an address'],
    [{ DEEPSEEK_API_KEY: 'sk-wrong-key' }, '[secret DEEPSEEK_API_KEY] is invalid. Check DEEPSEEK_API_KEY in .env'],
  ])('%j names its variable', async (env, message) => {
    await expect((await openShop([], {}, env)).send('Hi')).rejects.toThrow(message);
  });

  test('passing faults are retried after 500, 1000 and 1500 ms, and then given up', async () => {
    const { send, model } = await openShop([{ status: 429 }, { status: 500 }, { status: 503 }, { status: 503 }]);
    const pauses = [];
    const onEvent = (event) => event.type === 'retry' && pauses.push(event.pauseMs);
    await expect(send('Hi', { onEvent })).rejects.toThrow('DeepSeek answered 503');
    expect(pauses).toEqual([500, 1000, 1500]);
    expect(model.requests).toHaveLength(4);
  });

  test.each([
    { status: 400 },
    { status: 402 },
    { status: 422 },
    { status: 429, text: 'insufficient_quota' },
    { status: 429, headers: { 'retry-after': '3600' } },
    { status: 307, headers: { location: '/chat/completions' } },
    { finish: 'content_filter' },
  ])('%j is not retried, and the conversation goes on', async (refusal) => {
    const { send, model } = await openShop([refusal, { text: 'Better' }]);
    const error = await send('Hi').catch((thrown) => thrown);
    expect(error.code).toBe('model_error');
    expect(model.requests).toHaveLength(1);
    expect((await send({ conversation: error.details.conversation, message: 'Again' })).text).toBe('Better');
  });

  test.each([{ finish: 'insufficient_system_resource' }, { ending: 'early' }, { ending: 'reset' }])(
    'a reply that breaks off (%j) is asked for again, and its calls do not run',
    async (fault) => {
      const { send } = await openShop([{ text: 'Half', calls: [['shop__slow']], ...fault }, { text: 'Whole' }]);
      expect(await send('Hi')).toMatchObject({ text: 'Whole', calls: [] });
    },
  );

  test('keep-alive comments do not put off the timeout', async () => {
    const { send } = await openShop([{ ending: 'hang' }], { 'patchbay.yaml': 'model: { timeout: 300ms }' });
    await expect(send('Hi')).rejects.toThrow('DeepSeek sent nothing for 300ms');
  });

  test('a reply past the limit is refused', async () => {
    const { send } = await openShop([{ text: 'a'.repeat(2000) }], { 'patchbay.yaml': 'limits: { reply: 1KB }' });
    await expect(send('Hi')).rejects.toThrow('limits.reply');
  });

  test.each([
    ['deepseek', 'DEEPSEEK_API_KEY'],
    ['anthropic', 'ANTHROPIC_API_KEY'],
  ])('so is one that %s does not stream, and it is not asked for again', async (provider, keyVariable) => {
    const model = await startModel([{ text: 'a'.repeat(6000) }, { text: 'Short' }]);
    const settings = `limits: { reply: 5KB }\nmodel: { provider: ${provider}, url: "${model.url}", stream: false }`;
    const { send } = await openShop([], { 'patchbay.yaml': settings }, { [keyVariable]: MODEL_KEY });
    await expect(send('Hi')).rejects.toThrow('limits.reply');
    expect(await send('Hi')).toMatchObject({ text: 'Short' });
  });

  test.each([
    ['text in a stream', true, { text: 'a'.repeat(200_000) }],
    ["a call's arguments in a stream", true, { calls: [['price', { item: 'a'.repeat(200_000) }]] }],
    ['a reply that is not streamed', false, { text: 'a'.repeat(200_000) }],
  ])('%s counts against the bytes in flight, until the turn ends', async (_name, stream, large) => {
    const settings = `limits: { bytesInFlight: 1MB }\nmodel: { stream: ${stream} }`;
    const { send } = await openShop([large, { text: 'Short' }], { 'patchbay.yaml': settings });
    await expect(send('Hi')).rejects.toThrow('limits.bytesInFlight');
    expect(await send('Hi')).toMatchObject({ text: 'Short' });
    expect(bytesInFlight()).toBe(0);
  });
});

describe('the llm step', () => {
  const CLASSIFY = `steps:
  - retry: { times: 2, delay: 1ms }
    llm:
      system: Be brief.
      prompt: Rate \${{ args.text }}
      output: { type: object, properties: { stars: { type: integer } }, required: [stars] }`;

  test('asks again until the answer fits, and records the tokens of every attempt', async () => {
    const model = await startModel([
      { text: 'Five!' },
      { text: '{"stars":"5"}' },
      { text: '```json\n{"stars":5}\n```' },
    ]);
    const { data, record } = await (await openTool(CLASSIFY, { env: model.env }))({ text: 'tea' });
    expect(data.data).toEqual({ stars: 5 });
    expect(record.steps[0]).toMatchObject({ attempts: 3, model: 'deepseek-flash', usage: { inputTokens: 270 } });
    expect(model.requests[0].messages.map(({ text }) => text).join()).toMatch(/Be brief.*"stars".*Rate tea$/s);
  });

  test('gives text without a schema', async () => {
    const model = await startModel([{ reasoning: 'Hm.', text: 'Hello' }]);
    const call = await openTool('steps:\n  - llm: { prompt: Hi }', { env: model.env });
    expect((await call()).data).toEqual({ text: 'Hello', data: null });
  });

  test.each([
    [{ text: '{"stars":1.5}' }, '"stars" must be integer', 3],
    [{ status: 503 }, 'answered 503', 3],
    [{ text: '{"stars":1}', finish: 'length' }, 'cut at its length limit', 1],
  ])('fails on %j', async (reply, message, attempts) => {
    const model = await startModel(() => reply);
    expect((await (await openTool(CLASSIFY, { env: model.env }))({ text: 'tea' })).error.message).toContain(message);
    expect(model.requests).toHaveLength(attempts);
  });

  test('says which variable to set', async () => {
    expect((await (await openTool(CLASSIFY))({ text: 'tea' })).text).toContain('Set DEEPSEEK_API_KEY');
  });
});
