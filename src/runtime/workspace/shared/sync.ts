import { noteDeletions } from '../../../access/reused-ids.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { serverFileName } from '../../../workflow/definition/load-server.ts';
import type { FolderWorkspace } from '../folder-workspace.ts';
import {
  type Files,
  importFileName,
  importOf,
  isLocalVariable,
  pick,
  SECRETS,
  SETTINGS,
  secretOf,
  serverOf,
} from './file-names.ts';
import type { SharedStorage } from './open-shared.ts';
import { SyncState } from './sync-state.ts';

export interface SyncOptions {
  /** Overwrite what changed on the other side. */
  force?: boolean;
  /** Copy the variables in `.env` too. */
  secrets?: boolean;
}

export interface SyncChange {
  name: string;
  change: 'added' | 'changed' | 'removed';
}

/**
 * Makes the shared database hold the folder's files, all at once. A secret is never removed, and one that changed only
 * in the database stays, since a checkout has at most a copy of them.
 */
export async function push(
  folder: FolderWorkspace,
  shared: SharedStorage,
  options: SyncOptions,
): Promise<SyncChange[]> {
  const state = new SyncState(folder.dir, shared.id, shared.keyring);
  const local = await readFolder(folder);
  let changes: SyncChange[] = [];
  await shared.files.change((remote) => {
    const differing = compare(local, remote, state, options).filter(
      (name) =>
        secretOf(name) === undefined || (local.has(name) && (options.force || state.changed(name, local.get(name)))),
    );
    const conflicts = differing.filter((name) => state.changed(name, remote.get(name)));
    if (conflicts.length > 0 && !options.force) {
      const remedy = `Run "patchbay pull${conflicts.some(secretOf) ? ' --secrets' : ''}" first, or overwrite it with "patchbay push --force".`;
      throw refusal(
        "Nothing was pushed. This changed in the database since this folder's last push or pull",
        conflicts,
        remedy,
      );
    }
    changes = settle(differing, local, remote, state);
    return new Map(differing.map((name) => [name, local.get(name) ?? null]));
  });
  state.save();
  // There may be no replica up to see a file go.
  await noteDeletions(shared.store, [...pick(local, serverOf).keys()]);
  return changes;
}

/** Brings the database's changes into the folder, and keeps the folder's own. */
export async function pull(
  folder: FolderWorkspace,
  shared: SharedStorage,
  options: SyncOptions,
): Promise<SyncChange[]> {
  const state = new SyncState(folder.dir, shared.id, shared.keyring);
  const [local, remote] = [await readFolder(folder), await shared.files.read()];
  const lacksSecret = (name: string): boolean => secretOf(name) !== undefined && !local.has(name);
  const differing = compare(local, remote, state, options).filter(
    (name) => lacksSecret(name) || state.changed(name, remote.get(name)),
  );
  const conflicts = differing.filter((name) => !lacksSecret(name) && state.changed(name, local.get(name)));
  if (conflicts.length > 0 && !options.force) {
    const remedy =
      'Take the database\'s with "patchbay pull --force", or keep this folder\'s with "patchbay push --force".';
    throw refusal('Nothing was pulled. This changed both here and in the database', conflicts, remedy);
  }
  const changes = settle(differing, remote, local, state);
  await writeFolder(folder, new Map(differing.map((name) => [name, remote.get(name) ?? null])));
  state.save();
  return changes;
}

export async function writeFolder(folder: FolderWorkspace, files: Map<string, string | null>): Promise<void> {
  const secrets = [...pick(files, secretOf)].map(([name, value]) => [name, value ?? '']);
  if (secrets.length > 0) await folder.setSecrets(Object.fromEntries(secrets));
  for (const [id, source] of pick(files, serverOf)) await folder.writeServer(id, source);
  for (const [id, text] of pick(files, importOf)) await folder.writeImport(id, text);
  if (files.has(SETTINGS)) folder.writeSettings(files.get(SETTINGS) ?? null);
}

async function readFolder(folder: FolderWorkspace): Promise<Files> {
  const servers = [...(await folder.servers())].map(([id, source]) => [serverFileName(id), source] as const);
  const files: Files = new Map(servers);
  for (const [id, text] of await folder.imports()) files.set(importFileName(id), text);
  const settings = await folder.settings();
  if (settings) files.set(SETTINGS, settings);
  for (const [name, value] of Object.entries(folder.secrets()))
    if (value && !isLocalVariable(name)) files.set(SECRETS + name, value);
  return files;
}

/** Gives the names whose texts differ, and notes the others as agreed. */
function compare(local: Files, remote: Files, state: SyncState, { secrets }: SyncOptions): string[] {
  const differing: string[] = [];
  for (const name of new Set([...local.keys(), ...remote.keys(), ...state.names])) {
    if (local.get(name) === remote.get(name)) state.agree(name, local.get(name));
    else if (secrets || secretOf(name) === undefined) differing.push(name);
  }
  return differing.sort();
}

function settle(names: string[], from: Files, to: Files, state: SyncState): SyncChange[] {
  for (const name of names) state.agree(name, from.get(name));
  return names.map((name) => ({ name, change: !from.has(name) ? 'removed' : to.has(name) ? 'changed' : 'added' }));
}

const refusal = (cause: string, names: string[], remedy: string): PatchbayError =>
  new PatchbayError('conflict', `${cause}:\n${names.map((name) => `  ${name}\n`).join('')}${remedy}`);
