import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Keyring } from '../../base/keyring.ts';
import { Runtime, type RuntimeOptions } from '../../runtime/runtime.ts';
import type { Workspace } from '../../runtime/workspace/workspace.ts';
import { openSqliteBackend } from '../../store/sqlite-backend.ts';
import { Store } from '../../store/store.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';

/** A workspace's files as they were at one moment. */
export interface Snapshot {
  dir: string;
  servers: Map<string, string>;
  settings: string;
  env: Env;
  envProblems: Problem[];
  /** Those that a program passed in. */
  plugins?: RuntimeOptions['plugins'];
}

export async function snapshotOf(workspace: Workspace): Promise<Snapshot> {
  const [servers, settings, env] = await Promise.all([workspace.servers(), workspace.settings(), workspace.env()]);
  return { dir: workspace.dir, servers, settings, env, envProblems: workspace.envProblems() };
}

/** Loads files as `serve` would, but with a throwaway store: no version or record reaches the workspace's own. */
export async function withScratchRuntime<Result>(
  { dir, servers, settings, env, plugins }: Snapshot,
  work: (runtime: Runtime) => Promise<Result>,
  prepare?: RuntimeOptions['prepare'],
): Promise<Result> {
  const refuse = () => Promise.reject(new Error('A snapshot cannot be changed.'));
  const workspace: Workspace = {
    dir,
    servers: async () => servers,
    settings: async () => settings,
    env: async () => env,
    envProblems: () => [],
    imports: async () => new Map(),
    writeImport: refuse,
    writeServer: refuse,
    setSecrets: refuse,
    watch: async () => {},
    close: async () => {},
  };
  const stateDir = mkdtempSync(join(tmpdir(), 'patchbay-scratch-'));
  try {
    const storage = {
      workspace,
      store: await Store.open(() => openSqliteBackend(stateDir)),
      keyring: new Keyring(randomUUID()),
    };
    const runtime = await Runtime.open({ dir, storage, plugins, prepare, log: { level: 'silent' } });
    return await work(runtime).finally(() => runtime.close());
  } finally {
    rmSync(stateDir, { recursive: true, force: true });
  }
}
