import type { Command } from 'commander';
import type { KeyGrants, Keys } from '../../access/keys.ts';
import { PatchbayError } from '../../base/errors.ts';
import { printJson, printTable } from '../output.ts';
import {
  reportCommand,
  type WorkspaceOptions,
  withRuntime,
  withStorage,
  workspaceCommand,
} from '../workspace-command.ts';

export const withKeys = (options: WorkspaceOptions, work: (keys: Keys) => Promise<void>): Promise<void> =>
  withStorage(options, async ({ store }) => work(new (await import('../../access/keys.ts')).Keys(store)));

type CreateOptions = WorkspaceOptions & KeyGrants & { group?: string[]; scope?: string[]; expires?: string };

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const minuteOf = (time: string | null): string => (time ? `${time.slice(0, 16)}Z` : 'never');

async function millisecondsIn(text: string): Promise<number> {
  const { data } = (await import('../../base/quantities.ts')).duration.safeParse(text);
  if (data !== undefined) return data;
  throw new PatchbayError(
    'invalid_request',
    `--expires takes a duration with its unit, such as 12h or 90d, not "${text}".`,
  );
}

export function keysCommand(program: Command): void {
  const command = program.command('keys').description('create, list and revoke API keys');
  workspaceCommand(command, 'create <name>', 'make a key and print it; it cannot be shown again')
    .option('--admin', 'also reach the API and the console')
    .option('--email <address>', 'what steps see as caller.email')
    .option('--allow <id/glob>', 'reach only these tools, such as shop/* (default: all but the admin ones)', collect)
    .option('--group <name>', 'a group that rules may name; repeat it for more', collect)
    .option('--scope <name>', 'a scope that rules may name; repeat it for more', collect)
    .option('--expires <duration>', 'stop working after this long, such as 12h or 90d (default: never)')
    .action((name: string, { admin, email, allow, group, scope, expires, ...options }: CreateOptions) =>
      withKeys(options, async (keys) => {
        const expiresIn = expires === undefined ? undefined : await millisecondsIn(expires);
        // If a file was replaced since it last loaded, the old server's keys end now, and this one is not among them.
        if (allow) await withRuntime(options, () => {});
        console.log(await keys.create(name, { admin, email, allow, groups: group, scopes: scope, expiresIn }));
      }),
    );
  reportCommand(command, 'list', 'list the keys that are not revoked').action((options: WorkspaceOptions) =>
    withKeys(options, async (keys) => {
      const list = await keys.list();
      if (options.json) return printJson(list);
      if (list.length === 0) return console.log('No keys. Make one with: patchbay keys create <name>');
      const rows = list.map((key) => [
        key.name,
        key.admin ? 'admin' : 'caller',
        key.email ?? '',
        key.createdAt.slice(0, 10),
        key.expiresAt && key.expiresAt < new Date().toISOString() ? 'expired' : minuteOf(key.expiresAt),
        minuteOf(key.lastUsedAt),
        key.allow?.join(' ') ?? '*/*',
        key.groups?.join(', ') ?? '',
      ]);
      printTable([['NAME', 'ROLE', 'EMAIL', 'CREATED', 'EXPIRES', 'LAST USED', 'TOOLS', 'GROUPS'], ...rows]);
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
