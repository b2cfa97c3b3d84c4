import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Cancellation } from '../../src/base/cancellation.ts';
import { answerQuery } from '../../src/serve/chat/answer-query.ts';
import { writeFiles } from '../support/workspace.ts';
import { callsThenEchoes, openChat, openShop, SHOP } from './shop.ts';

const order = (item) => ['shop__order', { item }];

test('a write waits for a yes, across a restart, while reads go ahead', async () => {
  const shop = await openShop(callsThenEchoes(order('tea'), ['shop__price', { item: 'tea' }]));
  const { conversation, pending, calls } = await shop.send('Order tea');
  expect(pending).toEqual([{ id: expect.any(String), tool: 'shop/order', args: { item: 'tea' } }]);
  expect(calls.map((call) => call.status)).toEqual(['pending', 'ok']);
  expect(shop.orders).toEqual([]);
  await shop.runtime.close();
  const { send } = await openChat(shop);
  expect((await send({ conversation, approve: [pending[0].id] })).text).toBe('ordered | tea costs 3');
  expect(shop.orders).toEqual(['tea']);
});

test('calls are answered one by one, and a no runs nothing', async () => {
  const { send, orders } = await openShop(callsThenEchoes(order('tea'), order('rice')));
  const { conversation, pending } = await send('Order both');
  expect((await send({ conversation, deny: [pending[0].id] })).pending).toEqual([pending[1]]);
  expect((await send({ conversation, approve: [pending[1].id] })).text).toMatch(/^The person said no.* \| ordered$/);
  expect(orders).toEqual(['rice']);
});

test('an approval sent six times at once, to two processes, is used once', async () => {
  const shop = await openShop(callsThenEchoes(order('tea')));
  const other = await openChat(shop);
  const { conversation, pending } = await shop.send('Order tea');
  const answers = await Promise.allSettled(
    [shop, other, shop, other, shop, other].map(({ send }) => send({ conversation, approve: [pending[0].id] })),
  );
  expect(answers.map((answer) => answer.reason?.code ?? 'ok').sort()).toEqual([...Array(5).fill('conflict'), 'ok']);
  expect(shop.orders).toEqual(['tea']);
});

test('a new message is a no to what was waiting', async () => {
  const { send, orders, model } = await openShop([{ calls: [order('tea')] }, { text: 'Fine' }]);
  const { conversation, pending } = await send('Order tea');
  await send({ conversation, message: 'yes, well, never mind' });
  expect(model.requests[1].messages.at(-2).text).toContain('did not approve');
  await expect(send({ conversation, approve: [pending[0].id] })).rejects.toThrow('is not waiting');
  expect(orders).toEqual([]);
});

test('another caller cannot approve, and a right that was lost meanwhile is not used', async () => {
  const { send, orders } = await openShop(callsThenEchoes(order('tea')));
  const { conversation, pending } = await send('Order tea');
  const yes = { conversation, approve: [pending[0].id] };
  await expect(send(yes, { identity: localIdentity('eve@example.com') })).rejects.toMatchObject({ code: 'not_found' });
  const narrowed = { ...localIdentity(), role: 'caller', allow: ['shop/price'] };
  expect((await send(yes, { identity: narrowed })).calls).toMatchObject([{ status: 'error' }]);
  expect(orders).toEqual([]);
});

test('an approval does not pass to another tool that has taken the name', async () => {
  const { send, orders, dir, runtime } = await openShop(callsThenEchoes(['desk__order', { item: 'tea' }]), {
    'servers/desk.yaml': 'include: [shop/order]',
    'servers/other.yaml': SHOP,
  });
  const { conversation, pending } = await send('Order tea');
  writeFiles(dir, { 'servers/desk.yaml': 'include: [other/order]' });
  await runtime.refresh();
  expect((await send({ conversation, approve: [pending[0].id] })).text).toContain('The approval was for shop/order');
  expect(orders).toEqual([]);
});

test('chat.allow lets a write run unasked', async () => {
  const { send, orders } = await openShop(callsThenEchoes(order('tea')), {
    'patchbay.yaml': 'chat: { allow: [shop/ord*] }',
  });
  expect((await send('Order tea')).text).toBe('ordered');
  expect(orders).toEqual(['tea']);
});

test('a plain query gets no tool that needs approval, by name or through call_tool', async () => {
  const { runtime, model, orders } = await openShop(
    callsThenEchoes(order('tea'), ['hidden__call_tool', { name: 'order', arguments: { item: 'tea' } }]),
    { 'servers/hidden.yaml': `discovery: search\n${SHOP}` },
  );
  const answer = await answerQuery(runtime, localIdentity(), 'Order tea', new Cancellation());
  expect(answer).toMatch(/^Unknown tool.* \| hidden\/order needs a person's approval/);
  expect(model.requests[0].tools.map((tool) => tool.name)).not.toContain('shop__order');
  expect(orders).toEqual([]);
});

test('when the model fails after an approved write, the error says that the write ran', async () => {
  const { send } = await openShop([{ calls: [order('tea')] }, { status: 402 }]);
  const { conversation, pending } = await send('Order tea');
  await expect(send({ conversation, approve: [pending[0].id] })).rejects.toThrow('had run by then: shop/order');
});
