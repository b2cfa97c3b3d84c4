import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type Command, type CommandOptions, InvalidArgumentError } from 'commander';
import { PatchbayError } from '../base/errors.ts';
import type { Storage } from '../runtime/open-storage.ts';
import type { Runtime, RuntimeOptions } from '../runtime/runtime.ts';
import { isWorkspace, usesSharedDatabase } from '../runtime/workspace/is-workspace.ts';

// Commands import what they need when they run, so that each pays only for its own start-up.

export interface WorkspaceOptions {
  dir?: string;
  env?: string;
  json?: boolean;
}

export function workspaceCommand(
  parent: Command,
  usage: string,
  description: string,
  options?: CommandOptions,
): Command {
  return parent
    .command(usage, options)
    .description(description)
    .option('--dir <workspace>', 'the workspace (default: this folder, or ./workspace)')
    .option('--env <file>', "read variables from this file, in place of the workspace's .env", useEnvFile);
}

/** The choice is kept in the environment, where everything that opens the workspace finds it. */
function useEnvFile(file: string): string {
  const path = resolve(file);
  if (!existsSync(path)) throw new InvalidArgumentError(`There is no file ${path}. Create it, or correct the path.`);
  process.env.PATCHBAY_ENV_FILE = path;
  return path;
}

/** A command that lists or reports. */
export function reportCommand(parent: Command, usage: string, description: string, options?: CommandOptions): Command {
  return workspaceCommand(parent, usage, description, options).option('--json', 'print JSON');
}

export function findWorkspace({ dir }: WorkspaceOptions): string {
  const candidates = dir === undefined ? [resolve('.'), resolve('workspace')] : [resolve(dir)];
  const found = candidates.find((candidate) => isWorkspace(candidate));
  if (found) return found;
  const [first = ''] = candidates;
  if (usesSharedDatabase(first)) return first;
  const remedy = `Run "patchbay init${dir ? ` ${dir}` : ''}" to make one, or name one with --dir.`;
  throw new PatchbayError(
    'not_found',
    `${first} is not a workspace: it has no servers folder and no patchbay.yaml. ${remedy}`,
  );
}

/** A file of the workspace, as the person would name it: one who gave no --dir may not know that ./workspace was chosen. */
export const shownPath = (options: WorkspaceOptions, dir: string, file: string): string =>
  options.dir === undefined ? relative('.', join(dir, file)) : file;

/** What a suggested command needs to reach the same workspace and variables. */
export const sameWorkspace = (options: WorkspaceOptions): string =>
  (['dir', 'env'] as const)
    .map((name) => (options[name] ? ` --${name} ${JSON.stringify(options[name])}` : ''))
    .join('');

export async function openRuntime(
  options: WorkspaceOptions,
  log: RuntimeOptions['log'] = { level: 'error' },
): Promise<Runtime> {
  const dir = findWorkspace(options);
  const [{ Runtime }, { addAdminServer }, { servingAddress }] = await Promise.all([
    import('../runtime/runtime.ts'),
    import('../serve/admin-server/admin-server.ts'),
    import('../store/serving-processes.ts'),
  ]);
  const runtime = await Runtime.open({ dir, log, prepare: addAdminServer });
  // The addresses and links that a command gives must lead to the process that serves.
  if (!runtime.env.PATCHBAY_PUBLIC_URL)
    runtime.baseUrl = (await servingAddress(runtime.store.backend).catch(() => undefined)) ?? runtime.baseUrl;
  return runtime;
}

export async function withRuntime<Result>(
  options: WorkspaceOptions,
  work: (runtime: Runtime) => Result | Promise<Result>,
): Promise<Result> {
  const runtime = await openRuntime(options);
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** For a command that needs the store but no server. */
export async function withStorage<Result>(
  options: WorkspaceOptions,
  work: (storage: Storage) => Promise<Result>,
): Promise<Result> {
  const dir = findWorkspace(options);
  const storage = await (await import('../runtime/open-storage.ts')).openStorage(dir);
  try {
    return await work(storage);
  } finally {
    await storage.store.close();
  }
}

/** Resolves at the first Ctrl-C or termination signal. A second one ends the process at once. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    const onSignal = (): void => {
      // npm passes on a Ctrl-C that the terminal has already sent to us.
      if (firstAt !== undefined && Date.now() - firstAt > 500) process.exit(130);
      firstAt ??= Date.now();
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  });
}
