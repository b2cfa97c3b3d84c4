import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { signedIn } from '../access/visitor.ts';
import { callsThenEchoes, openChat, prepareShop } from '../chat/shop.ts';
import { fixture, node, serviceFile } from '../services/hosting.ts';
import { bearer, connect, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { answer, approverTests, inbox, makePeople, REFUNDS } from './every-approver.ts';
import {
  ASKS,
  answering,
  eventually,
  modern,
  serverFile,
  startHoldingApi,
  TASKS,
  textOf,
  write,
  yes,
} from './harness.ts';

async function shop(tools = REFUNDS, top = '', files = {}) {
  const upstream = await startHoldingApi();
  const source = serverFile(upstream.top + top, tools);
  const served = await serveWorkspace({ 'servers/shop.yaml': source, ...files });
  const people = await makePeople(served);
  const address = `${served.url}/s/shop/mcp`;
  const send = (params, options) => modern(address, 'tools/call', params, { key: people.ann, ...options });
  const begin = async (name = 'refund', args = { order: 7 }) =>
    (await send({ name, arguments: args }))._meta['patchbay/pending'];
  const resultOf = async ({ handle }) => textOf(await send({ name: 'get_run_result', arguments: { run: handle } }));
  return { ...served, ...upstream, ...people, source, address, send, begin, resultOf };
}

approverTests(() => ({}));

test('a refund waits for a manager across a kill, on old and new clients', async () => {
  const upstream = await startHoldingApi();
  const dir = makeWorkspace({ 'servers/shop.yaml': serverFile(upstream.top, REFUNDS) });
  const { ann, max } = await makePeople(await openWorkspace(dir));
  const first = await startServe(dir);
  const [asked, waiting] = [[], []];
  const clientOf = async ({ url }, era) => {
    const client = await connect(`${url}/s/shop/mcp`, { era, key: ann, capabilities: ASKS });
    client.setRequestHandler(
      era === 'old' ? ElicitRequestSchema : 'elicitation/create',
      () => asked.push(era) && yes(),
    );
    return client;
  };
  for (const era of ['old', 'legacy', 'modern']) {
    const result = await (await clientOf(first, era)).callTool({ name: 'refund', arguments: { order: 7 } });
    expect(textOf(result)).toMatch(/^Not finished. It needs the approval of someone in the group "managers"/);
    expect(textOf(result)).not.toContain('Refund order');
    waiting.push({ era, ...result._meta['patchbay/pending'] });
  }
  await first.stop('SIGKILL');
  const second = await startServe(dir);
  for (const [index, { era, run, handle }] of waiting.entries()) {
    const client = await clientOf(second, era);
    const fetchResult = async () =>
      textOf(await client.callTool({ name: 'get_run_result', arguments: { run: handle } }));
    expect(await fetchResult()).toMatch(/^Not finished/);
    expect(upstream.seen).toHaveLength(index);
    expect((await answer(second, max, run)).status).toBe(204);
    expect(await fetchResult()).toBe('Refunded, said max@example.com.');
  }
  expect([asked, upstream.seen]).toEqual([[], ['refund', 'refund', 'refund']]);
}, 60_000);

describe('the caller cannot answer', () => {
  test('with another key, an account, an admin role or the command line', async () => {
    const served = await shop();
    const { run } = await served.begin();
    const { keys } = served.runtime.access;
    const twin = await keys.create('twin', { email: 'ANN@example.com', groups: ['managers'] });
    const clerk = await keys.create('clerk', { email: 'clerk@example.com' });
    for (const key of [served.ann, twin, served.key, clerk]) {
      expect((await answer(served, key, run)).status).toBe(403);
      expect((await answer(served, key, run, { action: 'decline' })).status).toBe(403);
      expect(await inbox(served, key)).toEqual([]);
    }
    const account = await signedIn(served, 'ann@example.com', { role: 'admin', groups: ['managers'] });
    const refused = await account.send('POST', `/api/approvals/${run}`, { key: 'approval', action: 'accept' });
    expect(refused.body.error.message).toContain('You cannot answer for your own call');

    const command = (env) => runCli(['runs', 'answer', run, 'yes', '--reason', 'Fine', '--dir', served.dir], { env });
    expect((await command()).stderr).toContain('Only someone in the group "managers" can answer');
    expect((await command({ PATCHBAY_KEY: twin })).stderr).toContain('your own call');
    expect(served.seen).toEqual([]);
    expect((await command({ PATCHBAY_KEY: served.max })).stdout).toBe('Refunded, said max@example.com.\n');
  }, 60_000);

  test('in an input round, ahead of the question, or through its task', async () => {
    const ask = 'ask: { message: Sure?, approvers: { groups: [managers] } }';
    const served = await shop(`both:
  steps:
    - parallel: { one: [{ id: own, ask: Mine? }], two: [{ id: approval, ${ask} }] }
    - ${write('both')}
job: { task: true, steps: [{ id: approval, ${ask} }, { ${write('job')} }] }`);
    const round = await served.send({ name: 'both', inputResponses: { approval: yes() } });
    expect(Object.keys(round.inputRequests)).toEqual(['own']);
    const { requestState, inputResponses } = answering(round, yes());
    const after = await served.send({
      name: 'both',
      requestState,
      inputResponses: { ...inputResponses, approval: yes() },
    });
    expect(textOf(after)).toContain('It needs the approval');

    const options = { key: served.ann, capabilities: { ...ASKS, ...TASKS } };
    const { taskId } = await served.send({ name: 'job' }, options);
    const task = () => modern(served.address, 'tasks/get', { taskId }, options);
    await eventually(task).toMatchObject({ status: 'working', statusMessage: expect.stringContaining('"managers"') });
    await modern(served.address, 'tasks/update', { taskId, inputResponses: { approval: yes() } }, options);
    expect(await inbox(served, served.max)).toHaveLength(2);
    expect(served.seen).toEqual([]);
  });

  test('by debugging as someone else', async () => {
    const served = await shop();
    const mia = (await served.runtime.access.keys.verify(served.mia)).caller.id;
    const body = { source: served.source, request: JSON.stringify(toolCall('refund', { order: 7 })), caller: mia };
    await post(`${served.url}/api/editor/files/shop/debug`, body, bearer(served.ann));
    const [{ run }] = await inbox(served, served.max);
    expect(run.caller.id).toBe(mia);
    expect((await answer(served, served.ann, run.id)).status).toBe(403);
  });

  test('in the chat, whose turn waits through a restart and goes on with the outcome', async () => {
    const desk = 'tools:\n  close:\n    confirm: { approvers: { groups: [managers] } }\n    result: Closed.';
    const prepared = await prepareShop(callsThenEchoes(['desk__close']), { 'servers/desk.yaml': desk });
    const first = await openChat(prepared);
    const { ann, max } = await makePeople(first);
    const identity = await first.runtime.access.keys.verify(ann);
    const reply = await first.send('Close the books', { identity });
    expect(reply.pending ?? []).toEqual([]);
    expect(reply).toMatchObject({ status: 'waiting', calls: [{ awaited: { approvers: { groups: ['managers'] } } }] });
    const resume = { conversation: reply.conversation, resume: true };
    expect((await first.send(resume, { identity })).status).toBe('waiting');
    expect(prepared.model.requests).toHaveLength(1);
    await first.runtime.close();

    const { runtime, send } = await openChat(prepared);
    const manager = await runtime.access.keys.verify(max);
    const [{ run }] = await runtime.durable.listApprovals(undefined, manager);
    await runtime.durable.answerQuestion(run.id, 'confirm', yes(), manager);
    expect(await send(resume, { identity })).toMatchObject({ status: 'done', text: expect.stringMatching(/Closed.$/) });
  });

  test('in the chat, where a new message leaves the question open, and a later one brings the refusal', async () => {
    const desk = 'tools:\n  close:\n    confirm: { approvers: { groups: [managers] } }\n    result: Closed.';
    const script = [{ calls: [['desk__close']] }, { text: 'Not yet.' }, { text: 'Refused.' }];
    const prepared = await prepareShop(script, { 'servers/desk.yaml': desk });
    const { runtime, chat, send } = await openChat(prepared);
    const { ann, max } = await makePeople({ runtime });
    const [identity, manager] = await Promise.all([ann, max].map((key) => runtime.access.keys.verify(key)));
    const { conversation, calls } = await send('Close the books', { identity });
    async function told() {
      await send({ conversation, message: 'And now?' }, { identity });
      return prepared.model.requests.at(-1).messages.find(({ role }) => role === 'tool').text;
    }
    expect(await told()).toMatch(/has not ended.*approval of someone in the group "managers"/s);
    await runtime.durable.answerQuestion(calls[0].run, 'confirm', { action: 'decline' }, manager);
    const shown = async () =>
      (await chat.conversations.get(conversation, identity.caller.id)).turns[0].rounds[0].calls[0];
    await expect.poll(shown, { timeout: 10_000 }).toMatchObject({ status: 'error' });
    expect(await told()).toContain('did not approve this');
  });
});

test('an approver sees the exact call, and the record and the audit log say who answered and why', async () => {
  const served = await shop(REFUNDS, 'sensitive: [iban]\n');
  const args = '{"order":12345678901234567890,"iban":"NO9386011117947"}';
  const text = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"close","arguments":${args}}}`;
  const pending = (await post(served.address, text, bearer(served.ann))).body.result._meta['patchbay/pending'];
  const [{ run, questions }] = await inbox(served, served.max);
  expect(run.caller.email).toBe('ann@example.com');
  expect(questions).toMatchObject([{ call: { server: 'shop', tool: 'close', arguments: args } }]);
  const onItsPage = await inbox(served, served.key, `?run=${run.id}`);
  expect(onItsPage[0].questions[0].approvers).toEqual({ groups: ['managers'] });
  expect(JSON.stringify(onItsPage)).not.toContain('NO93');

  await answer(served, served.max, run.id, { key: 'confirm', action: 'decline', reason: 'Too soon.' });
  expect(await served.resultOf(pending)).toMatch(/max did not approve this.* Their reason: Too soon\./);
  const { steps, error } = await served.runtime.store.runs.get(run.id);
  expect(error.code).toBe('declined');
  expect(steps).toMatchObject([{ answeredBy: 'max', approver: { email: 'max@example.com' }, reason: 'Too soon.' }]);
  expect((await served.runtime.access.audit.list({ topic: 'approval' })).entries).toMatchObject([
    { action: 'approval.denied', actor: 'max@example.com', target: 'shop/close', details: { run: run.id } },
  ]);
  expect(served.seen).toEqual([]);
});

test("rights are today's: the person's groups, and the approvers that the file names", async () => {
  const served = await shop();
  const boss = await signedIn(served, 'boss@example.com', { role: 'caller', groups: ['managers'] });
  const pending = await served.begin();
  expect((await boss.send('GET', '/api/approvals')).body).toHaveLength(1);
  const approve = () => boss.send('POST', `/api/approvals/${pending.run}`, { key: 'approval', action: 'accept' });
  await served.runtime.access.accounts.update(
    'boss@example.com',
    { groups: [] },
    await served.runtime.access.identityOf('local'),
  );
  expect((await approve()).status).toBe(403);
  const source = served.source.replace('groups: [managers]', 'users: [boss@example.com]');
  writeFiles(served.dir, { 'servers/shop.yaml': source });
  await eventually(() => inbox(served, served.max)).toEqual([]);
  expect((await answer(served, served.max, pending.run)).status).toBe(403);
  expect((await approve()).status).toBe(204);
  expect(await served.resultOf(pending)).toBe('Refunded, said boss@example.com.');
});

test("each rule's approvers are asked, also through an include and a call", async () => {
  const front = `include: [shop/close]
toolRules:
  close: { confirm: { approvers: { keys: [mia] } } }
tools:
  year_end: { steps: [call: { tool: front/close, args: { year: 2026 } }], result: Done. }`;
  const served = await shop(REFUNDS, '', { 'servers/front.yaml': front });
  await post(`${served.url}/s/front/mcp`, toolCall('year_end'), bearer(served.ann));
  expect(await inbox(served, served.max)).toEqual([]);
  for (const key of [served.mia, served.max]) {
    await eventually(() => inbox(served, key)).toHaveLength(1);
    const [{ run, questions }] = await inbox(served, key);
    expect([questions[0].call.arguments, served.seen]).toEqual(['{"year":2026}', []]);
    await answer(served, key, run.id, { key: questions[0].key });
  }
  await eventually(() => served.seen).toEqual(['close']);
});

test('a script waits for the approvers of a tool that it calls, who see the defaults too', async () => {
  const input = '\n  input: { type: object, properties: { year: { type: integer, default: 2026 } } }';
  const served = await shop(REFUNDS + input, 'discovery: code\n');
  const pending = await served.begin('run_script', { code: 'await tools.close({}); return "Closed."' });
  const [{ questions }] = await inbox(served, served.max);
  expect([questions[0].call, served.seen]).toEqual([{ server: 'shop', tool: 'close', arguments: '{"year":2026}' }, []]);
  expect((await answer(served, served.ann, pending.run, { key: 'confirm' })).status).toBe(403);
  await answer(served, served.max, pending.run, { key: 'confirm' });
  expect(await served.resultOf(pending)).toBe('Closed.');
});

test("a hosted service's tool waits for approvers across a restart", async () => {
  const rules = 'toolRules:\n  "*": { confirm: { approvers: { groups: [managers] } } }\n';
  const dir = makeWorkspace({ 'servers/hosted.yaml': `${serviceFile(node(fixture('plain-server')))}\n${rules}` });
  const first = await openWorkspace(dir);
  const { ann, max } = await makePeople(first);
  const identity = await first.runtime.access.keys.verify(ann);
  const call = { args: { text: 'hello' }, identity, client: { via: 'library' } };
  const { runId, status } = await first.runtime.tools.call('hosted', 'echo', call);
  expect(status).toBe('waiting');
  await first.runtime.close();
  const second = await serveWorkspace(dir);
  expect((await answer(second, max, runId, { key: 'confirm' })).status).toBe(204);
  await eventually(async () => (await second.runtime.store.runs.get(runId)).status).toBe('ok');
});

test.each([
  ['{}', 'Nobody could answer'],
  ['{ users: ["${{ args.boss }}"] }', 'cannot be an expression'],
  ['{ group: [managers] }', 'groups'],
])('approvers of %s are a load error', async (rule, message) => {
  const tools = `tools:\n  a:\n    confirm:\n      approvers: ${rule}\n    result: 1`;
  const { code, stderr } = await runCli(['check', '--dir', makeWorkspace({ 'servers/shop.yaml': tools })]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`shop.yaml:4:.*${message}`))]);
});
