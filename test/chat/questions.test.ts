import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Cancellation } from '../../src/base/cancellation.ts';
import { answerQuery } from '../../src/chat/answer-query.ts';
import { form } from '../services/answering.ts';
import { fixture, node, serviceFile } from '../services/hosting.ts';
import { runCli } from '../support/serve.ts';
import { callsThenEchoes, openChat, openShop } from './shop.ts';

const DESK = `
connections:
  till:
    http: \${{ env.TILL_URL }}
tools:
  refund:
    steps:
      - http: { connection: till, method: POST, path: /orders/hold }
      - id: sum
        ask:
          message: How much?
          schema: { type: object, properties: { amount: { type: integer } }, required: [amount] }
      - http:
          connection: till
          method: POST
          path: /orders/refund-\${{ steps.sum.data.amount }}
  close:
    confirm: true
    steps:
      - http: { connection: till, method: POST, path: /orders/close }
  survey:
    steps:
      - parallel:
          first: [ask: { message: First? }]
          second: [ask: { message: Second? }]
    result: Thanks
`;

const openDesk = (tool, settings = 'chat: { allow: [desk/*] }') =>
  openShop(callsThenEchoes([`desk__${tool}`]), { 'servers/desk.yaml': DESK, 'patchbay.yaml': settings });

const yes = ({ conversation, pending: [{ id }] }, content) => ({
  conversation,
  approve: [id],
  answers: content && { [id]: content },
});

test('write, ask, write does each write once, across a restart and an answer that does not fit', async () => {
  const desk = await openDesk('refund', '');
  const approval = await desk.send('Refund');
  const asked = await desk.send(yes(approval));
  expect(asked.pending).toMatchObject([{ tool: 'desk/refund', question: { message: 'How much?' } }]);
  await expect(desk.send(yes(approval))).rejects.toThrow('is not waiting');
  await desk.runtime.close();
  const { send } = await openChat(desk);
  const again = await send(yes(asked, { amount: 'a lot' }));
  expect(again.pending[0].question.message).toContain('"amount"');
  expect(await send(yes(again, { amount: 20 }))).toMatchObject({ status: 'done', text: 'ordered' });
  expect(desk.orders).toEqual(['hold', 'refund-20']);
});

test('a no ends the run, and a new message cancels it', async () => {
  const { send, orders, runtime } = await openDesk('refund');
  const { conversation, pending } = await send('Refund');
  expect((await send({ conversation, deny: [pending[0].id] })).calls).toMatchObject([{ status: 'error' }]);
  const { calls } = await send({ conversation, message: 'Refund after all' });
  await send({ conversation, message: 'Start again' });
  expect((await runtime.store.runs.get(calls[0].run)).status).toBe('cancelled');
  expect(orders).toEqual(['hold', 'hold', 'hold']);
});

test.each(['', 'chat: { allow: [desk/*] }'])(
  'a tool with confirm is asked about exactly once (%s)',
  async (settings) => {
    const { send, orders, runtime } = await openDesk('close', settings);
    const asked = await send('Close');
    expect(orders).toEqual([]);
    expect(await send(yes(asked))).toMatchObject({ status: 'done', text: 'ordered' });
    expect(await answerQuery(runtime, localIdentity(), 'Close', new Cancellation())).toContain('Unknown tool');
    expect(orders).toEqual(['close']);
  },
);

test('questions that are open together come one at a time', async () => {
  const { send } = await openDesk('survey');
  const first = await send('Ask me');
  const second = await send(yes(first));
  expect([first, second].map(({ pending }) => pending[0].question.message).sort()).toEqual(['First?', 'Second?']);
  expect((await send(yes(second))).text).toBe('Thanks');
});

test('a question whose run has ended elsewhere goes back to the model as an error', async () => {
  const { send, runtime, orders } = await openDesk('refund');
  const asked = await send('Refund');
  await runtime.durable.cancel(asked.calls[0].run, localIdentity());
  expect(await send(yes(asked, { amount: 5 }))).toMatchObject({ status: 'done', calls: [{ status: 'error' }] });
  expect(orders).toEqual(['hold']);
});

test('the terminal asks for each field', async () => {
  const { dir, env, orders } = await openDesk('refund');
  expect((await runCli(['chat', '--dir', dir], { env, input: 'Refund\ny\n20\n' })).stdout).toBe('ordered\n');
  expect(orders).toEqual(['hold', 'refund-20']);
});

test.each(['modern', 'legacy'])("a %s hosted service's question is put to the person", async (protocol) => {
  const { send } = await openShop(callsThenEchoes(['up__ask', form('Who?')]), {
    'servers/up.yaml': serviceFile({ ...node(fixture('sdk-server')), protocol }),
    'patchbay.yaml': 'chat: { allow: [up/*] }',
  });
  const asked = await send('Ask me');
  expect(asked.pending).toMatchObject([{ tool: 'up/ask', question: { message: 'Who?' } }]);
  const { text } = await send(yes(asked, { name: 'Ann' }));
  expect(JSON.parse(text).answer).toEqual({ action: 'accept', content: { name: 'Ann' } });
});
