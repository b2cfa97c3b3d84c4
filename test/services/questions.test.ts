import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { bearer, connect, serveWorkspace } from '../support/serve.ts';
import { eventually, host, node, plain } from './hosting.ts';
import { listenLocally, sendJson, startRemote } from './remote-servers.ts';
import { UPSTREAMS } from './upstreams.ts';

const form = (message) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } },
});
const SAMPLING = {
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }], maxTokens: 5 },
};
const SAMPLED = { role: 'assistant', model: 'mock', content: { type: 'text', text: 'Hello' } };
const ROOTS = { roots: [{ uri: 'file:///project' }] };
const capabilities = { elicitation: { form: {} }, sampling: {}, roots: {} };

/** A client that answers a form with its own name and the question. */
async function answering({ url, key }, era, name = era) {
  const client = await connect(`${url}/s/up/mcp`, { era, key, capabilities });
  client.setRequestHandler('elicitation/create', ({ params }) => ({
    action: 'accept',
    content: { name: `${name}: ${params.message}` },
  }));
  client.setRequestHandler('sampling/createMessage', () => SAMPLED);
  client.setRequestHandler('roots/list', () => ROOTS);
  const ask = async (question) =>
    JSON.parse((await client.callTool({ name: 'ask', arguments: question })).content[0].text);
  return { client, ask };
}

test.each(UPSTREAMS)("a %s service's questions and logs reach callers of either era", async (_name, start) => {
  const hosted = await host(await start(), { open: serveWorkspace });
  for (const era of ['modern', 'legacy']) {
    const { client, ask } = await answering(hosted, era);
    expect(await ask(form('Who?'))).toEqual({
      answer: { action: 'accept', content: { name: `${era}: Who?` } },
      state: 'kept',
    });
    expect((await ask(SAMPLING)).answer).toEqual(SAMPLED);
    expect((await ask({ method: 'roots/list' })).answer).toEqual(ROOTS);

    const logs = [];
    client.setNotificationHandler('notifications/message', ({ params }) => logs.push(params));
    if (era === 'legacy') await client.setLoggingLevel('info');
    const _meta = era === 'modern' ? { 'io.modelcontextprotocol/logLevel': 'info' } : undefined;
    await client.callTool({ name: 'say', arguments: { line: 'Careful.' }, _meta });
    await eventually(() => logs).toMatchObject([{ level: 'warning', data: 'Careful.' }]);
  }
  expect(hosted.health().log).toContain('warning: Careful.');
});

describe('with two callers at once', () => {
  const askBoth = async (hosted) => {
    const callers = await Promise.all(['Ann', 'Bo'].map((name) => answering(hosted, 'legacy', name)));
    return Promise.all(callers.map(({ ask }, index) => ask(form(`Number ${index}?`))));
  };
  const OWN_ANSWERS = ['Ann: Number 0?', 'Bo: Number 1?'];

  test('a question on a legacy HTTP reply goes to the caller whose reply it is', async () => {
    const hosted = await host({ url: (await startRemote('legacy')).url }, { open: serveWorkspace });
    void hosted.use('hang', {}, { peer: { progress() {} } });
    expect((await askBoth(hosted)).map(({ answer }) => answer.content.name)).toEqual(OWN_ANSWERS);
    await hosted.runtime.close();
  });

  test('one on legacy stdio goes to nobody, and the service is told why', async () => {
    const hosted = await host(plain(), { open: serveWorkspace });
    void hosted.use('hang');
    for (const { error } of await askBoth(hosted)) expect(error.message).toContain('Set "concurrency: 1"');
    await hosted.runtime.close();
  });

  test('unless `concurrency` is 1', async () => {
    const hosted = await host(plain({}, { concurrency: 1 }), { open: serveWorkspace });
    expect((await askBoth(hosted)).map(({ content }) => content.name)).toEqual(OWN_ANSWERS);
  });
});

describe('a task', () => {
  /** A modern service whose one tool is a task that asks a question, or that never ends. */
  async function startTaskService() {
    const seen = [];
    const at = new Date().toISOString();
    const task = {
      taskId: 'one',
      status: 'working',
      createdAt: at,
      lastUpdatedAt: at,
      ttlMs: 60_000,
      pollIntervalMs: 50,
    };
    const { origin } = await listenLocally((_request, response, { id, method, params }) => {
      seen.push(method);
      if (method === 'tools/call' && !params.arguments.endless)
        Object.assign(task, {
          status: 'input_required',
          statusMessage: 'Asking.',
          inputRequests: { who: form('Who?') },
        });
      if (method === 'tasks/update') {
        const result = { content: [{ type: 'text', text: params.inputResponses.who.content.name }] };
        Object.assign(task, { status: 'completed', result, inputRequests: undefined });
      }
      const results = {
        'server/discover': {
          supportedVersions: ['2026-07-28'],
          capabilities: { tools: {} },
          ttlMs: 0,
          cacheScope: 'private',
        },
        'tools/list': { tools: [{ name: 'job', inputSchema: { type: 'object' } }] },
        'tools/call': { ...task, resultType: 'task', status: 'working', inputRequests: undefined },
        'tasks/get': task,
      };
      sendJson(response, 200, { jsonrpc: '2.0', id, result: { resultType: 'complete', ...results[method] } });
    });
    return { seen, ...(await host({ url: origin }, { open: serveWorkspace })) };
  }

  async function withTasks({ url, key }) {
    const tasks = new TasksClientExtension();
    const client = new Client(
      { name: 'tasks', version: '1' },
      { versionNegotiation: { mode: 'auto' }, extensions: [tasks] },
    );
    await client.connect(
      new StreamableHTTPClientTransport(new URL(`${url}/s/up/mcp`), { requestInit: { headers: bearer(key) } }),
    );
    onTestFinished(() => client.close());
    return tasks;
  }

  test('of a modern service is an ordinary call, with progress and its question, to a legacy caller', async () => {
    const hosted = await startTaskService();
    const { client } = await answering(hosted, 'legacy');
    const progress = [];
    const result = await client.callTool(
      { name: 'job', arguments: {} },
      { onprogress: ({ message }) => progress.push(message) },
    );
    expect(result).toEqual({ content: [{ type: 'text', text: 'legacy: Who?' }] });
    expect(progress).toContain('Asking.');
    expect(hosted.seen.filter((method) => /call|update/.test(method))).toEqual(['tools/call', 'tasks/update']);
  });

  test("is cancelled when the caller cancels Patchbay's", async () => {
    const hosted = await startTaskService();
    const tasks = await withTasks(hosted);
    const { task } = await tasks.callTool({ name: 'job', arguments: { endless: true } });
    await tasks.cancel(task.taskId);
    await eventually(() => hosted.seen).toContain('tasks/cancel');
  });

  test('of a legacy service is a task to a modern caller', async () => {
    const everything = node(packageFile('node_modules/@modelcontextprotocol/server-everything/dist/index.js'));
    const hosted = await host(everything, { open: serveWorkspace });
    await eventually(hosted.names).toContain('simulate-research-query');
    const tasks = await withTasks(hosted);
    const { task } = await tasks.callTool({ name: 'simulate-research-query', arguments: { topic: 'bees' } });
    const { status, result } = await tasks.waitFor(task.taskId);
    expect({ status, text: result.content[0].text }).toEqual({
      status: 'completed',
      text: expect.stringContaining('bees'),
    });
  });
});
