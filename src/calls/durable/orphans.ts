import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { DurableRuns } from './durable-runs.ts';
import { credentialEnded } from './rights.ts';

/** The unfinished runs whose key was revoked, whose account was ended, or whose client was disconnected. */
export class Orphans {
  readonly #runs: DurableRuns;
  /** Who began each unfinished run. It is sealed together with the arguments, which may be large. */
  #callers = new Map<string, Identity>();

  constructor(runs: DurableRuns) {
    this.#runs = runs;
  }

  /** Stops them, and gives the ids of all the runs that are stopping. */
  async end(): Promise<Set<string>> {
    const { ledger, runtime } = this.#runs;
    const unfinished = ledger.db.selectFrom('durable_runs').select(['id', 'stop']).where('status', '=', 'running');
    const callers = new Map<string, Identity>();
    const stands = new Map<string, boolean>();
    const stopping = new Set<string>();
    for (const { id, stop } of await unfinished.execute()) {
      if (stop) stopping.add(id);
      const identity = stop ? undefined : (this.#callers.get(id) ?? (await this.#callerOf(id)));
      if (!identity) continue;
      callers.set(id, identity);
      const credential = JSON.stringify([
        identity.caller.id,
        identity.epoch,
        identity.grant,
        identity.caller.claims.client_id,
      ]);
      if (!stands.has(credential)) stands.set(credential, !!(await runtime.access.asItStands(identity)));
      if (stands.get(credential)) continue;
      stopping.add(id);
      await this.#runs.stop(id, credentialEnded().message);
    }
    this.#callers = callers;
    return stopping;
  }

  /** A run that was sealed under another secret ends when it is next due. */
  async #callerOf(id: string): Promise<Identity | undefined> {
    try {
      return (await this.#runs.ledger.origin(id)).identity;
    } catch (error) {
      if (error instanceof PatchbayError && error.code === 'interrupted') return undefined;
      throw error;
    }
  }
}
