import type { Command } from 'commander';
import { printJson } from '../output.ts';
import { findWorkspace, reportCommand, type WorkspaceOptions } from '../workspace-command.ts';

export function secretCommand(program: Command): void {
  const command = program.command('secret').description('replace PATCHBAY_SECRET');
  reportCommand(command, 'rotate', 'encrypt everything that is stored under the new secret').action(
    async (options: WorkspaceOptions) => {
      const { rotateSecret } = await import('../../runtime/operations/rotate-secret.ts');
      const rotation = await rotateSecret(findWorkspace(options));
      if (rotation.unreadable > 0) process.exitCode = 1;
      if (options.json) return printJson(rotation);
      console.log(`Stored values encrypted again: ${rotation.resealed}.`);
      if (rotation.unreadable > 0)
        console.error(
          `Left as they are, since neither secret opens them: ${rotation.unreadable}. Check the old secret.`,
        );
      else if (rotation.generated) console.log('The new secret is in .patchbay/secret.');
      else console.log('Remove PATCHBAY_PREVIOUS_SECRET once callers have fetched the runs that began before now.');
    },
  );
}
