import type { Command } from 'commander';
import { localIdentity } from '../../access/identity.ts';
import { namedServer } from '../server-argument.ts';
import { openRuntime, stopRequested, type WorkspaceOptions, workspaceCommand } from '../workspace-command.ts';

export function stdioCommand(program: Command): void {
  workspaceCommand(program, 'stdio <id>', 'serve one server on standard input and output')
    .option('--as <email>', 'the caller that steps see')
    .action(async (id: string, options: WorkspaceOptions & { as?: string }) => {
      const [runtime, { serveOverStdio }] = await Promise.all([
        openRuntime(options, { level: 'info' }),
        import('../../serve/mcp/stdio.ts'),
      ]);
      try {
        namedServer(runtime, id);
        void runtime.catalog.endpoint(id)?.ready();
        await (await import('../../runtime/stay-up.ts')).prepareForCalls(runtime, { schedules: false });
        await runtime.watch();
        await Promise.race([serveOverStdio(runtime, id, localIdentity(options.as)), stopRequested()]);
      } finally {
        await runtime.close();
        process.stdin.destroy();
      }
    });
}
