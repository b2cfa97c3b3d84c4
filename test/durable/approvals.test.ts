import { Client, SSEClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bearer, CLI, connect, post, serveWorkspace } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';
import {
  ASKS,
  answering,
  eventually,
  modern,
  no,
  recordsOf,
  serverFile,
  startHoldingApi,
  textOf,
  WRITE_ASK_WRITE,
  write,
  yes,
} from './harness.ts';

const FORM = `form:
  steps:
    - id: details
      ask:
        message: How many?
        schema:
          type: object
          properties:
            count: { type: integer, minimum: 1 }
            note: { type: string, default: none }
          required: [count]
  result: \${{ steps.details.data }}`;

async function shop(tools = WRITE_ASK_WRITE, top = '', files = {}) {
  const upstream = await startHoldingApi();
  const served = await serveWorkspace({ 'servers/shop.yaml': serverFile(upstream.top + top, tools), ...files });
  const address = `${served.url}/s/shop/mcp`;
  const send = (params, options) =>
    modern(address, 'tools/call', { name: 'refund', ...params }, { key: served.key, ...options });
  return { ...served, ...upstream, address, send };
}

async function connectOver(transport, era, { address, key, dir }) {
  const versionNegotiation = era === 'modern' ? { mode: 'auto' } : undefined;
  const client = new Client({ name: 'test', version: '1' }, { capabilities: ASKS, versionNegotiation });
  await client.connect(
    transport === 'sse'
      ? new SSEClientTransport(new URL(address), { requestInit: { headers: bearer(key) } })
      : new StdioClientTransport({ command: process.execPath, args: [CLI, 'stdio', 'shop', '--dir', dir] }),
  );
  onTestFinished(() => client.close());
  return client;
}

async function clientOf(way, served, onQuestion) {
  const [era, transport] = way.split(' over ');
  const client = await (transport
    ? connectOver(transport, era, served)
    : connect(served.address, { era, key: served.key, capabilities: ASKS }));
  client.setRequestHandler(era === 'old' ? ElicitRequestSchema : 'elicitation/create', ({ params }) =>
    onQuestion(params),
  );
  return client;
}

describe.each(['old', 'legacy', 'modern', 'legacy over sse', 'legacy over stdio', 'modern over stdio'])('%s', (way) => {
  test('each write happens once after a yes, and only the first after a no', async () => {
    const served = await shop();
    const answers = [yes(), no, { action: 'cancel' }];
    const asked = [];
    const client = await clientOf(way, served, async ({ message }) => {
      const waiting = (await recordsOf(served.runtime)).at(-1);
      asked.push([message, waiting.status, waiting.steps.at(-1).status]);
      return answers.shift();
    });
    expect(textOf(await client.callTool({ name: 'refund', arguments: { order: 7 } }))).toBe('first and second');
    expect(served.seen).toEqual(['first', 'second']);
    expect(asked).toEqual([['Refund order 7?', 'waiting', 'waiting']]);
    for (const wording of ['The answer was no', 'dismissed']) {
      const refused = await client.callTool({ name: 'refund' });
      expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining(wording)]);
    }
    expect(served.seen).toEqual(['first', 'second', 'first', 'first']);
    const records = await recordsOf(served.runtime);
    expect(records.map(({ status, error }) => error?.code ?? status)).toEqual(['ok', 'declined', 'declined']);
    expect(records[0].steps.map(({ id, status }) => `${id} ${status}`)).toEqual([
      'first ok',
      'approval ok',
      'second ok',
    ]);
  });
});

test.each(['old', 'modern'])('an answer that breaks its schema is asked for again: %s', async (way) => {
  const answers = [yes({ count: 0 }), yes({ count: 2, unasked: 'x' })];
  const messages = [];
  const client = await clientOf(way, await shop(FORM), ({ message }) => messages.push(message) && answers.shift());
  expect((await client.callTool({ name: 'form' })).structuredContent).toEqual({ count: 2, note: 'none' });
  expect(messages).toEqual(['How many?', expect.stringMatching(/How many\?\s+.*"count" must be >= 1/)]);
});

test("a forged, replayed or other caller's state is refused, as is one for other arguments", async () => {
  const { send, seen, runtime } = await shop();
  const round = await send({ arguments: { order: 1 } });
  const reply = { arguments: { order: 1 }, ...answering(round, yes()) };
  const [body, signature] = round.requestState.split('.');
  const forged = Buffer.from(Buffer.from(body, 'base64url').toString().replace('"round":0', '"round":1'));
  const refusals = [
    await send({ ...reply, requestState: `${forged.toString('base64url')}.${signature}` }),
    await send(reply, { key: await runtime.access.keys.create('other', {}) }),
    await send({ ...reply, arguments: { order: 2 } }),
  ];
  expect(refusals.map(({ rpcError }) => rpcError.code)).toEqual([-32602, -32602, -32602]);
  expect(seen).toEqual(['first']);
  const together = await Promise.all([send(reply), send(reply), send(reply)]);
  expect(together.filter(({ content }) => content)).toHaveLength(1);
  expect((await send(reply)).rpcError.message).toContain('used already');
  expect(seen).toEqual(['first', 'second']);
});

test('a yes that comes before its question, or a round without an answer, approves nothing', async () => {
  const { send, seen } = await shop();
  const round = await send({ inputResponses: { approval: yes() } });
  const again = await send({ requestState: round.requestState, inputResponses: { other: yes() } });
  expect([again.resultType, Object.keys(again.inputRequests), seen]).toEqual([
    'input_required',
    ['approval'],
    ['first'],
  ]);
});

