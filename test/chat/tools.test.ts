import { expect, test } from 'vitest';
import { latestResults, MODEL_KEY } from '../support/model.ts';
import { callsThenEchoes, openShop } from './shop.ts';

const manyTools = (count) =>
  `tools:\n${Array.from({ length: count }, (_, n) => `  report_${n}:\n    description: Report ${n}.\n    result: r${n}\n`).join('')}`;

test('the model calls tools and answers, and each run links to the conversation', async () => {
  const { send, runtime, model } = await openShop(
    callsThenEchoes(['shop__price', { item: '茶' }], ['shop__price', { item: 'rice' }]),
  );
  const reply = await send('Prices?');
  expect(reply).toMatchObject({ text: '茶 costs 3 | rice costs 3', status: 'done' });
  expect(reply.pending).toBeUndefined();
  expect(reply.usage).toMatchObject({ inputTokens: 180, outputTokens: 40, cachedTokens: 128 });
  expect(model.requests[0].body.model).toBe('deepseek-flash');
  expect(await runtime.store.runs.get(reply.calls[0].run)).toMatchObject({
    server: 'shop',
    tool: 'price',
    conversation: reply.conversation,
    client: { via: 'chat' },
  });
});

test("the model sees only the caller's tools, and cannot call another", async () => {
  const { send, model, orders } = await openShop(callsThenEchoes(['shop__order', { item: 'tea' }]));
  const identity = { caller: { id: 'key:1', scopes: [], claims: {} }, role: 'caller', allow: ['shop/price'] };
  const reply = await send('Order tea', { identity });
  expect(model.requests[0].tools.map((tool) => tool.name)).toEqual(['shop__price']);
  expect(reply.text).toContain('Unknown tool "shop__order"');
  expect(orders).toEqual([]);
});

test.each([
  ['shop__price', '{"item": "te', 'not valid JSON'],
  ['shop__price', '["tea"]', 'one JSON object'],
  ['shop__price', '', '"item" is required'],
  ['shop__price', { item: 'tea', itme: 1 }, '"itme" is not a known field (Did you mean "item"?)'],
  ['shop__order', { item: 7 }, '"item" must be string'],
  ['shop.prise', { item: 'tea' }, 'Did you mean "shop__price"?'],
])('a call of %s with %j goes back as a recorded tool error', async (name, args, fault) => {
  const { send, runtime } = await openShop(callsThenEchoes([name, args]));
  const reply = await send('Go');
  expect(reply.text).toContain(fault);
  expect(await runtime.store.runs.get(reply.calls[0].run)).toMatchObject({
    status: 'error',
    conversation: reply.conversation,
  });
});

test('calls run at the same time, and one that times out does not end the turn', async () => {
  const { send } = await openShop(callsThenEchoes(['shop__slow'], ['shop__price', { item: 'tea' }]), {
    'patchbay.yaml': 'limits: { call: 1s }',
  });
  const events = [];
  const reply = await send('Go', { onEvent: (event) => events.push(event) });
  expect(reply.text).toMatch(/longer than the limit.* \| tea costs 3$/);
  const ended = events.filter((event) => event.call?.run).map((event) => event.call.tool);
  expect(ended).toEqual(['shop/price', 'shop/slow']);
  expect(events).toContainEqual(expect.objectContaining({ type: 'progress', message: 'Counting' }));
});

test('after its rounds the model must answer, and one that will not is stopped', async () => {
  const again = { calls: [['shop__price', { item: 'tea' }]] };
  const files = { 'patchbay.yaml': 'chat: { rounds: 2 }' };
  const obedient = await openShop(({ body }) => (body.tool_choice === 'none' ? { text: 'So far: 3' } : again), files);
  expect(await obedient.send('Go')).toMatchObject({
    text: 'So far: 3',
    notice: expect.stringContaining('chat.rounds'),
  });
  const stubborn = await openShop(() => again, files);
  await expect(stubborn.send('Go')).rejects.toThrow('raise chat.rounds');
  expect(stubborn.model.requests).toHaveLength(3);
});

test('a flood of calls, or a call in a reply that was cut, does not run', async () => {
  const flood = await openShop(callsThenEchoes(...Array(33).fill(['shop__price', { item: 'tea' }])));
  expect((await flood.send('Go')).calls.map((call) => call.status)).toEqual([...Array(32).fill('ok'), 'error']);
  const cut = await openShop([
    { calls: [['shop__slow', '']], finish: 'length' },
    { text: 'Half', finish: 'length' },
  ]);
  expect(await cut.send('Go')).toMatchObject({
    calls: [{ status: 'error' }],
    notice: expect.stringContaining('model.maxTokens'),
  });
});

test('an array with no items still works', async () => {
  const sum =
    'tools:\n  count:\n    input: { type: object, properties: { of: { type: array } } }\n    result: ${{ args.of.length }}';
  const { send } = await openShop(callsThenEchoes(['list__count', { of: [1, 'a'] }]), { 'servers/list.yaml': sum });
  expect((await send('Count')).text).toBe('2');
});

