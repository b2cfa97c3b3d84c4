import { expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { applyRetention } from '../../src/store/upkeep.ts';
import { callsThenEchoes, openChat, openShop } from './shop.ts';

const price = (item) => ['shop__price', { item }];
const textsOf = ({ messages }, role) => messages.filter((message) => message.role === role).map(({ text }) => text);

test('whole turns are trimmed, and every call keeps a result, though one turn was stopped midway', async () => {
  const { send, chat, model } = await openShop((request) => {
    const last = request.messages.at(-1);
    return callsThenEchoes(price(last.text), last.text === 'turn 3' ? ['shop__slow'] : price('rice'))(request);
  });
  const { conversation } = await send('turn 1');
  const onEvent = (event) => event.type === 'progress' && chat.stop(conversation, localIdentity());
  const statuses = [];
  for (const turn of [2, 3, 4, 5, 6]) {
    statuses.push((await send({ conversation, message: `turn ${turn}` }, { onEvent })).status);
  }
  expect(statuses).toEqual(['done', 'stopped', 'done', 'done', 'done']);
  const last = model.requests.at(-1);
  expect(textsOf(last, 'user')).toEqual(['turn 2', 'turn 3', 'turn 4', 'turn 5', 'turn 6']);
  expect(last.messages[1].role).toBe('user');
  expect(textsOf(last, 'tool')).toHaveLength(10);
  expect(textsOf(last, 'tool')[3]).toContain('stopped');
  expect((await chat.conversations.get(conversation, 'local')).turns).toHaveLength(6);
});

test('reasoning is stored and sent back, after a restart too', async () => {
  const shop = await openShop([
    { reasoning: 'Look it up.', calls: [price('tea')] },
    { reasoning: 'It said 3.', text: 'Three.' },
    { text: 'No thought.' },
    { text: 'Again.' },
  ]);
  const { conversation } = await shop.send('Tea?');
  await shop.runtime.close();
  const { send } = await openChat(shop);
  await send({ conversation, message: 'Sure?' });
  await send({ conversation, message: 'Really?' });
  const replies = shop.model.requests[3].messages.filter(({ role }) => role === 'assistant');
  expect(replies.map(({ reasoning }) => reasoning)).toEqual(['Look it up.', 'It said 3.', '']);
});

test('a reply can be stopped from another process, keeps its words, and blocks a second message until then', async () => {
  const shop = await openShop([{ reasoning: 'Hm.', text: 'Once upon a time', ending: 'hang' }, { text: 'The end.' }]);
  const other = await openChat(shop);
  const events = [];
  const reply = shop.send('A story', { onEvent: (event) => events.push(event) });
  await vi.waitFor(() => expect(events.at(-1)).toEqual({ type: 'text', text: 'me' }), 10_000);
  const { conversation } = events[0];
  await expect(other.send({ conversation, message: 'Hello?' })).rejects.toThrow('still answering');
  expect((await other.chat.conversations.get(conversation, 'local')).turns[0].status).toBe('running');
  await other.chat.stop(conversation, localIdentity());
  expect(await reply).toMatchObject({ status: 'stopped', text: 'Once upon a time' });
  await vi.waitFor(() => expect(shop.model.requests[0].closed).toBe(true), 10_000);
  await other.send({ conversation, message: 'Go on' });
  expect(textsOf(shop.model.requests[1], 'assistant')).toEqual(['Once upon a time']);
});

test('closing the workspace ends a reply and stores that it was interrupted', async () => {
  const shop = await openShop([{ ending: 'hang' }]);
  const failure = shop.send('Hello').catch((error) => error);
  await vi.waitFor(() => expect(shop.model.requests).toHaveLength(1), 10_000);
  await shop.runtime.close();
  const { chat } = await openChat(shop);
  const { turns } = await chat.conversations.get((await failure).details.conversation, 'local');
  expect(turns).toMatchObject([{ status: 'failed', error: { code: 'interrupted' } }]);
});

test('conversations are listed newest first with their token use, and go at the retention age', async () => {
  const { send, chat, runtime } = await openShop(() => ({ text: 'Hi' }));
  const first = await send(`  Line one\0\nline two ${'😀'.repeat(100)}`);
  await send('Second');
  await send({ conversation: first.conversation, message: 'More' });
  const [newest] = await chat.conversations.list('local', 1);
  expect(newest).toMatchObject({ title: `Line one line two ${'😀'.repeat(62)}`, usage: { inputTokens: 180 } });
  expect(await chat.conversations.list('local', 9, newest.updatedAt)).toMatchObject([{ title: 'Second' }]);

  const keep = (ageMs) => applyRetention(runtime.store.backend, { ageMs, bytes: 1e12 }, () => false);
  await keep(60_000);
  expect(await chat.conversations.list('local', 9)).toHaveLength(2);
  await keep(-1);
  expect(await chat.conversations.list('local', 9)).toEqual([]);
  expect(await chat.conversations.lastTurns(first.conversation)).toEqual([]);
});
