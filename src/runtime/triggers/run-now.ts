import type { Identity } from '../../access/identity.ts';
import { mayUse } from '../../access/rights.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Runtime } from '../runtime.ts';
import { fire, prepareFiring } from './fire.ts';
import { type LiveTrigger, triggersOf } from './live-trigger.ts';
import { sampleEvent } from './sample-event.ts';
import { claimExtraRun } from './scheduler.ts';

/** Whoever starts a trigger, by hand or with a key, must be allowed to call its tool. */
export function assertMayStart({ catalog }: Runtime, { id, server, tool }: LiveTrigger, identity: Identity): void {
  const entry = catalog.composition.find(`${server.id}/${tool}`);
  if (entry?.usableBy(identity) ?? mayUse(identity, server, { name: tool, key: tool })) return;
  throw new PatchbayError('forbidden', `Starting ${id} needs the right to call its tool. Ask an admin for it.`);
}

/** Fires `<server>/<name>` once, by hand, with this event or else a sample. Gives the run's id once it is stored. */
export async function runNow(runtime: Runtime, id: string, identity: Identity, event?: PlainObject): Promise<string> {
  const all = [...runtime.catalog.servers.values()].flatMap(triggersOf);
  const trigger = all.find((each) => each.id === id);
  if (!trigger) {
    const suggestion = suggestName(
      id,
      all.map((each) => each.id),
    );
    throw new PatchbayError('not_found', `There is no trigger ${id}. ${suggestion}`.trimEnd());
  }
  if (trigger.server.settings.disabled)
    throw new PatchbayError('conflict', `The server "${trigger.server.id}" is disabled. Enable it first.`);
  assertMayStart(runtime, trigger, identity);
  const { caller } = identity;
  const type = trigger.settings.on ?? (trigger.schedule ? 'schedule' : 'webhook');
  const given = {
    ...sampleEvent(runtime.baseUrl, trigger.server.id, type),
    ...event,
    sender: caller.name ?? caller.id,
  };
  const firing = prepareFiring(runtime, trigger, given, caller);
  if (!firing) throw new PatchbayError('conflict', `The "if" of ${id} is false for this event, so nothing ran.`);
  const claim = trigger.schedule ? await claimExtraRun(runtime, trigger, firing.id) : async () => true;
  if (await fire(runtime, claim, [firing])) return firing.id;
  throw new PatchbayError(
    'conflict',
    `${id} is running already, and a schedule does not overlap itself. Try again later.`,
  );
}
