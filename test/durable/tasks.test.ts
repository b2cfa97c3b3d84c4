import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bearer, connect, serveWorkspace } from '../support/serve.ts';
import { openWorkspace } from '../support/workspace.ts';
import {
  ASKS,
  answering,
  eventually,
  modern,
  read,
  recordsOf,
  serverFile,
  startHoldingApi,
  TASKS,
  textOf,
  write,
  yes,
} from './harness.ts';

const TOOLS = `export:
  task: true
  input: { type: object, properties: { year: { type: integer } } }
  steps:
    - progress: Reading
    - ${read('rows')}
    - ${write('saved')}
  result: Exported.
purge:
  task: true
  confirm: true
  steps:
    - ask: Really?
    - ${write('purged')}
  result: Purged.
strict: { task: required, result: Done. }`;

async function shop() {
  const upstream = await startHoldingApi();
  const served = await serveWorkspace({ 'servers/shop.yaml': serverFile(upstream.top, TOOLS) });
  const address = `${served.url}/s/shop/mcp`;
  const send = (method, params, options) =>
    modern(address, method, params, { key: served.key, capabilities: { ...ASKS, ...TASKS }, ...options });
  return { ...served, ...upstream, address, send };
}

test('the official client follows a task, through its questions, to its result', async () => {
  const { address, key, seen, runtime } = await shop();
  const tasks = new TasksClientExtension();
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: ASKS, versionNegotiation: { mode: 'auto' }, extensions: [tasks] },
  );
  client.setRequestHandler('elicitation/create', () => yes());
  await client.connect(new StreamableHTTPClientTransport(new URL(address), { requestInit: { headers: bearer(key) } }));
  onTestFinished(() => client.close());
  const { task } = await tasks.callTool({ name: 'purge' });
  await eventually(async () => (await tasks.get(task.taskId)).status).toBe('input_required');
  await tasks.update(task.taskId, { ask: yes() });
  expect([textOf((await tasks.waitFor(task.taskId)).result), seen]).toEqual(['Purged.', ['purged']]);
  expect(await recordsOf(runtime)).toMatchObject([{ status: 'ok', task: true }]);
});

test('a task shows its progress, and has no time limit', async () => {
  const { send, hold, runtime } = await shop();
  const held = hold('rows');
  const { taskId } = await send('tools/call', { name: 'export' });
  runtime.limits.call = 1;
  await eventually(async () => (await send('tasks/get', { taskId })).statusMessage).toBe('Reading');
  (await held)();
  await eventually(async () => (await send('tasks/get', { taskId })).result?.content[0].text).toBe('Exported.');
});

test('bad arguments and a no start no task', async () => {
  const { send } = await shop();
  const round = await send('tools/call', { name: 'purge' });
  const replies = [
    await send('tools/call', { name: 'export', arguments: { year: 'x' } }),
    await send('tools/call', { name: 'purge', ...answering(round, { action: 'decline' }) }),
  ];
  expect(replies.map(({ resultType, isError }) => [resultType, isError])).toEqual([
    ['complete', true],
    ['complete', true],
  ]);
});

test("a forged, old or other caller's task id is refused", async () => {
  const { send, runtime, hold } = await shop();
  const held = hold('rows');
  const { taskId } = await send('tools/call', { name: 'export' });
  const [{ id }] = await recordsOf(runtime);
  const other = { key: await runtime.access.keys.create('other', { admin: true }) };
  for (const method of ['tasks/get', 'tasks/update', 'tasks/cancel']) {
    const refusals = [
      await send(method, { taskId: id }),
      await send(method, { taskId: `${taskId}x` }),
      await send(method, { taskId }, other),
    ];
    expect(refusals.map(({ rpcError }) => rpcError.code)).toEqual([-32602, -32602, -32602]);
  }
  (await held)();
  await eventually(async () => (await send('tasks/get', { taskId })).status).toBe('completed');
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 25 * 3_600_000);
  onTestFinished(() => clock.mockRestore());
  await eventually(async () => (await send('tasks/get', { taskId })).rpcError?.code).toBe(-32602);
});

test('the client cancels a task, and no later step runs', async () => {
  const { send, hold, seen, runtime } = await shop();
  const held = hold('rows');
  const { taskId } = await send('tools/call', { name: 'export' });
  await held;
  await send('tasks/cancel', { taskId });
  expect([(await send('tasks/get', { taskId })).status, (await recordsOf(runtime))[0].status, seen]).toEqual([
    'cancelled',
    'cancelled',
    ['rows'],
  ]);
});

