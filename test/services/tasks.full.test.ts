import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { bearer, serveWorkspace } from '../support/serve.ts';
import { answering, form } from './answering.ts';
import { eventually, host, node } from './hosting.ts';
import { listenLocally, sendJson } from './remote-servers.ts';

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
