import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { serviceOf } from '../../src/services/hosted-service.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { eventually, isRunning, node, serviceFile } from './hosting.ts';

const ERAS = ['modern', 'legacy', 'old'];
const official = (name, ...args) =>
  node(packageFile(`node_modules/@modelcontextprotocol/${name}/dist/index.js`), ...args);

test('server-everything works from old and new clients', async () => {
  const { url, key, runtime } = await serveWorkspace({
    'servers/all.yaml': serviceFile(official('server-everything')),
  });
  for (const era of ERAS) {
    const client = await connect(`${url}/s/all/mcp`, { era, key });
    const call = (name, args, options) =>
      client.callTool({ name, arguments: args }, ...(era === 'old' ? [undefined] : []), options);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('get-sum');
    expect((await call('echo', { message: era })).content).toEqual([{ type: 'text', text: `Echo: ${era}` }]);
    expect((await call('get-tiny-image', {})).content[1]).toMatchObject({ type: 'image', mimeType: 'image/png' });
    expect((await call('get-structured-content', { location: 'Chicago' })).structuredContent).toHaveProperty(
      'humidity',
    );

    const progress = [];
    await call(
      'trigger-long-running-operation',
      { duration: 0.2, steps: 2 },
      { onprogress: (step) => progress.push(step) },
    );
    expect(progress[0]).toEqual({ progress: 1, total: 2 });

    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    const filled = uriTemplate.replace('{resourceId}', '7');
    expect((await client.readResource({ uri: filled })).contents[0].text).toContain('Resource 7');
    await expect(client.readResource({ uri: 'demo://nothing' })).rejects.toThrow(/not found/);

    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toContain('args-prompt');
    const { messages } = await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Oslo' } });
    expect(messages[0].content.text).toContain('Oslo');
    const { completion } = await client.complete({
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'name', value: 'A' },
      context: { arguments: { department: 'Engineering' } },
    });
    expect(completion.values).toEqual(['Alice']);
  }
  const recorded = await runtime.store.db.selectFrom('runs').select('tool').distinct().execute();
  expect(recorded.map(({ tool }) => tool)).toEqual(
    expect.arrayContaining(['echo', 'resources/read', 'prompts/args-prompt']),
  );
});

test('server-filesystem works from old and new clients, by itself and through `include`', async () => {
  const { url, key, dir } = await serveWorkspace({
    'servers/files.yaml': serviceFile(official('server-filesystem', './docs')),
    'servers/support.yaml': 'include: [files/read_*]',
    'docs/hello.txt': '你好',
  });
  for (const era of ERAS) {
    const support = await connect(`${url}/s/support/mcp`, { era, key });
    const names = (await support.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => !name.startsWith('read_'))).toEqual([]);
    const read = (path) => support.callTool({ name: 'read_text_file', arguments: { path: join(dir, path) } });
    expect((await read('docs/hello.txt')).content[0].text).toBe('你好');
    expect((await read('servers/files.yaml')).isError).toBe(true);

    const files = await connect(`${url}/s/files/mcp`, { era, key });
    const path = join(dir, 'docs', `${era}.txt`);
    await files.callTool({ name: 'write_file', arguments: { path, content: era } });
    expect(readFileSync(path, 'utf8')).toBe(era);
  }
});

test("a caller's roots do not widen server-filesystem, even when its call waits for a restart", async () => {
  const { url, key, dir, runtime } = await serveWorkspace({
    'servers/files.yaml': serviceFile(official('server-filesystem', './docs')),
    'docs/hello.txt': 'Hello.',
  });
  const client = await connect(`${url}/s/files/mcp`, { era: 'legacy', key, capabilities: { roots: {} } });
  client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(dir).href }] }));
  await client.listTools();
  const { pid } = serviceOf(runtime.catalog.servers.get('files')).connection.transport;
  process.kill(pid, 'SIGKILL');
  await eventually(() => isRunning(pid)).toBe(false);
  for (const _call of [1, 2, 3]) {
    const { content } = await client.callTool({ name: 'list_allowed_directories', arguments: {} });
    expect(content[0].text).toMatch(/docs$/);
  }
  const log = () => serviceOf(runtime.catalog.servers.get('files')).health().log.join('\n');
  await eventually(log).toContain('No valid root directories provided');
  expect(log()).not.toContain('Failed to request');
});
