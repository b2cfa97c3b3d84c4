import { hasRole, type Identity } from '../../access/identity.ts';
import { mayReach, mayUse } from '../../access/rights.ts';
import { PatchbayError } from '../../base/errors.ts';
import { approversOf } from '../../catalog/tool-approvers.ts';
import { listUnfinishedRuns } from '../../store/durable/run-states.ts';
import type { AllowRule } from '../../workflow/definition/rule-schema.ts';
import type { DurableDependencies } from './dependencies.ts';
import type { DurableRuns } from './durable-runs.ts';
import type { SecondPerson } from './questions.ts';
import type { StoredCall } from './run-states.ts';

const REFUSED = 'The run did not go on, because ';
const refusal = (cause: string) => new PatchbayError('forbidden', `${REFUSED}${cause}.`);
const credentialEnded = (): PatchbayError => refusal("its caller's credential no longer works");

/** The error that ends a run which was asked to stop for this reason. */
export const stoppedFor = (reason: string): PatchbayError =>
  new PatchbayError(reason.startsWith(REFUSED) ? 'forbidden' : 'cancelled', reason);

/** Only a process that has a server's code, or its plug-ins, can judge and resume its runs. Another may have them. */
export const belongsElsewhere = (deps: DurableDependencies, { server, version, draft }: StoredCall): boolean =>
  !draft && (version === null ? !deps.catalog.servers.has(server) : deps.lacksPlugin(server));

/** The caller with today's rights, or the reason why its run may not continue. The rules it began under do not count. */
export async function recheckCaller(
  { currentIdentity, catalog, store }: DurableDependencies,
  call: StoredCall,
): Promise<Identity | PatchbayError> {
  const identity = await currentIdentity(call.identity);
  if (!identity) return credentialEnded();
  if (call.draft !== undefined) return identity;
  const server = catalog.servers.get(call.server);
  if (!server || server.settings.disabled) return refusal(`the server "${call.server}" was removed or disabled`);
  const began = server.version === call.version ? undefined : await store.versions.get(server.id, call.version ?? 0);
  if (began?.removed && began.source !== server.definition?.source)
    return refusal(`its server was deleted, and "${server.id}" is now another one`);
  // A trigger acts on its author's authority, as a `call` step does, for as long as the file has it.
  if (call.trigger) {
    const { name } = call.trigger;
    const remains = server.definition?.triggers.some((trigger) => trigger.name === name);
    return remains ? identity : refusal(`its trigger "${name}" was removed`);
  }
  const entry =
    catalog.composition.find(`${call.server}/${call.tool}`) ?? catalog.endpoint(call.server)?.entries.find(call.tool);
  const gone = { name: call.tool, key: call.tool };
  const allowed = call.isTool
    ? (entry?.usableBy(identity) ?? mayUse(identity, server, gone))
    : mayReach(identity, server);
  return allowed ? identity : refusal(`its caller may no longer use ${call.server}/${call.tool}`);
}

/** The question's approvers as its file names them now, so that someone taken off the list can no longer answer. */
export function approversToday({ catalog }: DurableDependencies, { call, name, approvers }: SecondPerson): AllowRule {
  const entry = catalog.composition.find(`${call.server}/${call.tool}`);
  return (entry && approversOf(entry)[name]) ?? approvers;
}

/** Run ids are not secret and anonymous callers share one id, so those must show the run's handle instead. */
export function assertMayActOn(callerId: string, identity: Identity, action: string): void {
  if (hasRole(identity, 'admin') || (identity.role && identity.caller.id === callerId)) return;
  throw new PatchbayError('forbidden', `Only a run's own caller or an admin can ${action} it.`);
}

/** Finds the unfinished runs whose key was revoked, whose account was ended, or whose client was disconnected. */
export class CallerCheck {
  readonly #runs: DurableRuns;
  /** Who began each unfinished run. It is cached, since reading it means decrypting the arguments too. */
  #callers = new Map<string, Identity>();

  constructor(runs: DurableRuns) {
    this.#runs = runs;
  }

  /** Gives the ids of all the runs that are stopping, for this reason or another. */
  async stopRevokedRuns(): Promise<Set<string>> {
    const { states, deps } = this.#runs;
    const callers = new Map<string, Identity>();
    const works = new Map<string, boolean>();
    const stopping = new Set<string>();
    for (const { id, stop } of await listUnfinishedRuns(states.db)) {
      if (stop) stopping.add(id);
      const identity = stop ? undefined : await this.callerOf(id);
      if (!identity) continue;
      callers.set(id, identity);
      const credential = JSON.stringify([
        identity.caller.id,
        identity.epoch,
        identity.grant,
        identity.caller.claims.client_id,
      ]);
      if (!works.has(credential)) works.set(credential, !!(await deps.currentIdentity(identity)));
      if (works.get(credential)) continue;
      stopping.add(id);
      await this.#runs.stop(id, credentialEnded().message);
    }
    this.#callers = callers;
    return stopping;
  }

  /** A run that was sealed under another secret ends when it is next due. */
  async callerOf(id: string): Promise<Identity | undefined> {
    try {
      return this.#callers.get(id) ?? (await this.#runs.states.storedCall(id)).identity;
    } catch (error) {
      if (error instanceof PatchbayError && error.code === 'interrupted') return undefined;
      throw error;
    }
  }
}
