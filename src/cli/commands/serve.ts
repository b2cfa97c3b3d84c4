import { randomBytes } from 'node:crypto';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LogOptions } from '../../base/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { serverStatuses } from '../../runtime/server-status.ts';
import { printTable } from '../output.ts';
import { openRuntime, stopRequested, type WorkspaceOptions, workspaceCommand } from '../workspace-command.ts';

interface ServeOptions extends WorkspaceOptions {
  port: number;
  host: string;
  logFormat: LogOptions['format'];
  logLevel: LogOptions['level'];
}

const LINK_LIFE_MS = 24 * 3_600_000;

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

export function serveCommand(program: Command): void {
  workspaceCommand(program, 'serve', 'serve every server over HTTP, with the console')
    .option('--port <number>', 'the port; 0 picks a free one', parsePort, 3000)
    .option('--host <address>', 'the address to listen on; 0.0.0.0 lets other machines in', '127.0.0.1')
    .addOption(
      new Option('--log-format <format>', 'json writes one object a line')
        .choices(['text', 'json'])
        .default(process.env.NODE_ENV === 'production' ? 'json' : 'text'),
    )
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .action(serve);
}

async function serve(options: ServeOptions): Promise<void> {
  const stop = stopRequested();
  const [runtime, { listen }, { stayUp }] = await Promise.all([
    openRuntime(options, { format: options.logFormat, level: options.logLevel }),
    import('../../server/listen.ts'),
    import('../../runtime/stay-up.ts'),
  ]);
  const listening = await listen(runtime, options).catch(async (error) => {
    await runtime.close();
    throw error;
  });
  announce(runtime, listening.url, options.logFormat);
  await stayUp(runtime);
  await stop;
  await listening.close();
}

function announce(runtime: Runtime, url: string, format: LogOptions['format']): void {
  const { baseUrl, signer, workspace } = runtime;
  const servers = serverStatuses(runtime, baseUrl);
  const token = signer.sign('console-link', {
    nonce: randomBytes(12).toString('base64url'),
    expires: Date.now() + LINK_LIFE_MS,
  });
  const consoleLink = `${baseUrl}/#sign-in=${token}`;
  if (format === 'json') {
    // On standard output, apart from the log, which is often shipped to where more people can read it.
    console.log(JSON.stringify({ url, servers: servers.map((server) => server.url), console: consoleLink }));
    runtime.log.info(`Patchbay is serving at ${url}`, { url, servers: servers.length });
    return;
  }
  console.log(`Patchbay is serving ${workspace.dir} at ${url}\n`);
  printTable([
    ...servers.map(({ id, url: address, access, health }) => [
      `  ${id}`,
      address,
      health.status === 'disabled' ? 'disabled' : access,
    ]),
    ['  all together', `${baseUrl}/mcp`, ''],
  ]);
  console.log(`\nConsole (this link signs you in once): ${consoleLink}\n`);
}
