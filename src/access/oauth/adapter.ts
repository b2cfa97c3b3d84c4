import { type Adapter, type AdapterPayload, errors } from 'oidc-provider';
import type { OAuthItems } from './items.ts';
import { LARGEST_FOR_STRANGERS, requestAddress, tooLarge } from './strangers.ts';

/** What is stored before anyone has signed in: registrations, requests for access, and the ids of clients' assertions. */
const OPEN_KINDS = ['Client', 'Interaction', 'ReplayDetection'];
const KEPT_FOR_STRANGERS_MS = 24 * 3_600_000;

const nothing = async (): Promise<undefined> => undefined;

/** Keeps one kind of the authorization server's records in the store, where every replica finds them. */
export function storeAdapter(items: OAuthItems, kind: string): Adapter {
  return {
    async upsert(id, payload, expiresIn) {
      // Who is signed in is the console's session to say, so each request for access comes to the consent page.
      if (kind === 'Session') return;
      const lifeMs = kind === 'Client' ? KEPT_FOR_STRANGERS_MS : Number(expiresIn) * 1000;
      const address = OPEN_KINDS.includes(kind) ? requestAddress.getStore() : undefined;
      if (address === undefined) return items.save(kind, id, payload, lifeMs);
      if (Buffer.byteLength(JSON.stringify(payload)) > LARGEST_FOR_STRANGERS)
        throw new (kind === 'Client' ? errors.InvalidClientMetadata : errors.InvalidRequest)(tooLarge);
      await items.save(kind, id, payload, Math.min(lifeMs, KEPT_FOR_STRANGERS_MS), address);
    },
    async find(id) {
      const item = await items.find(kind, id);
      return item && ({ ...item, ...(kind !== 'Client' && { jti: id }) } as AdapterPayload);
    },
    async consume(id) {
      if (!(await items.consume(kind, id))) throw new errors.InvalidGrant('it was used by another request');
    },
    destroy: (id) => (kind === 'Grant' ? items.removeGrant(id) : items.remove(kind, id)),
    revokeByGrantId: (grantId) => items.removeGrant(grantId),
    findByUid: nothing,
    findByUserCode: nothing,
  };
}
