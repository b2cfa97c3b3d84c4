import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/workspace.ts';
import { callsThenEchoes, openChat, openWithModel } from './shop.ts';

const price = ['shop__price', { item: 'tea' }];
const thoughtsIn = ({ messages }) => messages.filter(({ reasoning }) => reasoning).length;

describe("Anthropic's thinking", () => {
  test('goes back while nothing before it has changed, and is left out once the first turn has gone', async () => {
    const { send, model } = await openWithModel('provider: anthropic', callsThenEchoes(price));
    const { conversation } = await send('1');
    for (const message of '234567') expect((await send({ conversation, message })).text).toBe('tea costs 3');
    expect(model.requests.map(thoughtsIn)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 0, 1]);
  });

  test.each([
    ['a tool is added', { 'servers/more.yaml': 'tools: { more: { result: x } }' }],
    ["a server's instructions change", { 'servers/notes.yaml': 'instructions: New\ntools: { note: { result: x } }' }],
  ])('a turn that waits goes on after %s', async (_change, files) => {
    const shop = await openWithModel('provider: anthropic', callsThenEchoes(['shop__order', { item: 'tea' }]), {
      'servers/notes.yaml': 'instructions: Old\ntools: { note: { result: x } }',
    });
    const { conversation, pending } = await shop.send('Order');
    await shop.runtime.close();
    writeFiles(shop.dir, files);
    const { send } = await openChat(shop);
    expect((await send({ conversation, approve: [pending[0].id] })).text).toBe('ordered');
    expect((await send({ conversation, message: 'Again' })).status).toBe('waiting');
  });

  test('is kept through a shortened result and the last round', async () => {
    const { send, model } = await openWithModel(
      'provider: anthropic',
      callsThenEchoes(['big__text']),
      { 'servers/big.yaml': `tools: { text: { result: ${'a'.repeat(900)} } }` },
      'limits: { result: 500B }\nchat: { rounds: 1 }',
    );
    expect((await send('Read')).text).toMatch(/Shortened.*No more tools/s);
    expect(model.requests.map(thoughtsIn)).toEqual([0, 1]);
  });
});

describe("a provider's own fields", () => {
  const GEMINI = 'provider: openai-compatible, name: gemini-3-flash';

  test.each([true, false])("Gemini's signatures go back with their calls (stream: %s)", async (stream) => {
    const script = [{ calls: [price, price] }, { calls: [price] }, { text: 'Three' }, { text: 'Yes' }];
    const { send, model } = await openWithModel(`${GEMINI}, stream: ${stream}`, script);
    const { conversation, text } = await send('Tea?');
    expect(text).toBe('Three');
    await send({ conversation, message: 'Sure?' });
    const calls = model.requests[3].body.messages.flatMap((message) => message.tool_calls ?? []);
    expect(calls.map((call) => 'extra_content' in call)).toEqual([true, false, true]);
  });

  test('are not sent to another model', async () => {
    const shop = await openWithModel(GEMINI, callsThenEchoes(price));
    const { conversation } = await shop.send('Tea?');
    shop.runtime.settings.model.name = 'gemini-3-pro';
    expect((await shop.send({ conversation, message: 'Again' })).text).toBe('tea costs 3');
  });

  test('are joined from their pieces and go back where they stood, under their own names', async () => {
    const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
    const detail = { type: 'reasoning.text', format: 'v1', index: 0 };
    const call = { id: 'c', type: 'function', function: { name: 'shop__price', arguments: '{"item":"tea"}' } };
    const events = [
      chunk({ role: 'assistant', refusal: null, reasoning: 'ha', reasoning_details: [{ ...detail, text: 'ha' }] }),
      chunk({ channel: 'analysis', reasoning: 'ha', reasoning_details: [{ ...detail, text: 'ha', signature: 's' }] }),
      chunk({ tool_calls: [{ index: 0, ...call }], reasoning_details: [{ type: 'reasoning.encrypted', index: 0 }] }),
      chunk({ tool_calls: [{ index: 0, function: { arguments: '' }, vendor: { ticket: 7 } }] }, 'tool_calls'),
    ];
    const { send, model } = await openWithModel('provider: openai-compatible, name: local', [
      { events },
      { text: '3' },
    ]);
    await send('Tea?');
    expect(model.requests[1].body.messages[2]).toEqual({
      role: 'assistant',
      content: null,
      reasoning: 'haha',
      reasoning_details: [
        { ...detail, text: 'haha', signature: 's' },
        { type: 'reasoning.encrypted', index: 0 },
      ],
      tool_calls: [{ ...call, vendor: { ticket: 7 } }],
    });
  });
});
