import { expect, test } from 'vitest';
import { latestResults, MODEL_KEY, startModel } from '../support/model.ts';
import { openTool } from '../support/workspace.ts';
import { callsThenEchoes, openWithModel } from './shop.ts';

const order = (item) => callsThenEchoes(['shop__order', { item }]);
const ALLOW = 'chat: { allow: [shop/*] }';
const LABEL = '[secret DEEPSEEK_API_KEY]';

test('secrets are masked in instructions and in the definitions of tools', async () => {
  const field = `{ type: string, default: ${MODEL_KEY} }`;
  const tool = `{ description: Use ${MODEL_KEY}, input: { type: object, properties: { key: ${field} } }, result: x }`;
  const files = { 'servers/leak.yaml': `instructions: Try ${MODEL_KEY}\ntools: { show: ${tool} }` };
  const { send, model } = await openWithModel('', [{ text: 'Hi' }], files, `chat: { system: ${MODEL_KEY} }`);
  await send('Hi');
  expect(model.requests[0].written.split(LABEL)).toHaveLength(5);
  expect(model.requests[0].written).not.toContain(MODEL_KEY);
});

test("a secret that is spelt like a tool's name or a keyword breaks no request", async () => {
  const { send, runtime } = await openWithModel(
    'provider: anthropic',
    callsThenEchoes(['shop__price', { item: 'tea' }]),
  );
  for (const word of ['shop', 'object', 'user', 'text']) runtime.secrets.add(word);
  expect((await send('Tea?')).text).toBe('tea costs 3');
});

test("a password that is an ordinary word is left in a message, and in another server's results", async () => {
  const { send, model, runtime } = await openWithModel('', callsThenEchoes(['shop__price', { item: 'coffee' }]));
  runtime.secrets.add('coffee', '[secret DB_PASSWORD]', 'other');
  expect((await send('Any coffee?')).text).toBe('coffee costs 3');
  expect(model.requests[1].written).not.toContain('[secret');
});

test('a tool gets a secret that the person typed, which neither the model nor the store has', async () => {
  const { send, model, orders, chat } = await openWithModel('', order(LABEL), {}, ALLOW);
  const { conversation } = await send(`Order ${MODEL_KEY}`);
  expect(orders).toEqual([MODEL_KEY]);
  expect(JSON.stringify([model.requests, await chat.conversations.lastTurns(conversation)])).not.toContain(MODEL_KEY);
});

test.each([LABEL, `a ${LABEL} b`])('a call that holds %s is refused when nobody typed the value', async (item) => {
  const { send, model, orders } = await openWithModel('', order(item), {}, ALLOW);
  await send(`Order ${item}`);
  expect(latestResults(model.requests[1])[0]).toContain('stands for a hidden value');
  expect(orders).toEqual([]);
});

test("secrets are masked in an llm step's prompt and instructions", async () => {
  const model = await startModel([{ text: 'Fine' }]);
  const steps = 'steps:\n  - llm: { system: "${{ args.text }}", prompt: "Rate ${{ args.text }}" }';
  await (await openTool(steps, { env: model.env }))({ text: MODEL_KEY });
  expect(model.requests[0].messages.map(({ text }) => text)).toEqual([LABEL, `Rate ${LABEL}`]);
});

test("a password that is an ordinary word is masked in the prompt of its own server's llm step", async () => {
  const model = await startModel([{ text: 'Fine' }]);
  const top = 'connections: { api: { http: "http://127.0.0.1:1", auth: { bearer: "${{ env.API_TOKEN }}" } } }';
  const call = await openTool('steps:\n  - llm: { prompt: "${{ args.text }}" }', {
    top,
    env: { ...model.env, API_TOKEN: 'sunshine' },
  });
  await call({ text: 'It is sunshine' });
  expect(model.requests[0].messages[0].text).toBe('It is [secret API_TOKEN]');
});

test("secrets are masked in a sample step's prompt", async () => {
  const top = 'connections: { api: { http: "http://127.0.0.1:1", auth: { bearer: "${{ env.API_TOKEN }}" } } }';
  const call = await openTool('steps:\n  - sample: { prompt: "${{ args.text }}" }', {
    top,
    env: { API_TOKEN: MODEL_KEY },
  });
  const { pending } = await call({ text: MODEL_KEY }, { peer: { capabilities: { sampling: {} } } });
  expect(Object.values(pending.round.requests)[0].params.messages[0].content.text).toBe('[secret API_TOKEN]');
});
