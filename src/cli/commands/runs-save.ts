import type { Command } from 'commander';
import { printable, printJson } from '../output.ts';
import { reportCommand, shownPath, type WorkspaceOptions, withStorage } from '../workspace-command.ts';

export function saveRunCommand(runs: Command): void {
  reportCommand(runs, 'save <run>', 'write a run to tests/, for "patchbay test" to replay')
    .option('--name <name>', 'what the test shows; it names the file too')
    .action((id: string, options: WorkspaceOptions & { name?: string }) =>
      withStorage(options, async (storage) => {
        const { saveTest } = await import('../../authoring/replay/save-test.ts');
        const { file, notes } = await saveTest(storage, id, options.name);
        if (options.json) printJson({ file, notes });
        else console.log(printable([`Wrote ${shownPath(options, storage.workspace.dir, file)}.`, ...notes].join('\n')));
      }),
    );
}
