import { type Command, InvalidArgumentError, Option } from 'commander';
import { PatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import { RUN_STATUSES, type RunSummary } from '../../store/run-record.ts';
import type { RunFilter } from '../../store/run-slices.ts';
import { printJson, printTable, writeLine } from '../output.ts';
import { formatMilliseconds, printRecord } from '../print-record.ts';
import { reportCommand, type WorkspaceOptions, withStorage } from '../workspace-command.ts';
import { runActions } from './runs-actions.ts';
import { promoteRunCommand } from './runs-promote.ts';
import { saveRunCommand } from './runs-save.ts';

type ListOptions = WorkspaceOptions & RunFilter & { limit: number };

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

export function runsCommand(program: Command): void {
  const runs = program.command('runs').description('list, show and export the records of calls');
  reportCommand(runs, 'list', 'list runs, newest first (the default)', { isDefault: true })
    .option('--server <id>', 'only this server')
    .option('--tool <name>', 'only this tool')
    .addOption(new Option('--status <status>', 'only this status').choices(RUN_STATUSES))
    .option('--caller <name>', 'only this caller, by the name in the list or by id')
    .option('--search <text>', 'only runs whose record holds this text')
    .option('--limit <count>', 'how many to list', parseCount, 20)
    .action(listRuns);
  reportCommand(runs, 'show <run>', "show a run's whole request, each step and the result").action(showRun);
  reportCommand(runs, 'export', 'print every record as JSON Lines, oldest first').action((options: WorkspaceOptions) =>
    withStorage(options, async ({ store }) => {
      for await (const record of store.runs.all()) if (!(await writeLine(writeJson(record)))) return;
    }),
  );
  saveRunCommand(runs);
  promoteRunCommand(runs);
  runActions(runs);
}

function listRuns({ server, tool, status, search, limit, ...options }: ListOptions): Promise<void> {
  return withStorage(options, async ({ store }) => {
    const { callerIdOf } = await import('../../store/run-names.ts');
    const caller = options.caller && (await callerIdOf(store.db, options.caller));
    const runs: RunSummary[] = [];
    for await (const run of store.runs.summaries({ server, tool, status, caller, search }, Math.min(limit, 1000))) {
      if (runs.push(run) === limit) break;
    }
    if (options.json) return printJson(runs);
    if (runs.length === 0) return console.log('No runs.');
    printTable([
      ['RUN', 'STARTED', 'STATUS', 'TOOL', 'TOOK', 'CALLER', 'ARGUMENTS'],
      ...runs.map((run) => [
        run.id,
        `${run.startedAt.slice(0, 19)}Z`,
        run.status,
        `${run.calledOn ?? run.server}/${run.tool}`,
        formatMilliseconds(run.durationMs),
        run.caller.name ?? run.caller.id,
        run.argsPreview.length > 60 ? `${run.argsPreview.slice(0, 59)}…` : run.argsPreview,
      ]),
    ]);
  });
}

function showRun(id: string, options: WorkspaceOptions): Promise<void> {
  return withStorage(options, async ({ store }) => {
    const record = await store.runs.get(id);
    if (!record) throw new PatchbayError('not_found', `There is no run "${id}". "patchbay runs" lists them.`);
    if (options.json) console.log(writeJson(record, 2));
    else printRecord(record);
  });
}