test('a question expires as a no, and its state with it', async () => {
  const { send, seen, runtime } = await shop(WRITE_ASK_WRITE, '', { 'patchbay.yaml': 'limits: { answer: 500ms }' });
  const round = await send({});
  await eventually(async () => (await recordsOf(runtime))[0].error?.code).toBe('expired');
  expect((await send(answering(round, yes()))).rpcError.message).toContain('expired');
  expect(seen).toEqual(['first']);
});

test('time spent waiting does not count against the limit of a call', async () => {
  const { send, runtime } = await shop(WRITE_ASK_WRITE);
  const round = await send({});
  const [run] = runtime.runner.active.values();
  runtime.limits.call = Math.ceil(run.busyMs(performance.now())) + 1000;
  await eventually(() => performance.now() - run.began).toBeGreaterThan(runtime.limits.call + 200);
  expect(textOf(await send(answering(round, yes())))).toBe('first and second');
});

test('confirm shows the arguments, and nothing runs before the yes', async () => {
  const { send, seen } = await shop(`refund:\n  confirm: true\n  steps:\n    - ${write('only')}`);
  const round = await send({ arguments: { order: 3 } });
  expect([round.inputRequests.confirm.params.message, seen]).toEqual(['Run "refund" with {"order":3}?', []]);
  await send({ arguments: { order: 3 }, ...answering(round, yes()) });
  expect(seen).toEqual(['only']);
});

test('rights are asked again before a run goes on', async () => {
  const { send, seen, runtime, url, key } = await shop();
  await send({}, { key: await runtime.access.keys.create('leaver', {}) });
  await runtime.access.keys.revoke('leaver');
  const [{ id }] = await recordsOf(runtime);
  await post(`${url}/api/approvals/${id}`, { key: 'approval', action: 'accept' }, bearer(key));
  await eventually(async () => (await recordsOf(runtime))[0].error?.code).toBe('forbidden');
  expect(seen).toEqual(['first']);
});

describe('a client that cannot be asked', () => {
  const inbox = async ({ url, key }) => (await fetch(`${url}/api/approvals`, { headers: bearer(key) })).json();

  test.each(['old', 'modern'])('%s: is told how to get the result, while the run waits in the inbox', async (era) => {
    const served = await shop();
    const { address, url, key, runtime, seen } = served;
    const [own, other] = [
      await runtime.access.keys.create('own', { allow: ['shop/refund'] }),
      await runtime.access.keys.create('other', {}),
    ];
    const client = await connect(address, { era, key: own });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['refund', 'get_run_result']);
    const told = textOf(await client.callTool({ name: 'refund' }));
    const fetching = { name: 'get_run_result', arguments: JSON.parse(/get_run_result with (\{.*?\})/.exec(told)[1]) };
    expect(textOf(await client.callTool(fetching))).toContain('waiting for an answer to: Refund order 1?');

    const [{ run, questions }] = await inbox(served);
    expect([run.status, questions]).toMatchObject(['waiting', [{ key: 'approval', message: 'Refund order 1?' }]]);
    const approve = async (as) =>
      (await post(`${url}/api/approvals/${run.id}`, { key: 'approval', action: 'accept' }, bearer(as))).status;
    expect([await approve(undefined), await approve(other), await approve(key), await approve(key)]).toEqual([
      401, 403, 204, 409,
    ]);
    expect(textOf(await client.callTool(fetching))).toBe('first and second');
    expect((await (await connect(address, { era, key: other })).callTool(fetching)).isError).toBe(true);
    expect([seen, await inbox(served)]).toEqual([['first', 'second'], []]);
    expect((await runtime.store.runs.get(run.id)).steps[1].answeredBy).toMatch(/^admin-/);
  });

  test("on a public server, a run's id alone gives nothing", async () => {
    const { send, url } = await shop(WRITE_ASK_WRITE, 'access: public\n');
    const anonymous = { key: undefined, capabilities: {} };
    const { run, handle } = (await send({}, anonymous))._meta['patchbay/pending'];
    const fetchWith = (value) => send({ name: 'get_run_result', arguments: { run: value } }, anonymous);
    expect([(await fetchWith(run)).isError, (await fetchWith(handle)).isError]).toEqual([true, undefined]);
    expect((await post(`${url}/api/runs/${run}/cancel`, {})).status).toBe(401);
  });

  test('a tool with an output schema still gives a reply that the client accepts', async () => {
    const { address, key } = await shop(`${FORM}\n  output: { type: object, required: [count] }`);
    const client = await connect(address, { era: 'old', key });
    await client.listTools();
    expect(textOf(await client.callTool({ name: 'form' }))).toContain('Not finished');
  });
});

test("an admin's answer withdraws the prompt that a client is showing", async () => {
  const served = await shop();
  const client = await clientOf('old', served, async () => {
    const [{ id }] = await recordsOf(served.runtime);
    await post(`${served.url}/api/approvals/${id}`, { key: 'approval', action: 'accept' }, bearer(served.key));
    return new Promise(() => {});
  });
  expect(textOf(await client.callTool({ name: 'refund' }))).toBe('first and second');
});

test('a run that waits is cancelled from the console, and its state then gives that ending', async () => {
  const { send, seen, runtime, url, key, dir, top } = await shop();
  const round = await send({});
  writeFiles(dir, { 'servers/shop.yaml': serverFile(top, WRITE_ASK_WRITE.replace('Refund', 'Repay')) });
  const [{ id }] = await recordsOf(runtime);
  const cancel = () => post(`${url}/api/runs/${id}/cancel`, {}, bearer(key));
  expect([(await cancel()).body, (await cancel()).status]).toEqual([{ status: 'cancelled' }, 409]);
  expect([textOf(await send(answering(round, yes()))), seen]).toEqual([
    expect.stringContaining('cancelled by'),
    ['first'],
  ]);
});
