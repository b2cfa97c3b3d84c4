import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { serverStatuses } from '../../src/runtime/server-status.ts';
import { serveWorkspace } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { openWorkspace, writeFiles } from '../support/workspace.ts';

const saying = (text) => `tools:\n  t: { result: ${text} }\n`;
const eventually = (check) => vi.waitFor(check, { timeout: 10_000 });
const healthOf = (runtime, id) => serverStatuses(runtime, '').find((server) => server.id === id)?.health;

test('each valid save is live as a new version, and a broken one leaves the last serving, across a restart', async () => {
  const { dir, call, runtime } = await serveWorkspace({ 'servers/a.yaml': saying('one') });
  writeFiles(dir, { 'servers/a.yaml': saying('two') });
  await eventually(async () =>
    expect((await call('a/t')).record).toMatchObject({ version: 2, result: { content: [{ text: 'two' }] } }),
  );

  writeFiles(dir, { 'servers/a.yaml': `${saying('three')}  broken: { reslt: 1 }\n`, 'servers/new.yaml': 'tools: 1' });
  await eventually(() => expect(healthOf(runtime, 'new')?.status).toBe('down'));
  expect(healthOf(runtime, 'a')).toEqual({
    status: 'degraded',
    lastError: expect.stringContaining('servers/a.yaml:3:13'),
  });
  expect((await call('a/t')).text).toBe('two');
  const restarted = await openWorkspace(dir, { allowProblems: true });
  expect((await restarted.call('a/t')).record).toMatchObject({ version: 2, status: 'ok' });

  // A deleted server must not come back under a new, broken file of the same name.
  rmSync(join(dir, 'servers/a.yaml'));
  await eventually(() => expect(healthOf(runtime, 'a')).toBeUndefined());
  writeFiles(dir, { 'servers/a.yaml': 'tools: 1' });
  await eventually(() => expect(healthOf(runtime, 'a')?.status).toBe('down'));
  expect((await runtime.store.versions.list('a')).map(({ version }) => version)).toEqual([2, 1]);
});

test('a call in flight finishes on the version that it began with', async () => {
  let release = null;
  const upstream = await startUpstream(
    () =>
      new Promise((resolve) => {
        release = resolve;
      }),
  );
  const source = `connections:\n  api: { http: "${upstream.url}" }\ntools:\n  t: { steps: [{ http: { connection: api, path: / } }] }\n`;
  const { dir, call, runtime } = await openWorkspace({ 'servers/a.yaml': source });
  const pending = call('a/t');
  await eventually(() => expect(release).not.toBeNull());
  writeFiles(dir, { 'servers/a.yaml': saying('new') });
  await runtime.refresh();
  expect((await call('a/t')).text).toBe('new');
  release('old');
  expect(await pending).toMatchObject({ text: 'old', record: { version: 1 } });
});

test('an unset variable fails only the calls that need it, until .env has it', async () => {
  const upstream = await startUpstream((request) => request.headers['x-key']);
  const source = `connections:
  api:
    http: ${upstream.url}
    headers: { X-Key: "\${{ env.SHOP_KEY }}" }
tools:
  free: { result: fine }
  keyed: { steps: [{ http: { connection: api, path: / } }] }
`;
  const { dir, call, runtime } = await serveWorkspace({ 'servers/a.yaml': source });
  expect(healthOf(runtime, 'a')).toEqual({
    status: 'degraded',
    lastError: expect.stringContaining('SHOP_KEY is not set'),
  });
  expect((await call('a/free')).text).toBe('fine');
  expect((await call('a/keyed')).error).toMatchObject({
    code: 'missing_env',
    message: expect.stringContaining('SHOP_KEY'),
  });
  writeFiles(dir, { '.env': '\uFEFFSHOP_KEY="open sesame" # the shop\r\n' });
  await eventually(async () => expect((await call('a/keyed')).record).toMatchObject({ status: 'ok', version: 1 }));
  expect([upstream.requests[0].headers['x-key'], healthOf(runtime, 'a').status]).toEqual(['open sesame', 'healthy']);
});

test('a file that names a missing server goes live when that server arrives', async () => {
  const { dir, call, runtime } = await openWorkspace({ 'servers/a.yaml': 'include: [b/t]\n' }, { allowProblems: true });
  expect(healthOf(runtime, 'a').status).toBe('down');
  writeFiles(dir, { 'servers/b.yaml': saying('hello') });
  await runtime.refresh();
  expect([(await call('a/t')).text, healthOf(runtime, 'a').status]).toEqual(['hello', 'healthy']);
});
