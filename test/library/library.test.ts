import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import Fastify from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { packageFile } from '../../src/base/paths.ts';
import { content, createPatchbay, defineServer } from '../../src/index.ts';
import { bearer, connect, post, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const maths = defineServer({
  id: 'maths',
  tools: {
    add: {
      input: z.object({ a: z.number(), b: z.number().default(1) }),
      output: z.object({ sum: z.number() }),
      annotations: { readOnlyHint: true },
      handler: ({ a, b }) => ({ sum: a + b }),
    },
    picture: { handler: () => content('A dot', { type: 'image', data: 'AAAA', mimeType: 'image/png' }) },
    broken: {
      handler() {
        throw new Error('Out of chalk.');
      },
    },
    deaf: { handler: () => new Promise(() => {}) },
  },
  resources: { square: { uri: 'maths://square/{n}', handler: ({ n }) => String(Number(n) ** 2) } },
  prompts: {
    teach: {
      arguments: { topic: { required: true } },
      complete: { topic: ['sums', 'sets', 'pi'] },
      handler: ({ topic }) => `Teach ${topic}`,
    },
  },
});

async function open(files = {}) {
  const patchbay = await createPatchbay({ dir: makeWorkspace(files), servers: [maths], log: { level: 'silent' } });
  onTestFinished(() => patchbay.close());
  return patchbay;
}

test('listens by itself, with keys, validation and records', async () => {
  const patchbay = await open();
  const { url } = await patchbay.listen({ port: 0 });
  expect((await post(`${url}/s/maths/mcp`, toolCall('add', { a: 1 }))).status).toBe(401);
  const client = await connect(`${url}/s/maths/mcp`, { key: await patchbay.keys.create('pupil') });

  expect((await client.callTool({ name: 'add', arguments: { a: 2 } })).structuredContent).toEqual({ sum: 3 });
  const refused = await client.callTool({ name: 'add', arguments: { a: 'two' } });
  expect(refused).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('"a"') }] });
  expect((await client.callTool({ name: 'picture' })).content.map((block) => block.type)).toEqual(['text', 'image']);
  expect((await client.readResource({ uri: 'maths://square/7' })).contents[0].text).toBe('49');
  expect((await client.getPrompt({ name: 'teach', arguments: { topic: 'pi' } })).messages[0].content.text).toBe(
    'Teach pi',
  );
  const { completion } = await client.complete({
    ref: { type: 'ref/prompt', name: 'teach' },
    argument: { name: 'topic', value: 's' },
  });
  expect(completion.values).toEqual(['sums', 'sets']);

  const { runs } = await patchbay.runs.list({ tool: 'add' });
  expect(runs.map((run) => [run.status, run.caller.name])).toEqual([
    ['error', 'pupil'],
    ['ok', 'pupil'],
  ]);
});

test('a file can call a handler, and a failure is thrown with its code', async () => {
  const patchbay = await open({
    'servers/quiz.yaml': 'tools:\n  two:\n    steps:\n      - call: { tool: maths/add, args: { a: 1 } }\n',
  });
  expect((await patchbay.call('quiz/two')).data).toEqual({ sum: 2 });
  await expect(patchbay.call('maths/broken')).rejects.toMatchObject({ code: 'failed', message: 'Out of chalk.' });
  await expect(patchbay.call('maths/deaf', {}, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    code: 'cancelled',
  });
});

test('mounts in Fastify under a prefix', async () => {
  const patchbay = await open();
  const app = Fastify().register(patchbay.plugin, { prefix: '/ai' });
  app.post('/own', async (request) => request.body);
  const url = await app.listen({ port: 0, host: '127.0.0.1' });
  onTestFinished(() => app.close());
  const key = await patchbay.keys.create('pupil');
  expect(
    (await post(`${url}/ai/s/maths/mcp`, toolCall('add', { a: 4 }), bearer(key))).body.result.structuredContent,
  ).toEqual({ sum: 5 });
  expect((await post(`${url}/own`, { still: 'parsed' })).body).toEqual({ still: 'parsed' });
});

test('the Express example runs', async () => {
  const child = spawn(process.execPath, [packageFile('examples/express/server.mjs')], {
    cwd: makeWorkspace(),
    env: { PORT: '0' },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const [, address, key] = /(http\S+) with the key (\S+)/.exec(String((await once(child.stdout, 'data'))[0]));
  expect(await (await fetch(new URL('/', address))).text()).toBe('The shop is open.');
  for (const era of ['modern', 'old']) {
    const client = await connect(address, { era, key });
    const { structuredContent } = await client.callTool({ name: 'my_orders', arguments: { atLeast: 10 } });
    expect(structuredContent).toEqual({ orders: [{ id: 1, email: 'ada@example.com', total: 42.5 }] });
  }
});

test("a handler's arguments are typed from its input", async () => {
  const flags = ['--noEmit', '--ignoreConfig', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const tsc = packageFile('node_modules/typescript/bin/tsc');
  const { stdout } = await promisify(execFile)(process.execPath, [
    tsc,
    ...flags,
    packageFile('test/library/typed-handlers.ts'),
  ]).catch((error) => error);
  expect(stdout).toBe('');
});
