import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ElicitRequestSchema,
  LoggingMessageNotificationSchema,
  ResourceUpdatedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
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
  WRITE_ASK_WRITE,
  write,
  yes,
} from './harness.ts';

const TOOLS = `${WRITE_ASK_WRITE}
job: { task: true, steps: [{ progress: Begun }, { ${write('begun')} }, { ${read('slow')} }], result: Done. }
plain: { steps: [{ ${read('slow')} }] }
touch: { steps: [{ log: Touched }, { notify: 'shop://stock' }] }`;
const RESOURCES = "resources:\n  stock: { uri: 'shop://stock', result: '3' }\n";

/** What must hold when requests land on different runtimes that share a store. */
export function sharedStoreTests(makeEnv) {
  async function replicas() {
    const upstream = await startHoldingApi();
    const [dir, env] = [makeWorkspace(), await makeEnv()];
    const a = await serveWorkspace(dir, { env });
    await new Publisher(a.runtime).save('shop', serverFile(`access: public\n${upstream.top}${RESOURCES}`, TOOLS), {
      identity: localIdentity(),
    });
    const b = await serveWorkspace(dir, { env });
    const sendTo =
      ({ url }) =>
      (method, params) =>
        modern(`${url}/s/shop/mcp`, method, params, { capabilities: { ...ASKS, ...TASKS } });
    return { ...upstream, a, b, toA: sendTo(a), toB: sendTo(b) };
  }

  /** Its calls go to one replica, and all else to the other. */
  async function splitClient(a, b) {
    const client = new Client({ name: 'test', version: '1' }, { capabilities: ASKS });
    const split = (_url, init) =>
      fetch(`${String(init.body).includes('"tools/call"') ? a.url : b.url}/s/shop/mcp`, init);
    await client.connect(new StreamableHTTPClientTransport(new URL(`${a.url}/s/shop/mcp`), { fetch: split }));
    onTestFinished(() => client.close());
    return client;
  }

  test('a round is answered on another replica, once', async () => {
    const { toA, toB, seen } = await replicas();
    const reply = { name: 'refund', ...answering(await toA('tools/call', { name: 'refund' }), yes()) };
    expect(textOf(await toB('tools/call', reply))).toBe('first and second');
    expect([(await toA('tools/call', reply)).rpcError.code, seen]).toEqual([-32602, ['first', 'second']]);
  });

  test("an old client's answers, log level and subscriptions reach the replica that needs them", async () => {
    const { a, b } = await replicas();
    const client = await splitClient(a, b);
    const heard = new Set();
    client.setRequestHandler(ElicitRequestSchema, () => yes());
    client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => void heard.add(params.data));
    client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => void heard.add(params.uri));
    const results = await Promise.all([client.callTool({ name: 'refund' }), client.callTool({ name: 'refund' })]);
    expect(results.map(textOf)).toEqual(['first and second', 'first and second']);
    await client.callTool({ name: 'touch' });
    expect(heard.size).toBe(0);
    await client.setLoggingLevel('info');
    await client.subscribeResource({ uri: 'shop://stock' });
    await eventually(() => client.callTool({ name: 'touch' }).then(() => [...heard].sort())).toEqual([
      'Touched',
      'shop://stock',
    ]);
  });

  test('a task is polled and cancelled on another replica, as is a plain call', async () => {
    const { a, b, toA, toB, hold } = await replicas();
    const reached = hold('slow');
    const { taskId } = await toA('tools/call', { name: 'job' });
    await reached;
    await eventually(async () => (await toB('tasks/get', { taskId })).statusMessage).toBe('Begun');
    await toB('tasks/cancel', { taskId });
    await eventually(async () => (await toB('tasks/get', { taskId })).status).toBe('cancelled');

    void hold('slow');
    const calling = toA('tools/call', { name: 'plain' });
    await eventually(async () => (await recordsOf(a.runtime))[1]?.status).toBe('running');
    expect(await b.runtime.durable.cancel((await recordsOf(a.runtime))[1].id, localIdentity())).toBe('cancelled');
    expect(textOf(await calling)).toContain('cancelled by local');
  });

  test('a replica that closes leaves its task and its waiting run to the other', async () => {
    const { a, b, toA, toB, hold, seen } = await replicas();
    const reached = hold('slow');
    const { taskId } = await toA('tools/call', { name: 'job' });
    await reached;
    // A queue may have given the task to either.
    const [leaving, toLeaving, toOther] = a.runtime.runner.active.size > 0 ? [a, toA, toB] : [b, toB, toA];
    const round = await toLeaving('tools/call', { name: 'refund' });
    await leaving.runtime.close();
    await eventually(async () => (await toOther('tasks/get', { taskId })).result?.content[0].text).toBe('Done.');
    expect(textOf(await toOther('tools/call', { name: 'refund', ...answering(round, yes()) }))).toBe(
      'first and second',
    );
    expect(seen).toEqual(['begun', 'slow', 'first', 'slow', 'second']);
  });
}
