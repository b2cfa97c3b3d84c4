import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { importMcpConfig } from './import-mcp-config.ts';

const importAll = (mcpServers, options) => importMcpConfig(JSON.stringify({ mcpServers }), options);

function importOne(entry, options) {
  const imported = importAll({ crm: entry }, options);
  const { source } = imported.servers[0];
  return { ...imported, ...parse(source), source };
}

const remote = (url, headers) => ({ url, headers });
const local = (...args) => ({ command: 'npx', args });

test.each([
  ['hunter2', { command: 'x', env: { DB_PASSWORD: 'hunter2' } }],
  ['Zx81-odd', { command: 'x', env: { ANYTHING: 'Zx81-odd' } }],
  ['hunter2', { command: 'x', env: { DATABASE_URL: 'postgres://app:hunter2@db/shop' } }],
  ['hunter2', remote('https://crm.example/mcp', { Authorization: 'Bearer hunter2' })],
  ['p%40ss', remote('https://me:p%40ss@crm.example/mcp')],
  ['hunter2', remote('https://crm.example/mcp?team=a&apiKey=hunter2')],
  ['Zm9vYmFyMTIzNDU2Nzg5MA', remote('https://crm.example/s/Zm9vYmFyMTIzNDU2Nzg5MA/mcp')],
  ['hunter2', local('--api-key', 'hunter2')],
  ['hunter2', local('--token=hunter2')],
  ['hunter2', local('--db=mysql://app:hunter2@db/shop')],
  ['hunter2', local('-e', 'CRM_SECRET=hunter2')],
  ['hunter2', local('--header', 'Authorization: Bearer hunter2')],
  ['hunter2', local('--config', '{"apiKey":"hunter2"}')],
  ['hunter2', local('Server=db;User Id=sa;Password=hunter2')],
  ['hunter2', local('-c', 'crm-server --token hunter2')],
  ['sk-abcdefghijk', local('sk-abcdefghijk')],
])('%s moves to .env from %j, and nothing else changes', (secret, entry) => {
  const { source, service, secrets } = importOne(entry);
  expect(source).not.toContain(secret);
  const restore = (_, value) =>
    typeof value === 'string' ? value.replace(/\$\{\{ env\.(\w+) \}\}/g, (_, name) => secrets[name]) : value;
  expect(JSON.parse(JSON.stringify(service), restore)).toEqual(entry);
});

test('harmless values stay readable', () => {
  const entry = {
    ...local('-y', '@scope/auth-server@1.2.3', '--key-file', './key.pem', '--viewport=1440x900', 'ghcr.io/a/b:latest'),
    env: { LOG_LEVEL: 'debug', PORT: '8080', ROOT: 'C:\\My Files', API: 'https://crm.example/v1?page=2' },
  };
  expect(importOne(entry).service).toEqual(entry);
});

test("a client's variables become expressions, and other text stays text", () => {
  const { service, secrets, notes } = importOne(
    local('${A}', 'x${env:B}', '${C:-d}', '${input:team-id}', '${{ 1+1 }}'),
  );
  expect(service.args).toEqual([
    '${{ env.A }}',
    'x${{ env.B }}',
    '${{ env.C ?? "d" }}',
    '${{ env.CRM_TEAM_ID }}',
    "${{ '${{' }} 1+1 }}",
  ]);
  expect(secrets).toEqual({ CRM_TEAM_ID: '' });
  expect(notes).toHaveLength(3);
});

test("a project's servers start in that project", () => {
  const { service } = importOne(local('${workspaceFolder}/main.js'), { file: '/code/app/.vscode/mcp.json' });
  expect(service).toMatchObject({ args: [`${resolve('/code/app')}/main.js`], cwd: resolve('/code/app') });
});

test('a command line is split, and a disabled server stays disabled', () => {
  expect(importOne({ command: 'npx -y crm "My Files"', disabled: true })).toMatchObject({
    disabled: true,
    service: local('-y', 'crm', 'My Files'),
  });
});

test.each([
  '\uFEFF{\r\n// mine\r\n"servers": {"a": {"command": "x",},},}',
  '{"a": {"command": "x"}}',
  '{"mcp": {"servers": {"a": {"command": "x"}}}}',
  '{"projects": {"/code": {"mcpServers": {"a": {"command": "x"}}}}}',
])('%j reads like a clean file', (text) => {
  expect(importMcpConfig(text)).toEqual(importAll({ a: { command: 'x' } }));
});

test('an entry that cannot be imported is listed, and the rest are imported', () => {
  const { servers, skipped } = importAll({
    a: {},
    b: { command: 'x', args: 'y' },
    c: local('${command:pick}'),
    d: local(),
  });
  expect(servers.map(({ id }) => id)).toEqual(['d']);
  expect(skipped.map(({ reason }) => reason).join('\n')).toMatch(/neither.*\nargs: .*\n.*command:pick/);
});

test('the wrong file gets a message that names the cause', () => {
  expect(() => importMcpConfig('{\n "a" 1}', { file: 'mcp.json' })).toThrow(/mcp.json:2:6: .*colon expected/);
  expect(() => importMcpConfig('{"openapi": "3.1.0", "servers": [{"url": "/"}]}')).toThrow(/lists no MCP servers/);
});

test('any names give valid, distinct ids and keep their own secrets', () => {
  const name = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('a.b', 'a-b', 'A B', '天气', 'x'.repeat(30)));
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1 }), (names) => {
      const entries = names.map((key, at) => [key, { command: 'x', env: { TOKEN: `t${at}` } }]);
      const { servers, secrets } = importAll(Object.fromEntries(entries));
      expect(new Set(servers.map(({ id }) => id)).size).toBe(names.length);
      for (const { id, source } of servers) {
        expect(id).toMatch(/^[a-z0-9-]{1,24}$/);
        expect(secrets[/env\.([A-Z]\w*)/.exec(source)[1]]).toBe(`t${names.indexOf(parse(source).name)}`);
      }
    }),
    { seed: 1 },
  );
});
