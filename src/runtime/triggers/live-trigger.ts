import { matchesGlob } from '../../base/glob.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { TriggerDefinition } from '../../workflow/definition/load-triggers.ts';
import { triggerCallerId } from '../../workflow/definition/trigger-kinds.ts';

/** A trigger with the version of the server that it is in. */
export interface LiveTrigger extends TriggerDefinition {
  /** `<server>/<name>`. */
  id: string;
  callerId: string;
  server: LiveServer;
}

export const triggersOf = (server: LiveServer): LiveTrigger[] =>
  (server.definition?.triggers ?? []).map((trigger) => ({
    ...trigger,
    id: `${server.id}/${trigger.name}`,
    callerId: triggerCallerId(server.id, trigger.name),
    server,
  }));

export const isEnabled = ({ server, settings }: LiveTrigger): boolean =>
  !server.settings.disabled && !settings.disabled;

export const enabledTriggers = (catalog: Catalog): LiveTrigger[] =>
  [...catalog.servers.values()].flatMap(triggersOf).filter(isEnabled);

/** Whether an `on` trigger listens to this server, and to this tool if the event has one. */
export function hears({ server: own, settings }: LiveTrigger, server: string, tool?: string): boolean {
  const { servers = [own.id], tools = ['*'] } = settings;
  const names = own.definition?.tools.filter(({ name }) => name === tool).map(({ key }) => key) ?? [];
  return (
    servers.some((pattern) => matchesGlob(pattern, server)) &&
    (tool === undefined || tools.some((pattern) => [tool, ...names].some((name) => matchesGlob(pattern, name))))
  );
}
