import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { localIdentity } from '../../access/identity.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { printable, printJson, printTable } from '../output.ts';
import { reportCommand, stopRequested, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';
import { parseObject } from './call.ts';

const POLL_MS = 50;

export function triggersCommand(program: Command): void {
  const triggers = program.command('triggers').description('list the schedules, webhooks and events, or fire one');
  reportCommand(triggers, 'list', 'list each trigger with its next time and its last run', { isDefault: true }).action(
    (options: WorkspaceOptions) => withRuntime(options, (runtime) => list(runtime, options)),
  );
  reportCommand(triggers, 'run', 'fire a trigger once, now')
    .argument('<id/name>', "the server's id and the trigger's name")
    .argument('[json]', 'fields of the event, over those of a sample; - reads them from standard input', '{}')
    .action((id: string, json: string, options: WorkspaceOptions) =>
      withRuntime(options, (runtime) => run(runtime, id, json, options)),
    );
}

async function list(runtime: Runtime, { json }: WorkspaceOptions): Promise<void> {
  const statuses = await (await import('../../runtime/triggers/trigger-status.ts')).triggerStatuses(runtime);
  if (json) return printJson(statuses);
  if (statuses.length === 0) return console.log('No server file has "triggers".');
  printTable([
    ['TRIGGER', 'TOOL', 'WHEN', 'NEXT', 'LAST RUN'],
    ...statuses.map(({ id, tool, when, enabled, next = '', lastRun }) => [
      id,
      tool,
      when,
      enabled ? next : 'disabled',
      lastRun ? `${lastRun.startedAt} ${lastRun.status}` : '',
    ]),
  ]);
}

async function run(runtime: Runtime, id: string, json: string, options: WorkspaceOptions): Promise<void> {
  const example = `Give the event as one JSON object in single quotes, such as '{"body": {"id": 7}}'.`;
  const event = await parseObject(json === '-' ? await text(process.stdin) : json, runtime, example);
  const { runNow } = await import('../../runtime/triggers/run-now.ts');
  const runId = await runNow(runtime, id, localIdentity(), event);
  const stopped = stopRequested().then(() => true);
  let record = await runtime.store.runs.get(runId);
  while (record?.status === 'running' && !(await Promise.race([stopped, sleep(POLL_MS, false)])))
    record = await runtime.store.runs.get(runId);
  const { status, error, result } = record ?? {};
  if (options.json) printJson({ run: runId, status, result, error });
  else console.log(printable(`${status}${error ? `: ${error.message}` : ''}\nSee: patchbay runs show ${runId}`));
  if (status !== 'ok') process.exitCode = error ? 1 : 2;
}
