import type { Command } from 'commander';
import { formatProblem, isError } from '../../definition/problems.ts';
import { printJson } from '../output.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

export function checkCommand(program: Command): void {
  reportCommand(program, 'check', 'check every server file').action((options: WorkspaceOptions) =>
    withRuntime(options, ({ reloader }) => {
      const problems = [...reloader.files.values()].flatMap((file) => file.problems);
      if (options.json) printJson({ problems });
      else for (const problem of problems) console.error(formatProblem(problem));
      if (problems.some(isError)) process.exitCode = 1;
      else if (!options.json) console.log(`${reloader.files.size} server files are valid.`);
    }),
  );
}
