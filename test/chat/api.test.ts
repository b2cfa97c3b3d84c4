import { expect, test, vi } from 'vitest';
import { bearer, post, serveWorkspace, startServe } from '../support/serve.ts';
import { callsThenEchoes, openChat, prepareShop } from './shop.ts';

const STREAM = { accept: 'text/event-stream' };
const eventsIn = (text) => [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));

async function serveShop(script, env = {}) {
  const shop = await prepareShop(script);
  const { url, runtime, key: admin } = await serveWorkspace(shop.dir, { env: { ...shop.env, ...env } });
  const key = await runtime.access.keys.create('ann');
  const chat = (body, headers = {}) => post(`${url}/api/chat`, body, { ...bearer(key), ...headers });
  const api = (method, path, as = key) => fetch(`${url}/api${path}`, { method, headers: bearer(as) });
  return { ...shop, runtime, url, key, admin, chat, api };
}

test('any key may chat, approve, list, read and delete, and nobody else sees its conversations', async () => {
  const { chat, api, admin, orders } = await serveShop(callsThenEchoes(['shop__order', { item: 'tea' }]));
  const { conversation, pending } = (await chat({ message: 'Order tea' })).body;
  const path = `/conversations/${conversation}`;
  const yes = { conversation, approve: [pending[0].id] };
  expect(await (await api('GET', '/conversations', admin)).json()).toEqual([]);
  const others = [
    api('GET', path, admin),
    api('DELETE', path, admin),
    api('POST', `${path}/stop`, admin),
    chat(yes, bearer(admin)),
  ];
  expect((await Promise.all(others)).map(({ status }) => status)).toEqual([404, 404, 404, 404]);

  expect((await chat(yes)).body).toMatchObject({ conversation, text: 'ordered' });
  expect((await chat(yes)).status).toBe(409);
  expect(orders).toEqual(['tea']);
  expect(await (await api('GET', '/conversations')).json()).toMatchObject([{ id: conversation, title: 'Order tea' }]);
  expect((await (await api('GET', path)).json()).turns).toMatchObject([
    { status: 'done', rounds: [{ reasoning: 'I need the tools.', calls: [{ status: 'ok' }] }, { text: 'ordered' }] },
  ]);
  expect((await api('DELETE', path)).status).toBe(204);
  expect((await api('GET', path)).status).toBe(404);
});

test('a reply streams as events, and a failure ends it with an error event', async () => {
  const { chat } = await serveShop([
    { reasoning: 'Hm', calls: [['shop__price', { item: 'tea' }]] },
    { text: '茶要三元，不算太贵。' },
    { status: 402 },
  ]);
  const events = eventsIn((await chat({ message: 'Tea?' }, STREAM)).body);
  expect(events.map(({ type }) => type).join(' ')).toBe('start round reasoning call call round text text done');
  expect(events.at(-1)).toMatchObject({ conversation: events[0].conversation, text: '茶要三元，不算太贵。' });
  expect((await chat({ message: 'More' }, STREAM)).body).toMatch(/event: error\ndata: .*Add credit/);
});

test('closing the stream stops the reply, and the conversation goes on', async () => {
  const { url, key, chat, api, model } = await serveShop([{ text: 'Once', ending: 'hang' }, { text: 'The end' }]);
  const headers = { ...bearer(key), ...STREAM, 'content-type': 'application/json' };
  const response = await fetch(`${url}/api/chat`, { method: 'POST', headers, body: '{"message":"A story"}' });
  let received = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    received += chunk;
    if (received.includes('"Once"}\n')) break;
  }
  await vi.waitFor(() => expect(model.requests[0].closed).toBe(true), 10_000);
  const [{ conversation }] = eventsIn(received);
  expect((await chat({ conversation, message: 'Go on' })).body.text).toBe('The end');
  const { turns } = await (await api('GET', `/conversations/${conversation}`)).json();
  expect(turns[0]).toMatchObject({ status: 'stopped', rounds: [{ text: 'Once' }] });
});

/** Sends a message with `detach`, and hangs up as soon as it is accepted. */
async function sendAndLeave({ url, key }, message) {
  const headers = { ...bearer(key), ...STREAM, 'content-type': 'application/json' };
  const body = JSON.stringify({ message, detach: true });
  const response = await fetch(`${url}/api/chat`, { method: 'POST', headers, body });
  let received = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    received += chunk;
    if (eventsIn(received).length > 0) return eventsIn(received)[0].conversation;
  }
}

