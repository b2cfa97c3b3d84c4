import type { Command } from 'commander';
import type { CheckReport } from '../../authoring/review/check-workspace.ts';
import { formatProblem, isError } from '../../workflow/definition/problems.ts';
import { printable, printJson, printTable } from '../output.ts';
import { findWorkspace, reportCommand, type WorkspaceOptions } from '../workspace-command.ts';

type CheckOptions = WorkspaceOptions & { strict?: boolean; against?: string; accept?: boolean; live?: boolean };

export function checkCommand(program: Command): void {
  reportCommand(program, 'check', 'check the files, without publishing them')
    .option('--strict', 'fail on warnings too')
    .option('--against <commit>', 'compare with this git commit, not with the live version')
    .option('--accept', 'note in accepted-changes.txt that the breaks and wider access found now are meant')
    .option('--live', 'connect to each database, and have it check every SQL statement without running it')
    .action(async (options: CheckOptions) => {
      const dir = findWorkspace(options);
      const [{ checkWorkspace }, { committedFiles, liveFiles }, { snapshotOf }, { FolderWorkspace }] =
        await Promise.all([
          import('../../authoring/review/check-workspace.ts'),
          import('../../authoring/review/earlier-files.ts'),
          import('../../authoring/review/scratch-runtime.ts'),
          import('../../runtime/workspace/folder-workspace.ts'),
        ]);
      const workspace = new FolderWorkspace(dir, process.env);
      const snapshot = await snapshotOf(workspace);
      const earlier = await (options.against ? committedFiles(dir, options.against) : liveFiles(snapshot));
      const { addAdminServer } = await import('../../serve/admin-server/admin-server.ts');
      const report = await checkWorkspace(snapshot, earlier.servers, addAdminServer, earlier.settings, options);
      const setElsewhere = options.live ? [] : workspace.variablesSetElsewhere();
      report.problems = report.problems.filter(({ unsetVariable = '' }) => !setElsewhere.includes(unsetVariable));
      const { ACCEPTED_FILE, AcceptedChanges } = await import('../../authoring/review/accepted-changes.ts');
      const list = new AcceptedChanges(dir, earlier, snapshot);
      if (options.accept) list.accept(report.problems);
      const accepted = report.problems.filter((problem) => list.has(problem));
      report.problems = report.problems.filter((problem) => !accepted.includes(problem));
      if (report.problems.some((problem) => options.strict || isError(problem))) process.exitCode = 1;
      if (options.json) return printJson({ ...report, accepted });
      for (const { file, message } of accepted)
        console.log(printable(`Accepted in ${ACCEPTED_FILE}: ${file}: ${message}`));
      printReport(report, snapshot.servers.size, options);
      if (options.strict && report.problems.some(({ isChange }) => isChange))
        console.log(`If those changes are meant, run this again with --accept, and commit ${ACCEPTED_FILE}.`);
    });
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function printReport({ problems, servers }: CheckReport, files: number, { live }: CheckOptions): void {
  if (problems.length > 0) console.error(`${printable(problems.map(formatProblem).join('\n'))}\n`);
  if (servers.length > 0) {
    printTable([
      ['SERVER', 'TOOLS', 'TOKENS (ESTIMATE)'],
      ...servers.map(({ id, tools, bySearch, tokens, partial }) => [
        id,
        bySearch ? `${tools}, by search` : String(tools),
        partial && tools === 0
          ? 'not known: hosted tools are not counted'
          : `about ${tokens.toLocaleString('en')}${partial ? ', without its hosted tools' : ''}`,
      ]),
    ]);
  }
  const errors = problems.filter(isError).length;
  const found = `${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}`;
  console.log(
    `${servers.length > 0 ? '\n' : ''}Checked ${counted(files, 'server file')}${live ? ' against the databases' : ''}: ${found}.`,
  );
}
