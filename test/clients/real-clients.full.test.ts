import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { CLI } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const run = promisify(execFile);
const CLIENTS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.4',
  'mcp-remote': '0.18.3',
};

/** They take 800 MB, so they are kept between runs. */
async function installClients() {
  const cwd = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'patchbay/clients');
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies: CLIENTS }));
  await run('npm', ['install', '--prefix', cwd, '--ignore-scripts', '--prefer-offline', '--no-audit'], { cwd });
  // This only links the binary that npm has fetched.
  await run(process.execPath, ['install.cjs'], { cwd: join(cwd, 'node_modules/@anthropic-ai/claude-code') });
  return cwd;
}

test('Claude Code, Gemini CLI, Codex and the bridge for Claude Desktop connect with the printed snippets', async () => {
  const dir = makeWorkspace({
    'servers/shop.yaml': 'tools:\n  price:\n    description: A price.\n    result: Tea is 11.\n',
  });
  const script = [process.execPath, packageFile('test/clients/inside-namespace.mjs'), CLI, dir, await installClients()];
  const isolated = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...script];
  const { claude, gemini, codex, bridge } = JSON.parse((await run('unshare', isolated)).stdout);
  expect(claude).toMatch(/shop: .* Connected/);
  expect(gemini).toMatch(/shop: .* Connected/);
  expect(Object.keys(codex.result.data.find(({ name }) => name === 'shop').tools)).toEqual(['price']);
  expect(bridge.result.content).toEqual([{ type: 'text', text: 'Tea is 11.' }]);
}, 480_000);
