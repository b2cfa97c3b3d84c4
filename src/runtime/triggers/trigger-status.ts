import type { RunSummary } from '../../store/run-record.ts';
import type { TriggerKind } from '../../workflow/definition/trigger-kinds.ts';
import type { Runtime } from '../runtime.ts';
import { isEnabled, triggersOf } from './live-trigger.ts';

export interface TriggerStatus {
  /** `<server>/<name>`. */
  id: string;
  kind: TriggerKind;
  tool: string;
  enabled: boolean;
  /** The cron line with its zone, the webhook's address, or the event. */
  when: string;
  next: string | undefined;
  lastRun: Pick<RunSummary, 'id' | 'status' | 'startedAt'> | undefined;
}

export async function triggerStatuses({ catalog, store, baseUrl }: Runtime): Promise<TriggerStatus[]> {
  const statuses: TriggerStatus[] = [];
  for (const trigger of [...catalog.servers.values()].flatMap(triggersOf)) {
    const { id, kind, tool, name, schedule, server, settings, callerId } = trigger;
    const { runs } = await store.runs.list({ caller: callerId, server: server.id, tool }, { limit: 1 });
    const [lastRun] = runs.map(({ id, status, startedAt }) => ({ id, status, startedAt }));
    const enabled = isEnabled(trigger);
    const address = `${baseUrl}/s/${server.id}/hooks/${name}`;
    const when = schedule ? `${schedule.line} (${schedule.timezone})` : (settings.on ?? address);
    statuses.push({ id, kind, tool, enabled, when, next: enabled ? schedule?.upcoming(1)[0] : undefined, lastRun });
  }
  return statuses;
}