test('a detached reply goes on without its connection, and its words so far can be read', async () => {
  const shop = await serveShop([{ text: 'Once', ending: 'hang' }]);
  const path = `/conversations/${await sendAndLeave(shop, 'A story')}`;
  const turns = async () => (await (await shop.api('GET', path)).json()).turns;
  await expect.poll(turns, { timeout: 20_000 }).toMatchObject([{ status: 'running', rounds: [{ text: 'Once' }] }]);
  await shop.api('POST', `${path}/stop`);
  await expect.poll(turns, { timeout: 20_000 }).toMatchObject([{ status: 'stopped', rounds: [{ text: 'Once' }] }]);
});

test('a detached reply calls nothing once its key is revoked', async () => {
  const shop = await serveShop(async () => {
    await shop.runtime.access.keys.revoke('ann');
    return { calls: [['shop__price', { item: 'tea' }]] };
  });
  const { conversations } = (await openChat(shop)).chat;
  const conversation = await sendAndLeave(shop, 'Tea?');
  const ended = [{ status: 'failed', error: { code: 'forbidden' }, rounds: [] }];
  await expect.poll(() => conversations.lastTurns(conversation), { timeout: 20_000 }).toMatchObject(ended);
});

test("a caller's detached replies are bounded, and another caller's are not held up", async () => {
  const shop = await serveShop(() => ({ ending: 'hang' }));
  for (let count = 0; count < 10; count++) await sendAndLeave(shop, 'Hi');
  expect((await shop.chat({ message: 'Hi', detach: true })).status).toBe(429);
  expect(await sendAndLeave({ ...shop, key: shop.admin }, 'Hi')).toEqual(expect.any(String));
});

test('a bad request keeps its status, streamed or not, and costs no tokens', async () => {
  const { chat, url, model } = await serveShop([]);
  const refusals = [
    [{}, 400],
    [{ message: ' \n' }, 400],
    [{ message: 7 }, 400],
    [{ approve: ['a'] }, 400],
    [{ conversation: 'a', message: 'Hi', approve: ['a'] }, 400],
    [{ conversation: 'a', approve: ['a'], deny: ['a'] }, 400],
    [{ conversation: 'no\0such', message: 'Hi' }, 404],
  ];
  for (const [body, status] of refusals) {
    expect([(await chat(body)).status, (await chat(body, STREAM)).status]).toEqual([status, status]);
  }
  expect((await post(`${url}/api/chat`, { message: 'Hi' })).status).toBe(401);
  expect(model.requests).toEqual([]);
});

test('with no model key the chat says which variable to set', async () => {
  const { chat, api } = await serveShop([], { DEEPSEEK_API_KEY: '' });
  const advice = expect.stringContaining('DEEPSEEK_API_KEY');
  expect(await chat({ message: 'Hi' })).toMatchObject({ status: 503, body: { error: { message: advice } } });
  expect(await (await api('GET', '/chat/model')).json()).toMatchObject({ name: 'deepseek-flash', problem: advice });
  expect(await (await api('GET', '/conversations')).json()).toEqual([]);
});

test('a plain query on /mcp is answered by the chat, for a caller with a key', async () => {
  const { url, key } = await serveShop(callsThenEchoes(['shop__price', { item: 'tea' }]));
  expect((await post(`${url}/mcp`, { query: 'Tea?' }, bearer(key))).body).toEqual({ result: 'tea costs 3' });
  expect((await post(`${url}/mcp`, { query: 'Tea?' })).status).toBe(401);
});

test('an approved write that kill -9 cut off is not repeated, and the model is told so', async () => {
  const shop = await prepareShop([{ calls: [['shop__order', { item: 'stuck' }]] }, { text: 'I cannot tell.' }]);
  const survivor = await openChat(shop);
  const key = await survivor.runtime.access.keys.create('ann');
  const identity = await survivor.runtime.access.authenticate(`Bearer ${key}`);
  const { url, stop } = await startServe(shop.dir, { env: shop.env });
  const { conversation, pending } = (await post(`${url}/api/chat`, { message: 'Order it' }, bearer(key))).body;
  const yes = { conversation, approve: [pending[0].id] };
  const cutOff = post(`${url}/api/chat`, yes, bearer(key)).catch(() => 'cut off');
  await vi.waitFor(() => expect(shop.orders).toEqual(['stuck']), 20_000);
  await stop('SIGKILL');
  expect(await cutOff).toBe('cut off');

  const { turns } = await survivor.chat.conversations.get(conversation, identity.caller.id);
  expect(turns).toMatchObject([{ status: 'failed', error: { code: 'interrupted' } }]);
  await expect(survivor.send(yes, { identity })).rejects.toThrow('is not waiting');
  await survivor.send({ conversation, message: 'Did it work?' }, { identity });
  expect(shop.model.requests[1].messages.at(-2).text).toContain('Whether it took effect is unknown');
  expect(shop.orders).toEqual(['stuck']);
});
