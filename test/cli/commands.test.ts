import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { bearer, CLI, post, runCli, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const WHO = 'tools:\n  who:\n    steps: [{ id: me, set: "${{ caller.email }}" }]\n';

test('init writes a starter that passes check, is found in ./workspace, and is never overwritten', async () => {
  const cwd = join(makeWorkspace(), 'servers');
  expect((await runCli(['check'], { cwd })).stderr).toContain('patchbay init');
  expect((await runCli(['init', 'workspace'], { cwd })).code).toBe(0);
  expect((await runCli(['check'], { cwd })).code).toBe(0);
  expect(await runCli(['init', 'workspace'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already exists'),
  });
  const schemaPath = /\$schema=(.+)/.exec(readFileSync(join(cwd, 'workspace/servers/weather.yaml'), 'utf8'))[1];
  expect(JSON.parse(readFileSync(join(cwd, 'workspace/servers', schemaPath), 'utf8')).properties).toHaveProperty(
    'tools',
  );
});

test('call prints the result or the error, and runs shows both', async () => {
  const cwd = makeWorkspace({ 'servers/a.yaml': WHO });
  expect(await runCli(['call', 'a/who', '--as', 'ada@example.com'], { cwd })).toEqual({
    code: 0,
    stdout: 'ada@example.com\n',
    stderr: '',
  });
  expect(await runCli(['call', 'a/who', '{"note":"\\u001b[2J\\u009b"}'], { cwd })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('caller.email'),
  });
  expect((await runCli(['call', 'a/who', '{city: Oslo}'], { cwd })).stderr).toContain('single quotes');
  expect((await runCli(['call', 'b/who'], { cwd })).stderr).toContain('Did you mean "a"?');

  const runs = JSON.parse((await runCli(['runs', '--json'], { cwd })).stdout);
  expect(runs.map((run) => run.status)).toEqual(['error', 'ok']);
  expect((await runCli(['runs', '--status', 'ok'], { cwd })).stdout.trim().split('\n')).toHaveLength(2);
  const { stdout } = await runCli(['runs', 'show', runs[0].id], { cwd });
  expect(stdout).toMatch(/"method": "tools\/call".*me: set, error/s);
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test('a key made or revoked beside a running server takes effect there', async () => {
  const dir = makeWorkspace({ 'servers/a.yaml': WHO });
  const { url, port, stop } = await startServe(dir);
  const keys = (...args) => runCli(['keys', ...args, '--dir', dir]);
  const { stdout } = await keys('create', 'ada', '--email', 'ada@example.com', '--allow', 'a/w*', '--allow', 'b/*');
  expect(stdout).toMatch(/^\S+\n$/);
  const call = () => post(`${url}/s/a/mcp`, toolCall('who'), bearer(stdout.trim()));
  expect((await call()).body.result.content[0].text).toBe('ada@example.com');
  expect(JSON.parse((await keys('list', '--json')).stdout)).toMatchObject([{ name: 'ada', allow: ['a/w*', 'b/*'] }]);
  expect((await keys('create', 'ada')).stderr).toContain('already a key');
  await keys('revoke', 'ada');
  await vi.waitFor(async () => expect((await call()).status).toBe(401), { timeout: 5000 });

  expect(await runCli(['serve', '--dir', dir, '--port', String(port)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${port} on 127.0.0.1 is in use`),
  });
  expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/readyz`)).status]).toEqual([200, 200]);
  expect(await stop()).toBe(0);
});

test('config prints only the snippet on standard output', async () => {
  const cwd = makeWorkspace({ 'servers/a.yaml': WHO });
  const { stdout } = await runCli(['config', 'a', '--client', 'cline', '--key', 'pb_x'], { cwd });
  expect(JSON.parse(stdout).mcpServers.a).toEqual({
    type: 'streamableHttp',
    url: 'http://localhost:3000/s/a/mcp',
    headers: { Authorization: 'Bearer pb_x' },
  });
});

test('broken settings are refused with their line', async () => {
  const cwd = makeWorkspace({ 'patchbay.yaml': '# Ours\nlimits:\n  cal: 5m\n' });
  expect(await runCli(['serve', '--port', '0'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/patchbay.yaml:3:3: .*Did you mean "call"\?/),
  });
});

test('runs are filtered by the name that the list shows for their caller', async () => {
  const { dir, url, runtime } = await serveWorkspace({ 'servers/a.yaml': WHO });
  const callAs = async (name) =>
    post(`${url}/s/a/mcp`, toolCall('who'), bearer(await runtime.access.keys.create(name, { email: 'a@example.com' })));
  const list = (caller) => runCli(['runs', '--json', '--caller', caller, '--dir', dir]);
  for (const name of ['ada', 'bob']) await callAs(name);
  const ofAda = JSON.parse((await list('ada')).stdout);
  expect(ofAda).toMatchObject([{ caller: { name: 'ada' } }]);

  await runtime.access.keys.revoke('ada');
  await callAs('ada');
  expect(await list('ada')).toMatchObject({ code: 1, stderr: expect.stringContaining(ofAda[0].caller.id) });
  expect(JSON.parse((await list(ofAda[0].caller.id)).stdout)).toEqual(ofAda);
});

test('a command that cannot write says that the disk may be full, with no stack trace', async () => {
  const { dir } = await serveWorkspace({ 'servers/a.yaml': WHO });
  for (const command of [
    ['keys', 'create', 'ada'],
    ['serve', '--port', '0'],
    ['call', 'a/who'],
  ]) {
    const args = ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, CLI, ...command, '--dir', dir];
    const { status, stderr } = spawnSync('sh', args, { encoding: 'utf8', timeout: 10_000 });
    expect([status, stderr]).toEqual([1, expect.stringContaining('The disk may be full')]);
    expect(stderr).not.toMatch(/^\s+at |runs show/m);
  }
});
