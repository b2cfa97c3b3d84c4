import { expect, test } from 'vitest';
import { RESYNC } from '../../src/store/backend.ts';
import { runCli, serveWorkspace } from '../support/serve.ts';
import { callWith, skipAhead, WHOAMI } from './visitor.ts';

async function setUp() {
  const served = await serveWorkspace({ 'servers/shop.yaml': WHOAMI });
  const call = (key) => callWith(`${served.url}/s/shop/mcp`, key);
  return {
    ...served,
    keys: served.runtime.access.keys,
    call,
    cli: (...args) => runCli(['keys', ...args, '--dir', served.dir]),
  };
}

test('a key made by the command carries its options, and stops within a second of being revoked by another process', async () => {
  const { call, cli } = await setUp();
  const options = '--email Ana@Example.com --group a --group b --scope read --expires 90d --allow shop/*'.split(' ');
  const key = (await cli('create', 'ana', ...options)).stdout.trim();
  expect((await call(key)).body.result.structuredContent).toMatchObject({
    name: 'ana',
    email: 'ana@example.com',
    groups: ['a', 'b'],
    scopes: ['read'],
  });
  const listed = JSON.parse((await cli('list', '--json')).stdout).find(({ name }) => name === 'ana');
  expect(Math.round((Date.parse(listed.expiresAt) - Date.parse(listed.lastUsedAt)) / 86_400_000)).toBe(90);
  await cli('revoke', 'ana');
  await expect.poll(async () => (await call(key)).status, { timeout: 1000, interval: 20 }).toBe(401);
  expect(await cli('create', 'x', '--expires', '90')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('such as 12h'),
  });
});

test('a key in use stops when it expires, and says so', async () => {
  const { call, keys } = await setUp();
  const key = await keys.create('brief', { expiresIn: 60_000 });
  expect((await call(key)).status).toBe(200);
  skipAhead(61_000);
  expect(await call(key)).toMatchObject({
    status: 401,
    body: { error: { message: expect.stringContaining('expired at') } },
  });
});

test('the last use is written once a minute, however many calls there are', async () => {
  const { call, keys } = await setUp();
  const key = await keys.create('busy');
  const lastUse = async () => (await keys.list()).find(({ name }) => name === 'busy').lastUsedAt;
  expect(await lastUse()).toBeNull();
  await call(key);
  const first = await lastUse();
  skipAhead(30_000);
  await call(key);
  expect(await lastUse()).toBe(first);
  skipAhead(31_000);
  await call(key);
  expect(Date.parse(await lastUse()) - Date.parse(first)).toBeGreaterThan(60_000);
});

test('a revocation that was missed takes hold when the bus is back', async () => {
  const { call, keys, runtime } = await setUp();
  const key = await keys.create('missed');
  await call(key);
  await runtime.store.db.updateTable('keys').set({ revoked_at: 1 }).where('name', '=', 'missed').execute();
  expect((await call(key)).status).toBe(200);
  await runtime.store.bus.publish(RESYNC);
  expect((await call(key)).status).toBe(401);
});
