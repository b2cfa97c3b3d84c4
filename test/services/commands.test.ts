import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bearer, runCli, serveWorkspace, startServe } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { eventually, host, isRunning, linesOf, plain, serviceFile } from './hosting.ts';

describe('patchbay new service', () => {
  test('writes a service that runs at once, reloads when edited, and recovers from a broken edit', async () => {
    const { dir, runtime, call } = await serveWorkspace({});
    expect((await runCli(['new', 'service', 'hello', '--dir', dir])).stdout).toContain('services/hello/index.ts');
    const greeting = async () => (await call('hello/greet', { name: 'Ada' })).text;
    const health = () => runtime.catalog.servers.get('hello').health();
    await eventually(greeting).toBe('Hello, Ada!');

    const path = join(dir, 'services/hello/index.ts');
    const source = readFileSync(path, 'utf8');
    writeFileSync(path, `${source}\nconst broken: = 1;`);
    await eventually(() => health().lastError).toMatch(/SyntaxError.*index\.ts.*\(\d+:\d+\)/);
    writeFileSync(join(dir, 'services/hello/words.ts'), "export enum Words { Hello = '你好' }");
    const edited = source.replace('Hello,', '${Words.Hello},');
    writeFileSync(path, `\uFEFFimport { Words } from './words.ts';\r\nconsole.log('Loaded.');\r\n${edited}`);
    await eventually(greeting).toBe('你好, Ada!');
    expect(health().log).toContain('Loaded.');
  });

  test.each([
    ['Not_an_id', "cannot be a server's id"],
    ['taken', 'servers/taken.yaml exists already'],
    ['mine', 'services/mine/index.ts exists already'],
  ])('refuses the id %s', async (id, cause) => {
    const dir = makeWorkspace({ 'servers/taken.yaml': 'name: Taken', 'services/mine/index.ts': '// Mine.' });
    expect(await runCli(['new', 'service', id, '--dir', dir])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(linesOf(dir, 'services/mine/index.ts')).toEqual(['// Mine.']);
  });
});

describe('patchbay status', () => {
  const files = {
    'servers/up.yaml': serviceFile(plain()),
    'servers/gone.yaml': serviceFile({ command: 'no-such-command' }),
    'servers/off.yaml': serviceFile(plain(), { disabled: true }),
  };

  test('starts the services itself when nothing serves, and leaves none running', async () => {
    const dir = makeWorkspace(files);
    const { stdout } = await runCli(['status', '--dir', dir]);
    expect(stdout).toMatch(/gone +down +0.*off +disabled.*up +healthy +\d+ +[\d.]+ ms/s);
    expect(stdout).toContain('gone: The command "no-such-command" was not found.');
    expect(linesOf(dir, 'starts').map(isRunning)).toEqual([false]);
  });

  test('reports on the serving process, and starts no second copy', async () => {
    const dir = makeWorkspace(files);
    const { url } = await startServe(dir);
    const report = async () => JSON.parse((await runCli(['status', '--json', '--dir', dir])).stdout);
    await eventually(report).toMatchObject([
      { health: { status: 'down' } },
      { health: { status: 'disabled' } },
      { health: { status: 'healthy' }, url: `${url}/s/up/mcp` },
    ]);
    expect(linesOf(dir, 'starts')).toHaveLength(1);
  });
});

test("the API gives a service's history and log, and restarts it", async () => {
  const { url, key, use } = await host(plain({ banner: 'Welcome!\n' }), { open: serveWorkspace });
  const api = (path, method) => fetch(`${url}/api/services/${path}`, { method, headers: bearer(key) });
  const read = async (path) => (await api(path)).json();
  const pid = Number((await use('pid')).text);
  expect(await read('up')).toMatchObject({
    health: { status: 'healthy' },
    history: [{ status: 'healthy' }],
    connection: { transport: 'stdio', protocolVersion: '2024-11-05', serverInfo: { name: 'plain' }, pid },
    signIn: 'none',
  });
  expect(await read('up/logs')).toMatchObject([{ number: 1, source: 'stdout', text: 'Welcome!' }]);

  expect((await api('up/restart', 'POST')).status).toBe(204);
  await eventually(async () => (await read('up/logs?after=1')).map(({ text }) => text)).toEqual([
    'It was asked to restart.',
    'Welcome!',
  ]);
  expect(isRunning(pid)).toBe(false);
  expect((await use('echo')).status).toBe('ok');
  expect((await api('nothing')).status).toBe(404);
});
