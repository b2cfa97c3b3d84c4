import { Agent, request } from 'node:http';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { bearer, connect, post, serveWorkspace, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { PATIENT, SERVICE_FILES, SHOP, startGatedApi, textOf } from './upstream.ts';

const PUBLIC_SHOP = { 'servers/shop.yaml': `access: public${SHOP}` };

async function serveShop(files = {}, env = {}) {
  const upstream = await startGatedApi();
  const served = await serveWorkspace({ ...PUBLIC_SHOP, ...files }, { env: { UPSTREAM: upstream.url, ...env } });
  const send = (name, args) => post(`${served.url}/s/shop/mcp`, toolCall(name, args));
  return { ...served, upstream, send };
}

test('past limits.callsInFlight a call is refused at once, and recorded', async () => {
  const { send, upstream, runtime } = await serveShop({ 'patchbay.yaml': 'limits: { callsInFlight: 2 }' });
  const held = [send('held'), send('held')];
  await expect.poll(() => upstream.at('/held'), PATIENT).toHaveLength(2);
  expect(textOf(await send('write', { id: 'a' }))).toMatch(/busy with 2 calls.*limits\.callsInFlight/);
  expect(upstream.at('/write')).toEqual([]);
  expect((await runtime.store.runs.list({ status: 'error' })).runs).toMatchObject([{ error: { code: 'overloaded' } }]);
  upstream.release();
  expect((await Promise.all(held)).map(textOf)).toEqual(['released', 'released']);
  expect(textOf(await send('write', { id: 'b' }))).toBe('b');
});

test('while the disk is full, calls are refused before any step, and service returns by itself', async () => {
  const { send, upstream, runtime, url } = await serveShop();
  const readiness = async () => (await fetch(`${url}/readyz`)).status;
  // SQLite then fails exactly as it does on a full disk.
  await sql`pragma max_page_count = 1`.execute(runtime.store.db);
  expect(textOf(await send('write', { id: 'x'.repeat(50_000) }))).toMatch(/disk may be full/);
  expect(await readiness()).toBe(503);
  for (const id of ['a', 'b']) expect(textOf(await send('write', { id }))).toMatch(/disk may be full/);
  expect(upstream.requests).toEqual([]);

  await sql`pragma max_page_count = 1000000`.execute(runtime.store.db);
  await expect.poll(readiness, PATIENT).toBe(200);
  expect(textOf(await send('write', { id: 'c' }))).toBe('c');
});

test('metrics count every call, for an admin key or the metrics token alone', async () => {
  const { send, url, key, runtime } = await serveShop({}, { PATCHBAY_METRICS_TOKEN: 'for-prometheus' });
  for (const args of [{ id: 'a' }, { id: 'b' }, {}]) await send('echo', args);
  for (const name of ['made_up', 'another']) await send(name);
  const scrape = (credential) => fetch(`${url}/metrics`, { headers: bearer(credential) });
  const credentials = [undefined, 'wrong', await runtime.access.keys.create('plain'), key];
  expect(await Promise.all(credentials.map(async (one) => (await scrape(one)).status))).toEqual([401, 401, 403, 200]);
  expect((await fetch(`${url}/api/servers`, { headers: bearer('for-prometheus') })).status).toBe(401);

  const text = await (await scrape('for-prometheus')).text();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'patchbay_calls_total{server="shop",tool="echo",status="ok"} 2',
      'patchbay_calls_total{server="shop",tool="echo",status="error"} 1',
      'patchbay_calls_total{server="shop",tool="(other)",status="error"} 2',
      '# TYPE patchbay_call_duration_seconds histogram',
      'patchbay_call_duration_seconds_bucket{server="shop",tool="echo",le="+Inf"} 3',
      'patchbay_call_duration_seconds_count{server="shop",tool="echo"} 3',
      'patchbay_call_errors_total{code="invalid_arguments"} 1',
      'patchbay_server_health{server="shop",status="healthy"} 1',
      'patchbay_store_up 1',
    ]),
  );
  expect(text).toContain('process_resident_memory_bytes');
});

test('--log-calls writes a JSON line for each call, without its arguments', async () => {
  const args = ['--log-format', 'json', '--log-calls'];
  const serve = await startServe(makeWorkspace(PUBLIC_SHOP), { args, env: { UPSTREAM: 'http://127.0.0.1:1' } });
  await post(`${serve.url}/s/shop/mcp`, toolCall('echo', { id: 'private-words' }));
  await post(`${serve.url}/s/shop/mcp`, toolCall('echo'));
  expect(await serve.stop()).toBe(0);
  const lines = serve
    .output()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.filter((line) => line.run)).toMatchObject([
    { level: 'info', server: 'shop', tool: 'echo', status: 'ok', durationMs: expect.any(Number) },
    { status: 'error', error: 'invalid_arguments' },
  ]);
  expect(serve.output()).not.toContain('private-words');
});

test('at shutdown readiness drops, calls finish, streams close and children end', async () => {
  const upstream = await startGatedApi();
  const options = { args: ['--shutdown-delay', '1'], env: { UPSTREAM: upstream.url } };
  const serve = await startServe(makeWorkspace({ ...PUBLIC_SHOP, ...SERVICE_FILES }), options);
  const { pid } = JSON.parse(textOf(await post(`${serve.url}/s/hosted/mcp`, toolCall('about'))));
  const address = `${serve.url}/s/shop/mcp`;
  const client = await connect(address, { era: 'old' });
  const held = client.callTool({ name: 'held' });
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const probe = () =>
    new Promise((resolve, reject) => {
      request(`${serve.url}/readyz`, { agent }, (reply) => resolve(reply.resume()))
        .on('error', reject)
        .end();
    });
  await probe();
  await expect.poll(() => upstream.at('/held'), PATIENT).toHaveLength(1);

  const stopped = serve.stop();
  await expect.poll(async () => (await probe()).statusCode, PATIENT).toBe(503);
  await expect
    .poll(
      () =>
        fetch(address).then(
          () => 'open',
          () => 'refused',
        ),
      PATIENT,
    )
    .toBe('refused');
  upstream.release();
  expect((await held).content).toEqual([{ type: 'text', text: 'released' }]);
  expect(await stopped).toBe(0);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

test('a call that outlasts the drain is told that it was interrupted', async () => {
  const upstream = await startGatedApi();
  const serve = await startServe(makeWorkspace(PUBLIC_SHOP), {
    args: ['--drain', '0.1'],
    env: { UPSTREAM: upstream.url },
  });
  const held = post(`${serve.url}/s/shop/mcp`, toolCall('held'));
  await expect.poll(() => upstream.at('/held'), PATIENT).toHaveLength(1);
  expect(await serve.stop()).toBe(0);
  expect(textOf(await held)).toContain('Patchbay stopped during this call');
});
