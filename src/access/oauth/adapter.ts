import { type Adapter, type AdapterPayload, errors } from 'oidc-provider';
import type { OAuthItems } from './items.ts';

/** Anyone may register a client, so one that nobody lets in is soon forgotten. */
const UNUSED_CLIENT_MS = 24 * 3_600_000;

const nothing = async (): Promise<undefined> => undefined;

/** Keeps one kind of the authorization server's records in the store, where every replica finds them. */
export function storeAdapter(items: OAuthItems, kind: string): Adapter {
  return {
    async upsert(id, payload, expiresIn) {
      // Who is signed in is the console's session to say, so each request for access comes to the consent page.
      if (kind === 'Session') return;
      await items.save(kind, id, payload, kind === 'Client' ? UNUSED_CLIENT_MS : Number(expiresIn) * 1000);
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
