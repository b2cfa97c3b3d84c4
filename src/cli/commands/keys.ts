import type { Command } from 'commander';
import type { KeyGrants, Keys } from '../../access/keys.ts';
import { printJson, printTable } from '../output.ts';
import { reportCommand, type WorkspaceOptions, withStorage, workspaceCommand } from '../workspace-command.ts';

const withKeys = (options: WorkspaceOptions, work: (keys: Keys) => Promise<void>): Promise<void> =>
  withStorage(options, async ({ store }) => work(new (await import('../../access/keys.ts')).Keys(store)));

export function keysCommand(program: Command): void {
  const command = program.command('keys').description('create, list and revoke API keys');
  workspaceCommand(command, 'create <name>', 'make a key and print it; it cannot be shown again')
    .option('--admin', 'also reach the API and the console')
    .option('--email <address>', 'what steps see as caller.email')
    .option(
      '--allow <id/glob>',
      'reach only these tools, such as shop/* (default: all but the admin ones)',
      (pattern, earlier: string[] = []) => [...earlier, pattern],
    )
    .action((name: string, { admin, email, allow, ...options }: WorkspaceOptions & KeyGrants) =>
      withKeys(options, async (keys) => console.log(await keys.create(name, { admin, email, allow }))),
    );
  reportCommand(command, 'list', 'list the keys that work').action((options: WorkspaceOptions) =>
    withKeys(options, async (keys) => {
      const list = await keys.list();
      if (options.json) return printJson(list);
      if (list.length === 0) return console.log('No keys. Make one with: patchbay keys create <name>');
      const rows = list.map((key) => [
        key.name,
        key.admin ? 'admin' : 'caller',
        key.email ?? '',
        key.createdAt.slice(0, 10),
        key.allow?.join(' ') ?? '*/*',
      ]);
      printTable([['NAME', 'ROLE', 'EMAIL', 'CREATED', 'TOOLS'], ...rows]);
    }),
  );
  workspaceCommand(command, 'revoke <name>', 'stop a key from working').action(
    (name: string, options: WorkspaceOptions) =>
      withKeys(options, async (keys) => {
        await keys.revoke(name);
        console.log(`Revoked the key "${name}".`);
      }),
  );
}
