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

test.each([
  [
    { includeTools: ['get', 'find(a, b)'], excludeTools: ['drop'] },
    { includeTools: ['get', 'find'], excludeTools: ['drop'] },
  ],
  [{ includeTools: [] }, { includeTools: [] }],
  [{ disabledTools: ['drop'], autoApprove: ['get'] }, { excludeTools: ['drop'] }],
  [{ tools: ['get'] }, { includeTools: ['get'] }],
  [{ tools: ['*'] }, {}],
  [{ tools: [{ name: 'get' }] }, {}],
])('the tools that %j blocks stay blocked', (lists, expected) => {
  expect(importOne({ command: 'x', ...lists }).service).toEqual({ command: 'x', ...expected });
});

test('a list of blocked tools that cannot be read skips its server', () => {
  const { servers, skipped } = importAll({ crm: { command: 'x', excludeTools: 'drop' } });
  expect([servers, skipped[0].reason]).toEqual([[], 'excludeTools: must be a list of names.']);
});

test('lists outside the entries switch servers and tools off', () => {
  const config = {
    mcp: { allowed: ['a', 'b'], excluded: ['b'] },
    tools: { exclude: ['a__drop', 'b__other', 'wipe'] },
    permissions: { deny: ['mcp__a__send', 'Bash(rm)'] },
    mcpServers: { a: { command: 'x' }, b: { command: 'x' }, c: { command: 'x' } },
  };
  const files = importMcpConfig(JSON.stringify(config)).servers.map(({ source }) => parse(source));
  expect(files.map(({ disabled }) => disabled)).toEqual([undefined, true, true]);
  expect(files[0].service.excludeTools).toEqual(['drop', 'wipe', 'send']);
});

test("Cline's transport is read", () => {
  const transport = {
    type: 'streamableHttp',
    ...remote('https://crm.example/mcp', { Authorization: 'Bearer hunter2' }),
  };
  expect(importOne({ transport, disabled: true })).toMatchObject({
    disabled: true,
    service: remote('https://crm.example/mcp', { Authorization: 'Bearer ${{ env.CRM_AUTHORIZATION }}' }),
  });
  expect(importOne({ transport: { type: 'stdio', ...local('a') } }).service).toEqual(local('a'));
  expect(importOne({ transport: 'sse', url: 'https://crm.example/sse' }).service).toEqual({
    url: 'https://crm.example/sse',
  });
});

test("$VAR is a variable in Gemini CLI's files, and elsewhere where it can be nothing else", () => {
  const env = { TOKEN: '$CRM_KEY', WINDOWS_KEY: '%CRM_KEY%', PASSWORD: 'pa$word' };
  const entry = { ...local('--root=$HOME/a', '-c', 'echo $TOKEN'), env };
  const plain = importOne(entry);
  expect(plain.service.args).toEqual(['--root=${{ env.HOME }}/a', '-c', 'echo $TOKEN']);
  expect(plain.service.env).toMatchObject({ TOKEN: '${{ env.CRM_KEY }}', WINDOWS_KEY: '${{ env.CRM_KEY }}' });
  expect(plain.secrets).toEqual({ CRM_PASSWORD: 'pa$word' });
  const gemini = importOne(remote('https://crm.example/mcp?key=$k', { Authorization: 'Bearer $token' }), {
    file: '.gemini/settings.json',
  });
  expect([gemini.service, gemini.secrets]).toEqual([
    remote('https://crm.example/mcp?key=${{ env.k }}', { Authorization: 'Bearer ${{ env.token }}' }),
    {},
  ]);
});

test('a number keeps its spelling', () => {
  const { servers } = importMcpConfig('{"mcpServers": {"a": {"command": "x", "args": [1.10, 9007199254740993]}}}');
  expect(parse(servers[0].source).service.args).toEqual(['1.10', '9007199254740993']);
});
