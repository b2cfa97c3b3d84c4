import { isDeepStrictEqual } from 'node:util';
import { matchesGlob } from '../../base/glob.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { TriggerDefinition } from '../../workflow/definition/load-triggers.ts';
import type { Widening } from './weakened-workflows.ts';

const enabledIn = (server: LiveServer | undefined): TriggerDefinition[] =>
  server?.definition?.triggers.filter(({ settings }) => !settings.disabled) ?? [];

const webhookOf = ({ settings: { webhook } }: TriggerDefinition) => (typeof webhook === 'object' ? webhook : {});

function cause({ kind, hmac, settings }: TriggerDefinition): string {
  if (kind === 'webhook') return hmac ? 'for anyone who has its secret' : 'for a delivery with a key';
  return kind === 'schedule' ? 'on a schedule' : `on ${settings.on}`;
}

/** Each trigger is a way in that asks no caller's rights. */
export function* widenedTriggers(live: LiveServer | undefined, next: LiveServer): Generator<Widening> {
  for (const trigger of enabledIn(next)) {
    const { name, path, tool, settings } = trigger;
    const before = enabledIn(live).find((other) => other.name === name);
    if (!before || before.tool !== tool || cause(before) !== cause(trigger)) {
      yield [path, `the trigger "${name}" now runs "${tool}" ${cause(trigger)}`];
      continue;
    }
    const [was, is] = [webhookOf(before), webhookOf(trigger)];
    if (was.hmac?.secret !== is.hmac?.secret) yield [[...path, 'webhook'], `"${name}" now trusts another secret`];
    if ((is.repeats && !was.repeats) || (was.id && !is.id))
      yield [[...path, 'webhook'], `"${name}" may now run again for a delivery that is repeated`];
    if (before.settings.if !== undefined && !isDeepStrictEqual(before.settings.if, settings.if))
      yield [[...path, 'if'], `"${name}" no longer has the same "if"`];
    const heard = before.settings.servers ?? [next.id];
    const added = settings.servers?.find((id) => !heard.some((pattern) => matchesGlob(pattern, id)));
    if (added) yield [[...path, 'servers'], `"${name}" now hears the events of ${added}`];
  }
}
