import { describe, expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Cancellation } from '../../src/base/cancellation.ts';
import { answerQuery } from '../../src/serve/chat/answer-query.ts';
import { withDurableRuns } from '../../src/store/durable/tables.ts';
import { applyRetention } from '../../src/store/upkeep.ts';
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
  hurry:
    steps:
      - { ask: { message: Now? }, timeout: 50ms }
  linger:
    task: true
    steps:
      - ask: { message: Begin? }
      - progress: Begun
      - wait: 1s
    result: Finished
  twice:
    steps:
      - ask: { message: First? }
      - ask: { message: Second? }
    result: Both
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

describe('a question that is settled outside the chat', () => {
  async function answerInInbox(runtime, action, { ends = true } = {}) {
    const [{ run, questions }] = await runtime.durable.listApprovals();
    await runtime.durable.answerQuestion(run.id, questions[0].key, { action }, localIdentity());
    if (ends) await ended(runtime, run.id);
  }
  const ended = (runtime, run) =>
    vi.waitFor(
      async () => expect((await (await runtime.durable.load()).states.get(run)).status).not.toBe('running'),
      20_000,
    );
  const shownCall = async (chat, { conversation }) =>
    (await chat.conversations.get(conversation, 'local')).turns[0].rounds[0].calls[0];

  test.each([
    ['a new message', ({ conversation }) => ({ conversation, message: 'Well?' })],
    ['resume', ({ conversation }) => ({ conversation, resume: true })],
    ['a late yes', (asked) => yes(asked)],
    ['a late no', ({ conversation, pending }) => ({ conversation, deny: [pending[0].id] })],
  ])('is shown as it ended, and the model is told after %s', async (_next, request) => {
    const { send, chat, runtime, model, orders } = await openDesk('close');
    const asked = await send('Close');
    await answerInInbox(runtime, 'accept');
    const real = { status: 'ok', text: 'ordered', settledElsewhere: true, question: undefined };
    expect(await shownCall(chat, asked)).toMatchObject(real);
    await send(request(asked));
    expect(model.requests[1].messages.find(({ role }) => role === 'tool').text).toMatch(/outside the chat.*ordered/s);
    expect(await shownCall(chat, asked)).toMatchObject({ status: 'ok', text: 'ordered' });
    expect(orders).toEqual(['close']);
  });

  test('a no, an expiry and a run that may no longer go on are each shown as what they were', async () => {
    const denied = await openDesk('close');
    const first = await denied.send('Close');
    await answerInInbox(denied.runtime, 'decline');
    expect(await shownCall(denied.chat, first)).toMatchObject({
      status: 'error',
      text: expect.stringContaining('was no'),
    });

    const { runtime, send, chat, orders } = denied;
    const key = await runtime.access.keys.create('ann');
    const identity = await runtime.access.authenticate(`Bearer ${key}`);
    const { conversation, calls } = await send('Close', { identity });
    await runtime.access.keys.revoke('ann');
    expect(await runtime.durable.listApprovals()).toEqual([]);
    await ended(runtime, calls[0].run);
    const [{ rounds }] = (await chat.conversations.get(conversation, identity.caller.id)).turns;
    expect(rounds[0].calls).toMatchObject([{ status: 'error', text: expect.stringContaining('did not go on') }]);
    expect(orders).toEqual([]);

    const late = await openDesk('hurry');
    const second = await late.send('Hurry');
    await ended(late.runtime, second.calls[0].run);
    const call = await shownCall(late.chat, second);
    expect([call.question, call.text]).toEqual([undefined, expect.stringContaining('No answer came')]);
  });

  test("the run's next question comes to the chat, and a late yes does not answer it", async () => {
    const { send, runtime } = await openDesk('twice');
    const first = await send('Ask');
    await answerInInbox(runtime, 'accept', { ends: false });
    const second = await send(yes(first));
    expect(second.pending).toMatchObject([{ question: { message: 'Second?' } }]);
    expect((await send(yes(second))).text).toBe('Both');
  });

  test('a run that goes on is not cancelled by a new message, and its end is learnt later', async () => {
    const { send, chat, runtime, model } = await openShop(
      [{ calls: [['desk__twice']] }, { text: 'Hm' }, { text: 'Ah' }],
      {
        'servers/desk.yaml': DESK,
      },
    );
    const asked = await send('Ask');
    const { conversation } = asked;
    await answerInInbox(runtime, 'accept', { ends: false });
    await send({ conversation, message: 'Well?' });
    await vi.waitFor(() => answerInInbox(runtime, 'accept'), 20_000);
    await send({ conversation, message: 'And now?' });
    const told = model.requests.slice(1).map(({ messages }) => messages.find(({ role }) => role === 'tool').text);
    expect(told).toEqual([expect.stringContaining('has not ended'), expect.stringContaining('Both')]);
    expect((await shownCall(chat, asked)).status).toBe('ok');
  });

  test('its outcome is read from the record once the run itself is no longer kept', async () => {
    const { send, runtime } = await openDesk('close');
    const { conversation } = await send('Close');
    await answerInInbox(runtime, 'accept');
    await withDurableRuns(runtime.store.db).deleteFrom('durable_runs').execute();
    expect((await send({ conversation, resume: true })).text).toContain('ordered');
    expect((await send({ conversation, resume: true })).status).toBe('done');
  });
});

test('an approved run that another process finishes is shown with its real result', async () => {
  const desk = await openDesk('linger');
  const asked = await desk.send('Go');
  const onEvent = (event) => event.type === 'progress' && desk.runtime.durable.handOver();
  await expect(desk.send(yes(asked), { onEvent })).rejects.toThrow('Patchbay stopped');
  await desk.runtime.close();
  const { chat, runtime } = await openChat(desk);
  await runtime.durable.work(asked.calls[0].run);
  const [{ rounds }] = (await chat.conversations.get(asked.conversation, 'local')).turns;
  expect(rounds[0].calls).toMatchObject([{ status: 'ok', text: 'Finished' }]);
});

test.each(['close', 'refund', 'survey'])('deleting the conversation ends the waiting run of %s', async (tool) => {
  const desk = await openDesk(tool);
  const { conversation, calls } = await desk.send('Go');
  await desk.runtime.close();
  const { chat, runtime } = await openChat(desk);
  await applyRetention(runtime.store.backend, { ageMs: -1, bytes: 1e12 }, () => false);
  await chat.remove(conversation, localIdentity());
  expect((await runtime.store.runs.get(calls[0].run)).status).toBe('cancelled');
  expect(await runtime.durable.listApprovals()).toEqual([]);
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
