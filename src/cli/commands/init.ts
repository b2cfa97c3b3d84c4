import { resolve } from 'node:path';
import type { Command } from 'commander';
import { type WorkspaceOptions, workspaceCommand } from '../workspace-command.ts';

export function initCommand(program: Command): void {
  workspaceCommand(program, 'init [dir]', 'write the starter workspace').action(
    async (given: string | undefined, options: WorkspaceOptions) => {
      const dir = given ?? options.dir;
      const { writeStarter } = await import('../../runtime/workspace/write-starter.ts');
      writeStarter(resolve(dir ?? '.'));
      console.log(
        `Wrote the starter workspace in ${resolve(dir ?? '.')}. Serve it with: patchbay serve${dir ? ` --dir ${dir}` : ''}`,
      );
    },
  );
}