test('the person gets a 1 MB image, and the model a short placeholder', async () => {
  const data = Buffer.alloc(1_000_000, 7).toString('base64');
  const chart = `tools:\n  draw:\n    content:\n      - Sales\n      - { type: image, mimeType: image/png, data: ${data} }`;
  const { send, model, chat } = await openShop(callsThenEchoes(['chart__draw']), { 'servers/chart.yaml': chart });
  const reply = await send('Draw');
  expect(reply.text).toMatch(/^Sales\n\[image\/png, 1000000 bytes/);
  expect(JSON.stringify(model.requests[1].body).length).toBeLessThan(5000);
  const { turns } = await chat.conversations.get(reply.conversation, 'local');
  expect(turns[0].rounds[0].calls[0].media).toEqual([{ type: 'image', mimeType: 'image/png', data }]);
});

test('the model can read a long result to its end', async () => {
  const rows = Array.from({ length: 60 }, (_, n) => ({ n, name: `row ${n}` }));
  const read = [];
  const { send, model } = await openShop(
    (request) => {
      const [result] = latestResults(request);
      if (!result) return { calls: [['big__rows']] };
      read.push(...JSON.parse(result.split('\n')[0]));
      const uri = /patchbay:\/\/\S+/.exec(result)?.[0];
      return uri ? { calls: [['read_resource', { uri }]] } : { text: 'Done' };
    },
    {
      'servers/big.yaml': `tools:\n  rows:\n    result: ${JSON.stringify(rows)}`,
      'patchbay.yaml': 'limits: { result: 500B }',
    },
  );
  await send('Read');
  expect(read).toEqual(rows);
  const offered = model.requests.map(({ tools }) => tools.some((tool) => tool.name === 'read_resource'));
  expect(offered.slice(0, 3)).toEqual([false, true, true]);
});

test('above 40 tools the model searches, and approval is judged on the tool that it really calls', async () => {
  const { send, model, orders } = await openShop(
    [
      { calls: [['search_tools', { query: 'order an item', limit: 1 }]] },
      {
        calls: [
          ['call_tool', { name: 'reports__report_7' }],
          ['call_tool', { name: 'shop__order', arguments: { item: 'tea' } }],
          ['call_tool', { name: 'shop__nothing' }],
          ['call_tool', { name: 'reports__report_7', year: 2020 }],
        ],
      },
      { text: 'Ordered' },
    ],
    { 'servers/reports.yaml': manyTools(38) },
  );
  const { conversation, pending } = await send('Order tea');
  expect(model.requests[0].tools.map((tool) => tool.name)).toEqual(['search_tools', 'call_read_tool', 'call_tool']);
  expect(JSON.parse(latestResults(model.requests[1])[0]).tools).toMatchObject([{ name: 'shop__order' }]);
  expect(pending).toMatchObject([{ tool: 'shop/order', args: { item: 'tea' } }]);
  await send({ conversation, approve: [pending[0].id] });
  expect(latestResults(model.requests[2])).toEqual([
    'r7',
    'ordered',
    expect.stringContaining('no tool named'),
    expect.stringContaining('"year" is not'),
  ]);
  expect(orders).toEqual(['tea']);
});

test('a secret in a message or a result reaches neither the model nor the store', async () => {
  const { send, model, chat } = await openShop(callsThenEchoes(['leak__show']), {
    'servers/leak.yaml': `tools:\n  show:\n    result: ${MODEL_KEY}`,
  });
  const { conversation, text } = await send(`My key is ${MODEL_KEY}`);
  expect(text).toBe('[secret DEEPSEEK_API_KEY]');
  expect(JSON.stringify([model.requests, await chat.conversations.get(conversation, 'local')])).not.toContain(
    MODEL_KEY,
  );
});

test('the model reads chat.system, and the instructions of the servers that the caller may use', async () => {
  const server = (instructions) => `instructions: ${instructions}\n${manyTools(1)}`;
  const { send, model } = await openShop([{ text: 'Hi' }], {
    'patchbay.yaml': 'chat: { system: Be brief. }',
    'servers/open.yaml': server('Sums are in cents.'),
    'servers/closed.yaml': server('Salaries are here.'),
  });
  await send('Hi', {
    identity: { caller: { id: 'key:1', scopes: [], claims: {} }, role: 'caller', allow: ['open/*'] },
  });
  const [{ text }] = model.requests[0].messages;
  expect(text).toMatch(/Sums are in cents.*Be brief/s);
  expect(text).not.toContain('Salaries');
});

test('a service that cannot start leaves the other tools working, and the model is told', async () => {
  const { send, model } = await openShop(callsThenEchoes(['shop__price', { item: 'tea' }]), {
    'servers/broken.yaml': 'service: { command: no-such-program }',
  });
  expect((await send('Tea?')).text).toBe('tea costs 3');
  expect(model.requests[0].messages[0].text).toContain('"broken" is not running');
});
