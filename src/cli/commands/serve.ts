import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../base/errors.ts';
import type { LogOptions } from '../../base/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { serverStatuses } from '../../runtime/server-status.ts';
import { usesSharedDatabase } from '../../runtime/workspace/is-workspace.ts';
import type { Listening } from '../../serve/http/listen.ts';
import { printTable } from '../output.ts';
import { openRuntime, stopRequested, type WorkspaceOptions, workspaceCommand } from '../workspace-command.ts';

interface ServeOptions extends WorkspaceOptions {
  port: number;
  host: string;
  logFormat: LogOptions['format'];
  logLevel: LogOptions['level'];
  logCalls?: boolean;
  create?: boolean;
  shutdownDelay?: number;
  drain?: number;
}

const LINK_LIFE_MS = 24 * 3_600_000;
/** Watching files and starting services wait this long, so that the first calls do not wait for them. */
const FIRST_CALLS_MS = 300;
/** A replica is behind a load balancer, which needs a moment to notice that it is leaving. */
const BALANCER_MS = 2000;

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

function parseSeconds(text: string): number {
  if (!/^\d{1,5}(\.\d+)?s?$/.test(text)) throw new InvalidArgumentError('Give a number of seconds, such as 10.');
  return Number.parseFloat(text) * 1000;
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
    .option('--create', 'if the folder is not a workspace, make it an empty one')
    .option('--log-calls', 'log a line for each call')
    .option(
      '--shutdown-delay <seconds>',
      'serve on this long after /readyz starts to fail (default: 2 for a replica, else 0)',
      parseSeconds,
    )
    .option('--drain <seconds>', 'at shutdown, how long calls in flight may take (default: 20)', parseSeconds)
    .action(serve);
}

async function serve(options: ServeOptions): Promise<void> {
  const stop = stopRequested();
  // A replica has no files of its own, and its disk may be read-only.
  if (options.create && !usesSharedDatabase(options.dir ?? '.'))
    mkdirSync(join(options.dir ?? '.', 'servers'), { recursive: true });
  const [runtime, { listen }, { prepareForCalls }] = await Promise.all([
    openRuntime(options, { format: options.logFormat, level: options.logLevel }),
    import('../../serve/http/listen.ts'),
    import('../../runtime/stay-up.ts'),
  ]);
  let listening: Listening | undefined;
  const balanced = runtime.store.backend.kind === 'postgres' ? BALANCER_MS : 0;
  try {
    await prepareForCalls(runtime);
    runtime.wrappers.configure({ callLog: options.logCalls });
    // When a collection finds many calls in flight, V8 decides that their objects are long-lived, and from then on each
    // call's garbage waits for a full collection. Without that, the hosted workload serves a third more calls.
    setFlagsFromString('--no-allocation-site-pretenuring');
    listening = await listen(runtime, options);
    await (await import('../../runtime/live-status.ts')).answerStatusRequests(runtime);
    // This one is for memory: V8 lets a small heap grow fourfold between full collections, which long replies soon fill.
    setFlagsFromString('--heap-growing-percent=40');
    announce(runtime, listening.url, options.logFormat);
    const stoppedEarly = await Promise.race([stop.then(() => true), sleep(FIRST_CALLS_MS, false)]);
    if (!stoppedEarly) await settleIn(runtime);
    await stop;
    runtime.log[options.logFormat === 'json' ? 'info' : 'debug']('Shutting down.');
  } finally {
    await listening?.close({ delayMs: options.shutdownDelay ?? balanced, lingerMs: balanced, drainMs: options.drain });
    await runtime.close();
  }
}

async function settleIn(runtime: Runtime): Promise<void> {
  const { log, store, workspace, plugins } = runtime;
  await (await import('../../runtime/stay-up.ts')).startBackgroundWork(runtime);
  if (store.backend.kind !== 'sqlite') return;
  // Git ignores the schema for YAML editors, so a fresh clone has none, and an upgrade changes it.
  const writeSchema = (): Promise<void> =>
    import('../../runtime/workspace/editor-schema.ts')
      .then(({ writeEditorSchema }) => writeEditorSchema(workspace.dir, plugins.kinds))
      .catch((error) => log.warn(`The schema for YAML editors was not written: ${messageOf(error)}`));
  plugins.onKindsChanged = writeSchema;
  await writeSchema();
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
