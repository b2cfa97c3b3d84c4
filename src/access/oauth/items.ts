import { hash } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { credentialsChanged } from '../credential-cache.ts';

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

interface ItemRow {
  /** A hash, since the id of a code or a token is the credential itself. */
  id: string;
  kind: string;
  payload: string;
  grant_id: string | null;
  /** The caller that it acts for, or the stranger that it is stored for. */
  lookup: string | null;
  consumed_at: number | null;
  expires_at: number | null;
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
    const columns = {
      payload: JSON.stringify(item),
      grant_id: kind === 'Grant' ? id : (item.grantId ?? null),
      lookup: address === undefined ? (item.accountId ?? null) : `stranger ${address}`,
      expires_at: Date.now() + lifeMs,
    };
    await this.#db.deleteFrom('oauth_items').where('expires_at', '<', Date.now()).execute();
    await this.#db
      .insertInto('oauth_items')
      .values({ id: rowId(kind, id), kind, ...columns })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(columns))
      .execute();
    if (address !== undefined) await this.#trimStrangers(kind);
  }

  /** Room is made at the cost of whichever address holds the most, so a flood pushes out only its own. */
  async #trimStrangers(kind: string): Promise<void> {
    const theirs = this.#db.selectFrom('oauth_items').where('kind', '=', kind).where('lookup', 'like', 'stranger %');
    const shares = await theirs
      .select(({ fn }) => ['lookup', fn.countAll().as('held'), fn.min('expires_at').as('oldest')])
      .groupBy('lookup')
      .orderBy('held', 'desc')
      .orderBy('oldest')
      .execute();
    const excess = shares.reduce((sum, { held }) => sum + Number(held), -MOST_FOR_STRANGERS);
    if (excess <= 0) return;
    const oldest = theirs
      .select('id')
      .where('lookup', '=', shares[0]?.lookup ?? '')
      .orderBy('expires_at')
      .limit(excess);
    await this.#db.deleteFrom('oauth_items').where('id', 'in', oldest).execute();
  }

  async saveUnlessPresent(kind: string, id: string, item: Item): Promise<void> {
    await this.#db
      .insertInto('oauth_items')
      .values({ id: rowId(kind, id), kind, payload: JSON.stringify(item) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async find(kind: string, id: string): Promise<Item | undefined> {
    const row = await this.#live().where('id', '=', rowId(kind, id)).executeTakeFirst();
    return (
      row && { ...JSON.parse(row.payload), ...(row.consumed_at && { consumed: Math.floor(row.consumed_at / 1000) }) }
    );
  }

  /** True for just one of any number of requests, on any number of replicas. */
  async consume(kind: string, id: string): Promise<boolean> {
    const { numUpdatedRows } = await this.#db
      .updateTable('oauth_items')
      .set({ consumed_at: Date.now() })
      .where('id', '=', rowId(kind, id))
      .where('consumed_at', 'is', null)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0;
  }

  /** Keeps what the person was shown, for their list of clients, and keeps the client registered while the grant lasts. */
  async noteConsent(grantId: string, consent: Consent & { accountId: string; clientId: string }): Promise<void> {
    await this.save('Consent', grantId, { ...consent, grantId, connectedAt: new Date().toISOString() }, GRANT_LIFE_MS);
    const expires_at = Date.now() + GRANT_LIFE_MS;
    const client = rowId('Client', consent.clientId);
    await this.#db.updateTable('oauth_items').set({ expires_at, lookup: null }).where('id', '=', client).execute();
  }

  async remove(kind: string, id: string): Promise<void> {
    await this.#db.deleteFrom('oauth_items').where('id', '=', rowId(kind, id)).execute();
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
    const grants = await this.#live().where('kind', '=', 'Grant').where('lookup', '=', callerId).execute();
    return grants.some((row) => (grantId ? row.grant_id === grantId : JSON.parse(row.payload).clientId === clientId));
  }

  /** Ends the grants that are for one address, and gives their clients' names. */
  async removeAllAt(path: string): Promise<string[]> {
    const rows = await this.#live().where('kind', '=', 'Consent').where('payload', 'like', `%${path}%`).execute();
    const consents = rows
      .map(({ payload }): Consent & { grantId: string } => JSON.parse(payload))
      .filter(({ resources }) => resources.some((resource) => resource.replace(/\/$/, '').endsWith(path)));
    for (const { grantId } of consents) await this.removeGrant(grantId);
    return consents.map(({ name }) => name);
  }

  /** The clients that a person has let in, newest first. `id` is the grant's. */
  async clientsOf(callerId: string): Promise<(Consent & { id: string; connectedAt: string })[]> {
    const consents = this.#live().where('kind', '=', 'Consent').where('lookup', '=', callerId);
    return (await consents.orderBy('expires_at', 'desc').execute()).map(({ payload }) => {
      const { grantId, name, returnsTo, resources, connectedAt } = JSON.parse(payload);
      return { id: grantId, name, returnsTo, resources, connectedAt };
    });
  }

  async #revoke(column: 'grant_id' | 'lookup', value: string): Promise<void> {
    await this.#db.deleteFrom('oauth_items').where(column, '=', value).execute();
    await credentialsChanged(this.#store.bus);
  }

  #live() {
    return this.#db
      .selectFrom('oauth_items')
      .selectAll()
      .where((where) => where.or([where('expires_at', 'is', null), where('expires_at', '>', Date.now())]));
  }

  get #db() {
    return this.#store.db.withTables<{ oauth_items: ItemRow }>();
  }
}
