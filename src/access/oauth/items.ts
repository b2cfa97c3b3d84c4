import { hash } from 'node:crypto';
import {
  consumeOAuthRow,
  deleteOAuthRows,
  findOAuthRow,
  insertOAuthRow,
  listOAuthRowsContaining,
  listOAuthRowsOf,
  strangerAt,
  trimStrangersRows,
  updateOAuthRow,
  upsertOAuthRow,
} from '../../store/oauth-items.ts';
import type { Store } from '../../store/store.ts';
import { credentialsChanged } from '../identity.ts';

/** The fields of the authorization server's records that Patchbay reads itself. */
interface Item {
  accountId?: string;
  clientId?: string;
  grantId?: string;
  aud?: string | string[];
  exp?: number;
  [field: string]: unknown;
}

export interface Consent {
  name: string;
  returnsTo: string;
  resources: string[];
}

export const GRANT_LIFE_MS = 365 * 86_400_000;

/** Of each kind that anyone can have stored. A real client's lasts only the minutes until a person lets it in. */
export const MOST_FOR_STRANGERS = 1000;

const rowId = (kind: string, id: string): string => hash('sha256', `${kind}:${id}`);

/** All that the built-in authorization server remembers: clients, requests, grants, codes and tokens. */
export class OAuthItems {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** `address` is that of a stranger for whom it is stored. */
  async save(kind: string, id: string, { jti: _id, ...item }: Item, lifeMs: number, address?: string): Promise<void> {
    await upsertOAuthRow(this.#store.db, {
      id: rowId(kind, id),
      kind,
      payload: JSON.stringify(item),
      grant_id: kind === 'Grant' ? id : (item.grantId ?? null),
      lookup: address === undefined ? (item.accountId ?? null) : strangerAt(address),
      expires_at: Date.now() + lifeMs,
    });
    if (address !== undefined) await trimStrangersRows(this.#store.db, kind, MOST_FOR_STRANGERS);
  }

  async saveUnlessPresent(kind: string, id: string, item: Item): Promise<void> {
    await insertOAuthRow(this.#store.db, { id: rowId(kind, id), kind, payload: JSON.stringify(item) });
  }

  async find(kind: string, id: string): Promise<Item | undefined> {
    const row = await findOAuthRow(this.#store.db, rowId(kind, id));
    return (
      row && { ...JSON.parse(row.payload), ...(row.consumed_at && { consumed: Math.floor(row.consumed_at / 1000) }) }
    );
  }

  /** True for just one of any number of requests, on any number of replicas. */
  consume(kind: string, id: string): Promise<boolean> {
    return consumeOAuthRow(this.#store.db, rowId(kind, id));
  }

  /** Keeps what the person was shown, for their list of clients, and keeps the client registered while the grant lasts. */
  async noteConsent(grantId: string, consent: Consent & { accountId: string; clientId: string }): Promise<void> {
    await this.save('Consent', grantId, { ...consent, grantId, connectedAt: new Date().toISOString() }, GRANT_LIFE_MS);
    const expires_at = Date.now() + GRANT_LIFE_MS;
    await updateOAuthRow(this.#store.db, rowId('Client', consent.clientId), { expires_at, lookup: null });
  }

  async remove(kind: string, id: string): Promise<void> {
    await deleteOAuthRows(this.#store.db, 'id', rowId(kind, id));
    if (kind === 'AccessToken') await credentialsChanged(this.#store.bus);
  }

  /** The grant, with every code and token that came of it. */
  removeGrant(grantId: string): Promise<void> {
    return this.#revoke('grant_id', grantId);
  }

  removeAllOf(callerId: string): Promise<void> {
    return this.#revoke('lookup', callerId);
  }

  /** Whether a person's client still has this grant or, if none is named, any. */
  async isConnected(callerId: string, clientId: string, grantId: string | undefined): Promise<boolean> {
    const grants = await listOAuthRowsOf(this.#store.db, 'Grant', callerId);
    return grants.some((row) => (grantId ? row.grant_id === grantId : JSON.parse(row.payload).clientId === clientId));
  }

  /** Ends the grants that are for one address, and gives their clients' names. */
  async removeAllAt(path: string): Promise<string[]> {
    const rows = await listOAuthRowsContaining(this.#store.db, 'Consent', path);
    const consents = rows
      .map(({ payload }): Consent & { grantId: string } => JSON.parse(payload))
      .filter(({ resources }) => resources.some((resource) => resource.replace(/\/$/, '').endsWith(path)));
    for (const { grantId } of consents) await this.removeGrant(grantId);
    return consents.map(({ name }) => name);
  }

  /** The clients that a person has let in, newest first. `id` is the grant's. */
  async clientsOf(callerId: string): Promise<(Consent & { id: string; connectedAt: string })[]> {
    return (await listOAuthRowsOf(this.#store.db, 'Consent', callerId)).map(({ payload }) => {
      const { grantId, name, returnsTo, resources, connectedAt } = JSON.parse(payload);
      return { id: grantId, name, returnsTo, resources, connectedAt };
    });
  }

  async #revoke(column: 'grant_id' | 'lookup', value: string): Promise<void> {
    await deleteOAuthRows(this.#store.db, column, value);
    await credentialsChanged(this.#store.bus);
  }
}
