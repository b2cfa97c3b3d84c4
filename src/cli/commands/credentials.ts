import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { localIdentity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { splitReference } from '../../base/glob.ts';
import { printJson, printTable } from '../output.ts';
import {
  reportCommand,
  type WorkspaceOptions,
  withRuntime,
  withStorage,
  workspaceCommand,
} from '../workspace-command.ts';
import { minuteOf } from './keys.ts';

const operations = () => import('../../runtime/operations/own-credentials.ts');

export function credentialsCommand(program: Command): void {
  const command = program.command('credentials').description("list and remove callers' own credentials, or set yours");
  reportCommand(command, 'list', 'list who has connected what').action((options: WorkspaceOptions) =>
    withStorage(options, async (storage) => {
      const list = await (await operations()).listConnected(storage);
      if (options.json) return printJson(list);
      if (list.length === 0) return console.log('Nobody has connected an account of their own.');
      const rows = list.map((one) => [
        `${one.server}/${one.connection}`,
        one.caller,
        one.callerId,
        minuteOf(one.connectedAt) + (one.refused ? ', since refused' : ''),
      ]);
      printTable([['CONNECTION', 'CALLER', 'ID', 'CONNECTED'], ...rows]);
    }),
  );

  workspaceCommand(
    command,
    'set <id/connection>',
    'read your own token from standard input, for "call", "chat" and "stdio"',
  )
    .option('--as <email>', 'for the commands that are run with this --as')
    .action((reference: string, options: WorkspaceOptions & { as?: string }) =>
      withRuntime(options, async (runtime) => {
        const { pasteToken, slotFor } = await operations();
        const identity = localIdentity(options.as);
        const slot = slotFor(runtime, identity, ...splitReference(reference));
        if (process.stdin.isTTY) console.error('Paste the token, then press Enter and Ctrl-D.');
        await pasteToken(runtime, identity, slot, await text(process.stdin));
        console.log(`Connected ${reference}.`);
      }),
    );

  workspaceCommand(command, 'remove <id/connection>', 'disconnect a caller')
    .option('--caller <id>', 'an id from "credentials list"', 'local')
    .action((reference: string, options: WorkspaceOptions & { caller: string }) =>
      withStorage(options, async ({ store }) => {
        const { removeCredentials } = await import('../../access/personal-credentials.ts');
        const [server, connection] = splitReference(reference);
        if (!(await removeCredentials(store, { caller_id: options.caller, server, connection }, localIdentity()))) {
          const cause = `${options.caller} is not connected to ${reference}.`;
          throw new PatchbayError('not_found', `${cause} "patchbay credentials list" gives the ids.`);
        }
        console.log(`Disconnected ${options.caller} from ${reference}.`);
      }),
    );
}
