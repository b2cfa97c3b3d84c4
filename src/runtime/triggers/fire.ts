import type { Caller } from '../../base/caller.ts';
import { messageOf, type PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { queuedRows } from '../../calls/durable/queued-run.ts';
import type { StoredCall } from '../../calls/durable/run-states.ts';
import { storeError } from '../../store/store-error.ts';
import { type Claim, queueRuns } from '../../store/triggers.ts';
import { EVENT_META } from '../../workflow/definition/trigger-kinds.ts';
import type { Runtime } from '../runtime.ts';
import type { LiveTrigger } from './live-trigger.ts';

/** A run that a trigger is about to start. */
export interface Firing {
  id: string;
  startedAt: number;
  call: StoredCall;
}

export const toolRequest = (name: string, args: PlainObject, event?: PlainObject) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: args, _meta: event && { [EVENT_META]: event } },
});

/**
 * `undefined` when the trigger's `if` says no. An expression that fails gives a run that fails, so that it is seen.
 * `actor` is whoever set it off, who then cannot be its approver.
 */
export function prepareFiring(
  { store, catalog }: Runtime,
  trigger: LiveTrigger,
  event: PlainObject,
  actor?: Caller,
): Firing | undefined {
  const { server, kind, name, callerId } = trigger;
  // A service's tool may be named by its key, and `toolRules` may have changed any tool.
  const { name: tool = trigger.tool, adjustments } =
    catalog.composition.find(`${server.id}/${trigger.tool}`)?.tool ?? {};
  let args: PlainObject | undefined = {};
  let failure: PatchbayError | undefined;
  try {
    args = trigger.argsFor(event);
  } catch (error) {
    failure = toPatchbayError(error);
  }
  if (!args) return undefined;
  const startedAt = Date.now();
  const call: StoredCall = {
    server: server.id,
    version: server.version,
    tool,
    args,
    // No group and no scope: wherever else rights are asked, it has those of any caller.
    identity: { caller: { id: callerId, scopes: [], claims: {} }, role: 'caller', actor },
    client: { via: 'trigger', name: kind === 'on' ? 'event' : kind },
    request: toolRequest(tool, args, event),
    whole: true,
    capabilities: undefined,
    adjustments,
    isTool: true,
    hasOutputSchema: false,
    trigger: {
      name,
      failure: failure && { code: failure.code, message: `In the trigger "${name}": ${failure.message}` },
    },
  };
  return { id: store.runIds.next(startedAt), startedAt, call };
}

/** Stores the runs if the claim succeeds, and has them started. False, with nothing stored, if another process was first. */
export async function fire(runtime: Runtime, claim: Claim, firings: (Firing | undefined)[]): Promise<boolean> {
  const { store, durable, log } = runtime;
  const runs = await durable.load();
  const wanted = firings.filter((firing) => firing !== undefined);
  const rows = await Promise.all(wanted.map(({ id, startedAt, call }) => queuedRows(runs.states, id, startedAt, call)));
  const stored = await queueRuns(store.db, claim, rows).catch((error) => {
    throw storeError(error, "store the trigger's run");
  });
  for (const { id } of stored ? wanted : []) {
    // After a failure here, the sweep finds the run.
    runs.ensureOwner(id).catch((error) => log.debug(`Run ${id} could not be started yet: ${messageOf(error)}`));
  }
  return stored;
}

/** Runs that an event started give no events, so that no chain of triggers can feed itself. */
export const startedByEvent = (client: { via: string; name?: string }): boolean =>
  client.via === 'trigger' && client.name === 'event';
