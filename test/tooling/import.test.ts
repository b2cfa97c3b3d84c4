import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { saveImported } from '../../src/authoring/importers/save-imported.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { json, upstream } from '../http/upstream.ts';
import { bearer, post, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

const get = (operationId, tag) => ({ get: { operationId, tags: [tag], summary: 'Costs ${{ 1 + 1 }}', responses: {} } });
const DOCUMENT = {
  openapi: '3.0.0',
  info: { title: 'Shop', version: '1' },
  security: [{ key: [] }],
  components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  paths: { '/a/${{ x': {}, '/orders': get('listOrders', 'a'), '/users': get('listUsers', 'b'), '/me': get('me', 'b') },
};
const config = (token, more = {}) =>
  JSON.stringify({
    mcpServers: {
      notes: { command: process.execPath, args: ['-e', 'fs.writeFileSync("ran", "")'], env: { NOTES_TOKEN: token } },
      ...more,
    },
  });
const read = (dir, name) => readFileSync(join(dir, name), 'utf8');

test('an OpenAPI document at a URL becomes a workspace whose tools work', async () => {
  const api = await upstream(({ path }, response) => json(response, path === '/spec' ? DOCUMENT : { path }));
  const dir = join(makeWorkspace(), 'new');
  const filters = ['--tag', 'a', '--tag', 'b', '--match', 'list*', '--base-url', api.url];
  const { stdout } = await runCli(['import', 'openapi', `${api.url}/spec`, '--id', 'shop', '--dir', dir, ...filters]);
  expect(stdout).toMatch(
    /^Wrote servers\/shop.yaml with 2 tools.\nSHOP_URL is in .env.\n\w+ is in .env, with no value yet/,
  );
  const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(read(dir, 'servers/shop.yaml'));
  expect(existsSync(join(dir, 'servers', schema))).toBe(true);
  const [, variable] = /^(\w+)=$/m.exec(read(dir, '.env'));
  const { call, runtime } = await openWorkspace(dir, { env: { [variable]: 'a-token' } });
  const { listing } = runtime.catalog.endpoint('shop').entries.all[0];
  expect(listing.description).toContain('Costs ${{ 1 + 1 }}');
  expect((await call(`shop/${listing.name}`)).data).toEqual({ path: '/orders' });
});

test('a document of a thousand operations imports with search, and passes check', async () => {
  const paths = Object.fromEntries(
    Array.from({ length: 1100 }, (_, at) => [`/things/${at}`, get(`getThing${at}`, 'a')]),
  );
  const cwd = makeWorkspace({ 'spec.json': JSON.stringify({ ...DOCUMENT, security: [], paths }) });
  const args = ['import', 'openapi', 'spec.json', '--id', 'big', '--base-url', 'http://127.0.0.1:9'];
  expect((await runCli(args, { cwd })).stdout).toMatch(/with 1100 tools.*"discovery: search"/s);
  expect(await runCli(['check', '--strict'], { cwd })).toMatchObject({ code: 0, stderr: '' });
});

test("a database's path starts at the current folder", async () => {
  const cwd = makeWorkspace({ 'ws/patchbay.yaml': '' });
  new Database(join(cwd, 'shop.db')).exec('create table a (id integer primary key, name); create table b (x)').close();
  const options = ['--id', 'db', '--dir', 'ws', '--table', 'a', '--write', '--json'];
  const { stdout } = await runCli(['import', 'database', 'shop.db', ...options], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ servers: [{ id: 'db', file: 'servers/db.yaml' }], secrets: [] });
  const { call } = await openWorkspace(join(cwd, 'ws'));
  expect((await call('db/insert_a', { name: 'tea' })).status).toBe('ok');
  expect((await call('db/list_b')).error.code).toBe('unknown_tool');
});

test('a client config runs no command, and overwrites nothing without --force', async () => {
  const cwd = makeWorkspace({
    '.env': '# Mine\nNOTES_TOKEN=first-token\n',
    'config.json': config('second-token', { broken: {} }),
  });
  // The same value in the shell must not hide that .env has another.
  const options = { cwd, env: { NOTES_TOKEN: 'second-token' } };
  const refused = await runCli(['import', 'mcp', 'config.json'], options);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/replace NOTES_TOKEN in .env.*--force/) });
  expect([readdirSync(join(cwd, 'servers')), read(cwd, '.env')]).toEqual([[], '# Mine\nNOTES_TOKEN=first-token\n']);

  const forced = await runCli(['import', 'mcp', 'config.json', '--force'], options);
  expect(forced.stdout).toContain('Skipped broken: It has neither');
  expect(forced.stdout + read(cwd, 'servers/notes.yaml')).not.toContain('second-token');
  expect(read(cwd, '.env')).toBe('# Mine\nNOTES_TOKEN=second-token\n');
  expect((await runCli(['import', 'mcp', 'config.json'], options)).stderr).toContain('replace servers/notes.yaml, so');
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test.each([
  [['openapi', 'config.json', '--id', 'a'], /config.json is an MCP client's config/],
  [['mcp', 'spec.json'], /spec.json/],
  [['database', 'spec.json', '--id', 'a'], /not a (SQLite )?database/i],
  [['mcp', 'absent.json'], /absent.json cannot be read: there is no such file/],
  [['openapi', 'spec.json', '--id', '../a'], /An id has 1 to 24/],
])('the wrong input for %j is named, and nothing is written', async (args, message) => {
  const cwd = makeWorkspace({ 'config.json': config('a-token'), 'spec.json': JSON.stringify(DOCUMENT) });
  expect(await runCli(['import', ...args], { cwd })).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readdirSync(cwd, { recursive: true }).sort()).toEqual(['config.json', 'servers', 'spec.json']);
});

test.each([
  ['a file that does not load', 'tols: {}', {}],
  ['a secret that cannot be written', 'name: B', { KEY: `'"\`#` }],
])('%s leaves everything as it was', async (_what, source, secrets) => {
  const workspace = new FolderWorkspace(makeWorkspace({ 'servers/a.yaml': 'name: Old' }), {});
  const servers = [
    { id: 'a', source: 'name: New' },
    { id: 'b', source },
  ];
  const imported = { servers, secrets: { OTHER: 'value', ...secrets }, notes: [], skipped: [] };
  await expect(saveImported({ workspace }, imported, { identity: localIdentity(), overwrite: true })).rejects.toThrow();
  expect([[...(await workspace.servers())], await workspace.env()]).toEqual([[['a', 'name: Old']], {}]);
});

test('over the API, only an admin imports, and the server is live at once', async () => {
  const { url, key, runtime } = await serveWorkspace({});
  const api = await upstream((_request, response) => json(response, DOCUMENT));
  const body = { from: { kind: 'openapi', id: 'shop', document: api.url, baseUrl: api.url } };
  const callerKey = await runtime.access.keys.create('reader', {});
  expect((await post(`${url}/api/imports`, body, bearer(callerKey))).status).toBe(403);
  expect(api.requests).toEqual([]);
  expect((await post(`${url}/api/imports`, body, bearer(key))).status).toBe(200);
  expect(runtime.catalog.servers.has('shop')).toBe(true);
  expect((await post(`${url}/api/imports`, body, bearer(key))).status).toBe(409);
});
