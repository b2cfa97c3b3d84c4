import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Audit } from '../../access/audit.ts';
import { localIdentity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { assertMovable, moveStore } from '../../runtime/operations/move-store.ts';
import { FolderWorkspace } from '../../runtime/workspace/folder-workspace.ts';
import { isWorkspace } from '../../runtime/workspace/is-workspace.ts';
import { importOf, secretOf, serverOf } from '../../runtime/workspace/shared/file-names.ts';
import { openSharedStorage, type SharedStorage } from '../../runtime/workspace/shared/open-shared.ts';
import { pull, push, type SyncChange, type SyncOptions } from '../../runtime/workspace/shared/sync.ts';
import { invalidDefinition, isError } from '../../workflow/definition/problems.ts';
import { checkWorkspace } from '../review/check-workspace.ts';
import { snapshotOf } from '../review/scratch-runtime.ts';

export async function pushFolder(dir: string, options: SyncOptions): Promise<SyncChange[]> {
  const folder = await checkedFolder(dir);
  return withShared(folder, (shared) => pushAndAudit(folder, shared, options));
}

export function pullFolder(dir: string, options: SyncOptions): Promise<SyncChange[]> {
  const folder = new FolderWorkspace(dir, process.env);
  return withShared(folder, (shared) => {
    mkdirSync(join(dir, 'servers'), { recursive: true });
    return pull(folder, shared, options);
  });
}

export async function moveFolder(
  dir: string,
  newSecret: boolean,
): Promise<{ rows: Record<string, number>; files: SyncChange[] }> {
  const folder = await checkedFolder(dir);
  assertMovable(dir, (await folder.env()).PATCHBAY_SECRET, newSecret);
  return withShared(folder, async (shared) => ({
    rows: await moveStore(dir, shared.store),
    files: await pushAndAudit(folder, shared, { secrets: true }),
  }));
}

async function checkedFolder(dir: string): Promise<FolderWorkspace> {
  if (!isWorkspace(dir)) {
    throw new PatchbayError('not_found', `${dir} is not a workspace, so it has nothing to push. Name one with --dir.`);
  }
  const folder = new FolderWorkspace(dir, process.env);
  const { problems } = await checkWorkspace(await snapshotOf(folder), new Map());
  if (!problems.some(isError)) return folder;
  throw new PatchbayError('invalid_definition', `${invalidDefinition(problems).message}\nNothing was pushed.`);
}

async function withShared<Result>(
  folder: FolderWorkspace,
  work: (shared: SharedStorage) => Promise<Result>,
): Promise<Result> {
  const shared = await openSharedStorage(folder, await folder.env(), process.env);
  return work(shared).finally(() => shared.store.close());
}

async function pushAndAudit(folder: FolderWorkspace, shared: SharedStorage, options: SyncOptions) {
  const changes = await push(folder, shared, options);
  const audit = new Audit(shared.store);
  for (const { name, change } of changes) {
    if (importOf(name)) continue;
    const secret = secretOf(name);
    const action = secret ? 'secret.set' : change === 'removed' ? 'server.removed' : 'server.saved';
    await audit.record(localIdentity(), action, secret ?? serverOf(name) ?? name, { via: 'push' });
  }
  return changes;
}
