import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { PatchbayError } from '../../base/errors.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import { sameWorkspace, type WorkspaceOptions, withStorage, workspaceCommand } from '../workspace-command.ts';

export function newCommand(program: Command): void {
  const parent = program.command('new').description('write the start of something');
  workspaceCommand(
    parent,
    'service <id>',
    'write a TypeScript stdio service, and the server file that hosts it',
  ).action(newService);
}

async function newService(id: string, options: WorkspaceOptions): Promise<void> {
  const { scaffold } = await import('../../services/script/scaffold.ts');
  if (!SERVER_ID.test(id))
    throw new PatchbayError('invalid_request', `"${id}" cannot be a server's id. Use up to 24 of a-z, 0-9 and "-".`);
  const { scriptPath, script, serverFile } = scaffold(id);
  await withStorage(options, async ({ workspace, store }) => {
    const path = join(workspace.dir, scriptPath);
    const files = await workspace.servers();
    const taken = files.has(id) ? `servers/${id}.yaml` : existsSync(path) && scriptPath;
    if (taken)
      throw new PatchbayError('conflict', `${taken} exists already, and was left as it is. Choose another id.`);
    const { noteDeletions, takeId } = await import('../../access/reused-ids.ts');
    await noteDeletions(store, [...files.keys()]);
    for (const note of await takeId(store, id)) console.log(`Note: ${note}`);
    // The script comes first, since a running Patchbay starts it as soon as the server file appears.
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, script, { flag: 'wx' });
    await workspace.writeServer(id, serverFile, null);
  });
  console.log(`Wrote ${scriptPath} and servers/${id}.yaml. Try it:\n`);
  console.log(`  patchbay call ${id}/greet '{"name": "Ada"}'${sameWorkspace(options)}`);
}
