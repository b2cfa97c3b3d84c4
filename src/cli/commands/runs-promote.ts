import { type Command, InvalidArgumentError } from 'commander';
import type { Choice, Offer } from '../../authoring/importers/query/arguments.ts';
import { PatchbayError } from '../../base/errors.ts';
import { printable, printJson, printTable } from '../output.ts';
import { reportCommand, shownPath, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

type PromoteOptions = WorkspaceOptions & {
  name?: string;
  description?: string;
  arg?: Choice | false;
  dryRun?: boolean;
};

function addChoice(text: string, chosen: Choice | false | undefined): Choice {
  const [, number, name] = /^(\d+)(?:=(.+))?$/.exec(text) ?? [];
  if (!number)
    throw new InvalidArgumentError(
      "Give a literal's number and a name, as in 1=country. --dry-run lists the literals.",
    );
  return [...(chosen || []), { literal: Number(number), name }];
}

export function promoteRunCommand(runs: Command): void {
  reportCommand(runs, 'promote <run>', "save a run's query as a tool with arguments, and write its test")
    .option('--name <tool>', "the new tool's name")
    .option('--description <text>', 'what it tells a model')
    .option('--arg <number=name>', 'make this literal an argument; repeatable (default: filters and limits)', addChoice)
    .option('--no-arg', 'keep every literal as it is')
    .option('--dry-run', 'list the literals, and save nothing')
    .action(promote);
}

function promote(id: string, { name, description, arg, dryRun, ...options }: PromoteOptions): Promise<void> {
  return withRuntime(options, async (runtime) => {
    const { localIdentity } = await import('../../access/identity.ts');
    const { offerLiterals, promoteQuery } = await import('../../authoring/importers/query/promote-query.ts');
    const [identity, choice] = [localIdentity(), arg === false ? [] : arg];
    if (dryRun) {
      const offer = await offerLiterals(runtime, id, identity, choice);
      return options.json ? printJson(offer) : printLiterals(offer.literals);
    }
    if (name === undefined) throw new PatchbayError('invalid_request', 'Name the new tool with --name.');
    const requester = { identity, via: 'cli', keepsTests: true };
    const saved = await promoteQuery(runtime, id, { name, description, arguments: choice }, requester);
    if (options.json) return printJson(saved);
    printLiterals(saved.literals);
    const shown = (file: string): string => shownPath(options, runtime.workspace.dir, file);
    const added = `Added ${saved.tool} to ${shown(`servers/${saved.server}.yaml`)}.`;
    const wrote = saved.test.file ? [`Wrote ${shown(saved.test.file)}.`] : [];
    const lines = [added, ...wrote, ...saved.notes];
    console.log(printable(lines.join('\n')));
  });
}

function printLiterals(literals: Offer[]): void {
  if (literals.length === 0) {
    console.log('The statement has no literals.');
    return;
  }
  const rows = literals.map(({ number, before, text, name, chosen }) => [
    String(number),
    `…${before.slice(-24)}`,
    text.replace(/\s+/g, ' ').replace(/(?<=^.{40}).+/u, '…'),
    chosen ? name : '(kept)',
  ]);
  printTable([['#', 'AFTER', 'LITERAL', 'ARGUMENT'], ...rows]);
}
