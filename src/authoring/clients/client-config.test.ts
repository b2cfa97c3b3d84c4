import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLIENT_NAMES, clientConfig } from './client-config.ts';

const url = 'http://localhost:3000/s/shop/mcp';
const stdio = { command: '/usr/bin/node', args: ['/opt/main.js', 'stdio', 'shop', '--dir', '/home/张 伟'] };
const shop = { id: 'shop', url, key: 'k1', isPrivate: true, stdio };
const headers = { Authorization: 'Bearer k1' };

test.each([
  ['cline', { mcpServers: { shop: { type: 'streamableHttp', url, headers } } }],
  ['cherry-studio', { mcpServers: { shop: { type: 'streamableHttp', baseUrl: url, headers } } }],
  ['claude-desktop', { mcpServers: { shop: stdio } }],
  ['claude-code', { mcpServers: { shop: { type: 'http', url, headers } } }],
  ['cursor', { mcpServers: { shop: { url, headers } } }],
  ['vscode', { servers: { shop: { type: 'http', url, headers } } }],
  ['gemini', { mcpServers: { shop: { type: 'http', url, headers } } }],
])('%s gets its own shape', (client, expected) => {
  expect(JSON.parse(clientConfig(client, shop).snippet)).toEqual(expected);
});

test('Codex gets TOML, and no command that would lose the key', () => {
  expect(clientConfig('codex', shop)).toMatchObject({
    snippet: `[mcp_servers.shop]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer k1" }`,
    command: undefined,
  });
});

test.each(CLIENT_NAMES)('%s gets no key for a public server or over stdio', (client) => {
  expect(JSON.stringify(clientConfig(client, { ...shop, key: undefined, isPrivate: false }))).not.toContain('Bearer');
  expect(JSON.stringify(clientConfig(client, { ...shop, transport: 'stdio' }))).not.toContain('k1');
});

test('a private server without a key gets a placeholder, a remedy and no link', () => {
  const config = clientConfig('cursor', { ...shop, key: undefined });
  expect(config.snippet).toContain('Bearer YOUR_KEY');
  expect(config.notes.join()).toContain('patchbay keys create');
  expect(config.link).toBeUndefined();
});

test('Claude Desktop gets no command of this machine for a server on another', () => {
  const remote = { ...shop, url: 'https://tools.example/s/shop/mcp' };
  expect(clientConfig('claude-desktop', { ...remote, key: undefined })).toMatchObject({
    snippet: remote.url,
    location: expect.stringContaining('Connectors'),
  });
  expect(JSON.parse(clientConfig('claude-desktop', remote).snippet).mcpServers.shop).toEqual({
    command: 'npx',
    args: ['-y', 'mcp-remote', remote.url, '--header', 'Authorization:${AUTHORIZATION}'],
    env: { AUTHORIZATION: 'Bearer k1' },
  });
});

test('links carry the entry, in any script', () => {
  const link = (client) => new URL(clientConfig(client, { ...shop, transport: 'stdio' }).link);
  const decode = (text) => JSON.parse(Buffer.from(text, 'base64').toString());
  expect(decode(link('cursor').searchParams.get('config'))).toEqual(stdio);
  expect(decode(link('cherry-studio').searchParams.get('servers'))).toEqual({ mcpServers: { shop: stdio } });
  expect(JSON.parse(decodeURIComponent(link('vscode').search.slice(1)))).toEqual({
    name: 'shop',
    type: 'stdio',
    ...stdio,
  });
});

test('a shell reads back the words of a command', () => {
  const args = ['a b', "it's $HOME", 'C:\\Program Files\\x', 'end\\', '"q"', ''];
  const { command } = clientConfig('claude-code', { ...shop, transport: 'stdio', stdio: { command: 'node', args } });
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${command}`], { encoding: 'utf8' }).split('\n');
  expect(words).toEqual(['claude', 'mcp', 'add', 'shop', '--', 'node', ...args, '']);
});
