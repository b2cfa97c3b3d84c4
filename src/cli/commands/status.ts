import type { Command } from 'commander';
import type { Runtime } from '../../runtime/runtime.ts';
import type { ServerStatus } from '../../runtime/server-status.ts';
import { printable, printJson, printTable } from '../output.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

const LOG_LINES = 5;
/** A report that waits a minute for one silent service helps nobody: it is shown as starting. */
const START_WAIT_MS = 10_000;

export function statusCommand(program: Command): void {
  reportCommand(program, 'status', "show every server's health").action((options: WorkspaceOptions) =>
    withRuntime(options, async (runtime) => {
      const { askForStatus } = await import('../../runtime/live-status.ts');
      const live = await askForStatus(runtime);
      const servers = live ?? (await startAndLook(runtime));
      if (options.json) printJson(servers);
      else printReport(servers, live !== undefined);
    }),
  );
}

async function startAndLook(runtime: Runtime): Promise<ServerStatus[]> {
  const { serverStatuses } = await import('../../runtime/server-status.ts');
  const servers = [...runtime.catalog.servers.values()];
  const providers = servers.flatMap((server) => server.providers);
  // No call has used a connection yet, so nothing is known of any.
  const connections = servers
    .flatMap(({ settings, definition }) => (settings.disabled ? [] : (definition?.connections ?? [])))
    .filter(({ kind }) => kind.freeToTest);
  await Promise.all([
    ...providers.map((provider) => provider.ready?.(START_WAIT_MS)),
    Promise.allSettled(connections.map((connection) => connection.health.observe(() => connection.get().test()))),
  ]);
  return serverStatuses(runtime, runtime.baseUrl);
}

function printReport(servers: ServerStatus[], live: boolean): void {
  printTable([
    ['SERVER', 'STATUS', 'TOOLS', 'LATENCY', 'ADDRESS'],
    ...servers.map(({ id, health: { status, latencyMs }, tools, url }) => [
      id,
      status,
      String(tools),
      latencyMs === undefined ? '' : `${latencyMs} ms`,
      url,
    ]),
  ]);
  for (const { id, health } of servers) {
    const { status, lastError, nextTry, log = [] } = health;
    if (status === 'healthy' || status === 'disabled') continue;
    const seconds = nextTry && Math.max(0, Math.ceil((Date.parse(nextTry) - Date.now()) / 1000));
    const lines = [
      `\n${id}: ${lastError ?? 'It has not answered yet.'}`,
      ...(live && nextTry ? [`  Next try in ${seconds} s.`] : []),
      ...log
        .filter((line) => line !== lastError)
        .slice(-LOG_LINES)
        .map((line) => `  | ${line}`),
    ];
    console.log(printable(lines.join('\n')));
  }
  if (!live) console.log('\nNothing serves this workspace now. "patchbay serve" does.');
}
