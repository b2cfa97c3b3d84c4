import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { benchFile, scratchFolder, startPinned } from './processes.mjs';

export const MAIN = benchFile('../dist/cli/main.js');

export const patchbay = (...args) => execFileSync(process.execPath, [MAIN, ...args], { encoding: 'utf8' }).trim();

/** A workspace with default settings, the given server files by id, and one key. */
export function createWorkspace(servers) {
  const dir = scratchFolder();
  mkdirSync(join(dir, 'servers'));
  writeServers(dir, servers);
  return { dir, key: patchbay('keys', 'create', 'bench', '--dir', dir) };
}

const KEYS = 16;
let withKeys;

/** The same with `keys` for many callers. Making them takes seconds, so it is done once and copied. */
export function createTeamWorkspace(servers) {
  if (!withKeys) {
    const { dir, key } = createWorkspace({});
    const more = Array.from({ length: KEYS - 1 }, (_, n) => patchbay('keys', 'create', `caller-${n}`, '--dir', dir));
    withKeys = { dir, key, keys: [key, ...more] };
  }
  const dir = scratchFolder();
  cpSync(withKeys.dir, dir, { recursive: true });
  writeServers(dir, servers);
  return { ...withKeys, dir };
}

function writeServers(dir, servers) {
  for (const [id, source] of Object.entries(servers)) writeFileSync(join(dir, 'servers', `${id}.yaml`), source);
}

export async function startPatchbay({ dir, key }, { mockUrl, database, profile, env }, id = 'bench') {
  const flags = profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [];
  const server = await startPinned(
    (port) => [process.execPath, ...flags, MAIN, 'serve', '--dir', dir, '--port', port],
    { env: { MOCK_URL: mockUrl, DATABASE: database, ...env } },
  );
  return { ...server, key, url: `${server.origin}/s/${id}/mcp` };
}

/** Reads the store itself, so that the server's own word is not taken for it. */
export function checkRecords({ dir }, calls) {
  const store = new Database(join(dir, '.patchbay/patchbay.db'));
  const records = store.prepare("select count(*) from runs where status = 'ok'").pluck().get();
  store.close();
  if (records < calls) throw new Error(`Patchbay answered ${calls} calls but recorded only ${records}.`);
}