test.each(['old', 'modern'])(
  '%s, without the extension: is kept alive, told how to fetch, and can cancel',
  async (era) => {
    const { address, key, hold, runtime } = await shop();
    const client = await connect(address, { era, key });
    const call = (options) =>
      era === 'old'
        ? client.callTool({ name: 'export' }, undefined, options)
        : client.callTool({ name: 'export' }, options);
    const heard = [];
    const held = hold('rows');
    const calling = call({ onprogress: (progress) => heard.push(progress) });
    await eventually(() => heard.map(({ message }) => message).join()).toMatch(/^(?=.*Reading).*get_run_result/);
    const handle = JSON.parse(/\{.*?\}/.exec(heard.map(({ message }) => message).join())[0]);
    const fetching = client.callTool({ name: 'get_run_result', arguments: handle });
    (await held)();
    expect([textOf(await calling), textOf(await fetching)]).toEqual(['Exported.', 'Exported.']);
    expect(heard.every(({ progress }, index) => index === 0 || progress > heard[index - 1].progress)).toBe(true);

    const abort = new AbortController();
    void hold('rows').then(() => abort.abort());
    await expect(call({ signal: abort.signal })).rejects.toThrow();
    await eventually(async () => (await recordsOf(runtime)).at(-1).status).toBe('cancelled');
  },
);

/** Resolves as `calling` does, on a clock that is this far ahead. */
function later(milliseconds, calling) {
  const now = Date.now.bind(Date);
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + milliseconds);
  return calling.finally(() => clock.mockRestore());
}

test.each([
  ['modern', undefined],
  ['modern', () => {}],
  ['legacy', () => {}],
])('a %s client gets the way to fetch the result before it gives up, with onprogress %s', async (era, onprogress) => {
  const { address, key, hold } = await shop();
  const client = await connect(address, { era, key });
  const held = hold('rows');
  const calling = client.callTool({ name: 'export' }, { onprogress });
  const release = await held;
  const { handle, status } = (await later(51_000, calling))._meta['patchbay/pending'];
  release();
  const fetched = await client.callTool({ name: 'get_run_result', arguments: { run: handle } });
  expect([status, textOf(fetched)]).toEqual(['running', 'Exported.']);
});

test("a task's open question does not hold back its handle, and is asked again with the result", async () => {
  const tools = 'tidy:\n  task: true\n  steps:\n    - ask: Go on?\n  result: Tidied.';
  const { url, key } = await serveWorkspace({ 'servers/shop.yaml': serverFile('', tools) });
  const client = await connect(`${url}/s/shop/mcp`, { era: 'legacy', key, capabilities: ASKS });
  const asked = new Promise((resolve) => client.setRequestHandler('elicitation/create', () => new Promise(resolve)));
  const calling = client.callTool({ name: 'tidy' }, { onprogress() {} });
  await asked;
  const { handle, status } = (await later(51_000, calling))._meta['patchbay/pending'];
  client.setRequestHandler('elicitation/create', () => yes());
  const fetched = await client.callTool({ name: 'get_run_result', arguments: { run: handle } });
  expect([status, textOf(fetched)]).toEqual(['waiting', 'Tidied.']);
});

test('"task: required" refuses a client without the extension', async () => {
  const { send, address, key } = await shop();
  expect(await send('tools/call', { name: 'strict' }, { capabilities: {} })).toMatchObject({
    http: 400,
    rpcError: { code: -32021, data: { requiredCapabilities: TASKS } },
  });
  expect(textOf(await (await connect(address, { era: 'old', key })).callTool({ name: 'strict' }))).toContain(
    'supports tasks',
  );
});

test('with a queue, a task runs where a worker takes it, and once however often it is queued', async () => {
  const { send, runtime, dir, seen } = await shop();
  const { runtime: worker } = await openWorkspace(dir);
  const queued = new Set();
  runtime.durable.queue = { add: async (id) => void queued.add(id) };
  const { taskId } = await send('tools/call', { name: 'export' });
  await eventually(() => queued.size).toBe(1);
  expect(seen).toEqual([]);
  const [id] = queued;
  await Promise.all([worker.durable.work(id), worker.durable.work(id), runtime.durable.work(id)]);
  expect([textOf((await send('tasks/get', { taskId })).result), seen]).toEqual(['Exported.', ['rows', 'saved']]);
});
