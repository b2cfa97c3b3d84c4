import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { TEMPLATE_NAMES } from '../../src/serve/api/servers/templates.ts';
import { startOpenMeteo } from '../support/open-meteo.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { apiClient, GREETER } from './api-client.ts';

async function start(files = {}, options = {}) {
  const served = await serveWorkspace(files, options);
  return { ...served, send: apiClient(served), read: (name) => readFileSync(join(served.dir, name), 'utf8') };
}

test('a server that is put is live at its listed address, until it is deleted', async () => {
  const { send, key, read, dir } = await start();
  expect((await send('PUT /api/servers/greeter', GREETER)).body).toMatchObject({ version: 1, problems: [] });
  expect(read('servers/greeter.yaml')).toBe(GREETER);
  const [listed] = (await send('GET /api/servers')).body;
  expect(listed).toMatchObject({ id: 'greeter', name: 'Greeter', tools: 1, health: { status: 'healthy' } });
  const client = await connect(listed.url, { key });
  expect((await client.callTool({ name: 'greet', arguments: { who: 'Ada' } })).content[0].text).toBe('Hello, Ada!');

  expect((await send('DELETE /api/servers/greeter')).status).toBe(204);
  expect((await send('GET /api/servers')).body).toEqual([]);
  expect(existsSync(join(dir, 'servers/greeter.yaml'))).toBe(false);
});

test('each refusal has the one shape, a stable code and a cause, and changes nothing', async () => {
  const files = { 'servers/greeter.yaml': GREETER, 'patchbay.yaml': 'limits:\n  requestBody: 10KB\n' };
  const { send, read } = await start(files);
  const json = { 'content-type': 'application/json' };
  const cases = [
    ['PUT /api/servers/greeter', 'name: A\ntols: {}\n', {}, 422, 'invalid_definition', /greeter\.yaml:2:1/],
    ['PUT /api/servers/..%2Fout', GREETER, {}, 422, 'invalid_definition', /id/],
    ['PUT /api/servers/greeter', { name: 'A' }, {}, 400, 'invalid_request', /application\/yaml/],
    ['PUT /api/servers/greeter', GREETER, { 'content-type': 'text/csv' }, 415, 'invalid_request', /application\/yaml/],
    ['PUT /api/servers/greeter', '#'.repeat(20_000), {}, 413, 'limit_exceeded', /limits\.requestBody/],
    ['POST /api/keys', '{"name":', json, 400, 'invalid_request', /JSON/],
    ['POST /api/keys', `${'['.repeat(300)}${']'.repeat(300)}`, json, 400, 'limit_exceeded', /limits\.jsonDepth/],
    ['POST /api/keys', { name: 'a', allow: [] }, {}, 400, 'invalid_request', /body\.allow/],
    ['POST /api/servers', { id: 'greeter', name: 'A', from: { template: 'blank' } }, {}, 409, 'conflict', /greeter/],
    ['DELETE /api/servers/greter', undefined, {}, 404, 'not_found', /greeter/],
    ['GET /api/runs?status=fine', undefined, {}, 400, 'invalid_request', /query\.status/],
    ['GET /api/runs/%E0', undefined, {}, 400, 'invalid_request', /url/],
    ['GET /api/nothing', undefined, { accept: 'text/html' }, 404, 'not_found', /GET \/api\/nothing/],
  ];
  for (const [route, body, headers, status, code, cause] of cases) {
    const reply = await send(route, body, headers);
    expect([route, reply.status, reply.body.error]).toMatchObject([
      route,
      status,
      { code, message: expect.stringMatching(cause) },
    ]);
  }
  expect(read('servers/greeter.yaml')).toBe(GREETER);
});

test('disabling, enabling and duplicating keep the rest of the file', async () => {
  const { send, read } = await start({ 'servers/greeter.yaml': GREETER });
  await send('PATCH /api/servers/greeter', { disabled: true });
  expect((await send('GET /api/servers')).body[0].health.status).toBe('disabled');
  await send('PATCH /api/servers/greeter', { disabled: false });
  expect(read('servers/greeter.yaml')).toBe(GREETER);
  await send('POST /api/servers', { id: 'second', name: '问候', from: { copyOf: 'greeter' } });
  expect(read('servers/second.yaml')).toBe(GREETER.replace('Greeter', '问候'));
});

test('every template loads and answers', async () => {
  const weather = await startOpenMeteo();
  onTestFinished(() => weather.close());
  const { send, call } = await start(
    {},
    { env: { OPEN_METEO_URL: weather.url, OPEN_METEO_GEOCODING_URL: weather.url } },
  );
  for (const template of TEMPLATE_NAMES) {
    const reply = await send('POST /api/servers', { id: template, name: 'A: #1 ${{ x }}', from: { template } });
    expect(reply.body.version, JSON.stringify(reply.body)).toBe(1);
  }
  expect((await call('http/current_temperature', { city: 'New York' })).text).toMatch(/°C in New York/);
  expect((await call('code/summarise', { numbers: [1, 2, 6], measure: 'mean' })).text).toBe('3');
  expect((await call('sql/list_columns', { table: 'a' })).error.message).toContain('DATABASE_URL');
});

test('an import is previewed without writing, and replaces a file only when told to', async () => {
  const { send, call, dir, read } = await start({ 'servers/shop.yaml': GREETER });
  new Database(join(dir, 'shop.db'))
    .exec("create table items (id integer primary key, name text); insert into items values (1, 'Tea')")
    .close();
  const from = { kind: 'database', id: 'shop', source: './shop.db' };
  expect((await send('POST /api/imports/preview', { from })).body.replaces).toEqual(['servers/shop.yaml']);
  expect((await send('POST /api/imports', { from })).status).toBe(409);
  expect(read('servers/shop.yaml')).toBe(GREETER);
  expect((await send('POST /api/imports', { from, overwrite: true })).body.servers).toEqual(['shop']);
  expect((await call('shop/get_items', { id: 1 })).text).toContain('Tea');
});

test("a client config's secret goes to .env, and is in no reply or server file", async () => {
  const { send, read } = await start();
  const entry = {
    url: 'http://127.0.0.1:9/mcp',
    disabled: true,
    headers: { Authorization: 'Bearer s3cret-t0ken-value' },
  };
  const from = { kind: 'mcp', text: JSON.stringify({ mcpServers: { crm: entry } }) };
  const replies = [await send('POST /api/imports/preview', { from }), await send('POST /api/imports', { from })];
  expect(replies.map(({ status }) => status)).toEqual([200, 200]);
  expect(JSON.stringify(replies) + read('servers/crm.yaml')).not.toContain('s3cret');
  expect(read('.env')).toContain('s3cret-t0ken-value');
});
