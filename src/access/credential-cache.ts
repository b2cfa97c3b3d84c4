import { LRUCache } from 'lru-cache';
import { type Bus, RESYNC } from '../store/backend.ts';
import type { Identity } from './identity.ts';

export const CREDENTIALS_CHANGED = 'credentials-changed';
const MOST_CREDENTIALS = 50_000;

/** Makes every process check each key and token afresh. */
export const credentialsChanged = (bus: Bus): Promise<void> => bus.publish(CREDENTIALS_CHANGED);

/** Credentials that have been verified, kept in memory only, until they expire or any credential changes. */
export class CredentialCache<Known extends { identity: Identity }> {
  // Bounded by size, since a `max` would set its memory aside at start-up.
  readonly #known = new LRUCache<string, Known>({ maxSize: MOST_CREDENTIALS, sizeCalculation: () => 1 });
  readonly #bus: Bus;
  #generation = 0;

  constructor(bus: Bus) {
    this.#bus = bus;
    // A change may have been missed while the bus was away.
    for (const topic of [CREDENTIALS_CHANGED, RESYNC]) bus.subscribe(topic, () => this.clear());
  }

  /** Gives nothing while a revocation could have gone unheard. */
  get(credential: string, now: number): Known | undefined {
    if (performance.now() >= this.#bus.currentUntil) return undefined;
    const known = this.#known.get(credential);
    return known && now < (known.identity.expiresAt ?? Number.POSITIVE_INFINITY) ? known : undefined;
  }

  /** What is found while a revocation comes in may be stale already, so it is not kept. */
  async fill(credential: string, lookUp: () => Promise<Known>): Promise<Known> {
    const generation = this.#generation;
    const known = await lookUp();
    if (generation === this.#generation) this.#known.set(credential, known);
    return known;
  }

  clear(): void {
    this.#generation++;
    this.#known.clear();
  }
}
