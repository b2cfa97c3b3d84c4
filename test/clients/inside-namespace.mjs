// Serves a private server, and has each real client connect with the snippet that `patchbay config` prints.
// It runs where loopback is the only network, so that no client can reach its makers. It prints what each client said.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const [cli, workspace, installed] = process.argv.slice(2);
const home = join(workspace, 'home');
const env = { PATH: `${join(installed, 'node_modules/.bin')}:${process.env.PATH}`, HOME: home, NO_COLOR: '1' };

async function run(command, args) {
  const running = promisify(execFile)(command, args, { env, cwd: home, timeout: 100_000 });
  running.child.stdin.end();
  return running;
}
const patchbay = async (...args) => (await run(process.execPath, [cli, ...args, '--dir', workspace])).stdout.trim();
const said = ({ stdout, stderr }) => stdout + stderr;

function write(name, text) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text);
}

/** Sends JSON-RPC messages in turn to a program on stdio, and gives the last reply. */
async function converse(command, args, extraEnv, messages) {
  const child = spawn(command, args, { env: { ...env, ...extraEnv }, cwd: home, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let reply;
  for (const message of messages) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    while (message.id && reply?.id !== message.id) reply = JSON.parse((await lines.next()).value);
  }
  child.stdin.end();
  child.kill();
  return reply;
}

mkdirSync(home);
const key = await patchbay('keys', 'create', 'me');
const server = spawn(process.execPath, [cli, 'serve', '--dir', workspace], { env });
try {
  await once(server.stdout, 'data');
  const configOf = async (client) =>
    JSON.parse(await patchbay('config', 'shop', '--client', client, '--key', key, '--json'));
  const clientInfo = { name: 'test', version: '1' };

  write('.claude.json', (await configOf('claude-code')).snippet);
  const claude = said(await run('claude', ['mcp', 'list']));

  write('.gemini/settings.json', (await configOf('gemini')).snippet);
  write('.gemini/trustedFolders.json', JSON.stringify({ [home]: 'TRUST_FOLDER' }));
  const gemini = said(await run('gemini', ['mcp', 'list']));

  write('.codex/config.toml', (await configOf('codex')).snippet);
  const codex = await converse('codex', ['app-server'], {}, [
    { id: 1, method: 'initialize', params: { clientInfo } },
    { method: 'initialized' },
    { id: 2, method: 'mcpServerStatus/list', params: {} },
  ]);

  // Claude Desktop's bridge is printed only for an address of another machine, which loopback stands in for.
  env.PATCHBAY_PUBLIC_URL = 'http://tools.example';
  const { args, env: variables } = JSON.parse((await configOf('claude-desktop')).snippet).mcpServers.shop;
  const [, program, ...rest] = args.map((word) => word.replace('tools.example', 'localhost:3000'));
  const bridge = await converse(program, rest, variables, [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'price', arguments: {} } },
  ]);
  console.log(JSON.stringify({ claude, gemini, codex, bridge }));
} finally {
  server.kill();
}
