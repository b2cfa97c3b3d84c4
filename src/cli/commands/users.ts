import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { AccountChanges, Accounts } from '../../access/accounts.ts';
import { plainEmail } from '../../access/email-address.ts';
import { localIdentity, ROLES, type Role } from '../../access/identity.ts';
import { printJson, printTable } from '../output.ts';
import { reportCommand, type WorkspaceOptions, withStorage, workspaceCommand } from '../workspace-command.ts';
import { collect, minuteOf, withKeys } from './keys.ts';

interface AccountOptions extends WorkspaceOptions {
  name?: string;
  role?: Role;
  group?: string[];
  /** False with `--no-groups`. */
  groups?: boolean;
  password?: boolean;
  passwordStdin?: boolean;
  disable?: boolean;
  enable?: boolean;
}

const withAccounts = (options: WorkspaceOptions, work: (accounts: Accounts) => Promise<void>): Promise<void> =>
  withStorage(options, async ({ store }) => work(new (await import('../../access/accounts.ts')).Accounts(store)));

const withFields = (command: Command): Command =>
  command
    .option('--name <name>', 'the name that people see')
    .addOption(new Option('--role <role>', 'what it may do; a new account is a caller').choices(ROLES))
    .option('--group <name>', 'a group that rules may name; repeat it for more', collect)
    .option('--password-stdin', 'read the password from standard input');

/** A password is never an argument, which other users of the machine could see. One that is made up is printed. */
async function change(options: AccountOptions, apply: (accounts: Accounts, changes: AccountChanges) => Promise<void>) {
  const { name, role, group, password, passwordStdin, disable, enable } = options;
  const made = password && !passwordStdin ? randomBytes(15).toString('base64url') : undefined;
  const changes = {
    name,
    role,
    groups: options.groups === false ? [] : group,
    password: passwordStdin ? (await text(process.stdin)).replace(/\r?\n$/, '') : made,
    disabled: disable ?? (enable ? false : undefined),
  };
  await withAccounts(options, (accounts) => apply(accounts, changes));
  if (made) console.log(made);
}

/** Whoever shuts a person out would take their keys to have ended too. */
function warnOfKeys(options: WorkspaceOptions, email: string): Promise<void> {
  return withKeys(options, async (keys) => {
    const names = (await keys.list()).filter((key) => key.email === plainEmail(email)).map(({ name }) => name);
    if (names.length > 0)
      console.error(
        `Keys with this address are left as they are: ${names.join(', ')}. End each with: patchbay keys revoke <name>`,
      );
  });
}

export function usersCommand(program: Command): void {
  const command = program.command('users').description('add, list, change and remove the accounts that can sign in');
  withFields(workspaceCommand(command, 'add <email>', 'make an account, and print a password for it'))
    .option('--no-password', 'it signs in through the provider only')
    .action((email: string, options: AccountOptions) =>
      change(options, (accounts, changes) => accounts.create(email, changes, localIdentity())),
    );
  withFields(workspaceCommand(command, 'set <email>', 'change an account'))
    .option('--no-groups', 'take it out of every group')
    .option('--password', 'make a new password and print it; this signs the account out everywhere')
    .addOption(new Option('--disable', 'sign it out everywhere, and keep it out').conflicts('enable'))
    .option('--enable', 'let it sign in again')
    .action(async (email: string, options: AccountOptions) => {
      await change(options, (accounts, changes) => accounts.update(email, changes, localIdentity()));
      // Standard output is kept for the password.
      console.error(`${options.disable ? 'Disabled' : 'Changed'} the account of ${email}.`);
      if (options.disable) await warnOfKeys(options, email);
    });
  reportCommand(command, 'list', 'list the accounts').action((options: WorkspaceOptions) =>
    withAccounts(options, async (accounts) => {
      const list = await accounts.list();
      if (options.json) return printJson(list);
      if (list.length === 0) return console.log('No accounts. Make one with: patchbay users add <email> --role admin');
      const rows = list.map(({ email, name, role, disabled, signedInAt, groups }) => [
        email,
        name ?? '',
        disabled ? 'disabled' : role,
        minuteOf(signedInAt),
        groups.join(', '),
      ]);
      printTable([['EMAIL', 'NAME', 'ROLE', 'LAST SIGN-IN', 'GROUPS'], ...rows]);
    }),
  );
  workspaceCommand(command, 'remove <email>', 'remove an account, with its sessions and tokens').action(
    async (email: string, options: WorkspaceOptions) => {
      await withAccounts(options, (accounts) => accounts.remove(email, localIdentity()));
      console.log(`Removed the account of ${email}.`);
      await warnOfKeys(options, email);
    },
  );
}
