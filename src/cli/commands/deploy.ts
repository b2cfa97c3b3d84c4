import { resolve } from 'node:path';
import type { Command } from 'commander';
import { envFileName } from '../../base/paths.ts';
import type { SyncChange, SyncOptions } from '../../runtime/workspace/shared/sync.ts';
import { printJson, printTable } from '../output.ts';
import {
  findWorkspace,
  reportCommand,
  type WorkspaceOptions,
  withStorage,
  workspaceCommand,
} from '../workspace-command.ts';

const deployment = () => import('../../authoring/publish/deployment.ts');

export function deployCommands(program: Command): void {
  reportCommand(program, 'push', "copy this folder's files to the shared database, where every replica serves them")
    .option('--force', 'overwrite what changed in the database since the last push or pull')
    .option('--no-secrets', 'leave out the variables in .env')
    .action(async (options: WorkspaceOptions & SyncOptions) => {
      const changes = await (await deployment()).pushFolder(findWorkspace(options), options);
      printChanges(changes, options, 'The database has these files already.');
    });

  reportCommand(program, 'pull', "copy the shared database's files to this folder")
    .option('--force', 'overwrite files that changed on both sides')
    .option('--secrets', 'also write the stored secrets to .env')
    .action(async (options: WorkspaceOptions & SyncOptions) => {
      const changes = await (await deployment()).pullFolder(findWorkspace(options), options);
      printChanges(changes, options, 'Nothing has changed in the database.');
    });

  reportCommand(program, 'move', 'copy the embedded store and the files to a new shared database')
    .option('--new-secret', 'use a new PATCHBAY_SECRET, and give up what the old one encrypted')
    .action(async (options: WorkspaceOptions & { newSecret?: boolean }) => {
      const moved = await (await deployment()).moveFolder(findWorkspace(options), !!options.newSecret);
      if (options.json) return printJson(moved);
      const { runs, keys } = moved.rows;
      console.log(`Moved the store, with ${runs} records and ${keys} keys. The embedded one is left as it was.`);
      printChanges(moved.files, options, 'The database had the files already.');
    });

  reportCommand(
    program,
    'backup <file>',
    'write the store, the files and the secrets to one file, even while serving',
  ).action((file: string, options: WorkspaceOptions) =>
    withStorage(options, async (storage) => {
      const summary = await (await import('../../runtime/operations/backup.ts')).backUp(storage, resolve(file));
      if (options.json) return printJson({ file: resolve(file), ...summary });
      console.log(`Wrote ${resolve(file)}: the store and ${summary.files} files. It holds secrets, so keep it safe.`);
      for (const name of summary.leftOut) console.error(`${name} was left out, since it is not a plain file.`);
    }),
  );

  workspaceCommand(program, 'restore <file>', 'make an empty folder into the workspace that a backup holds').action(
    async (file: string, { dir = '.' }: WorkspaceOptions) => {
      await (await import('../../runtime/operations/restore.ts')).restore(resolve(file), resolve(dir));
      console.log(`Restored the workspace in ${resolve(dir)}. Serve it with: patchbay serve --dir ${dir}`);
    },
  );
}

function printChanges(changes: SyncChange[], { json }: WorkspaceOptions, none: string): void {
  if (json) printJson(changes);
  else if (changes.length === 0) console.log(none);
  else printTable(changes.map(({ name, change }) => [change, name.replace(/^\.env(?=:)/, envFileName)]));
}
