// Shared with the browser, so it imports nothing.

/** The key that makes a trigger of each kind, with the settings that only that kind has. */
export const TRIGGER_KINDS = {
  schedule: ['timezone', 'catchUp'],
  webhook: [],
  on: ['servers', 'tools', 'after'],
} as const;
export type TriggerKind = keyof typeof TRIGGER_KINDS;

export const EVENT_NAMES = ['tool.failing', 'tool.recovered', 'service.down', 'question.asked'] as const;
export type EventName = (typeof EVENT_NAMES)[number];

export const triggerKindsIn = (entry: object): TriggerKind[] =>
  (Object.keys(TRIGGER_KINDS) as TriggerKind[]).filter((kind) => kind in entry);

export const TRIGGER_CALLER = 'trigger:';
export const triggerCallerId = (server: string, name: string): string => `${TRIGGER_CALLER}${server}/${name}`;

/** Where the request of a trigger's run keeps the event, in `params._meta`. */
export const EVENT_META = 'patchbay/event';

/** The name of the server's own trigger that this caller is, if it is one. */
export function triggerNameOf(callerId: string, server: string): string | undefined {
  const prefix = triggerCallerId(server, '');
  return callerId.startsWith(prefix) ? callerId.slice(prefix.length) : undefined;
}
