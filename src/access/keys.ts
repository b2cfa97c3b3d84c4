import { hash, randomBytes } from 'node:crypto';
import { PatchbayError } from '../base/errors.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { Store } from '../store/store.ts';
import type { KeyRow } from '../store/tables.ts';
import type { Identity } from './identity.ts';

export interface KeyGrants {
  admin?: boolean;
  email?: string;
  /** `<id>/<glob>` patterns. Without them the key reaches every tool but the admin ones. */
  allow?: string[];
}

export interface KeySummary extends KeyGrants {
  id: string;
  name: string;
  createdAt: string;
}

const CHANGED = 'keys-changed';

/** API keys. Only their hashes are stored: a key has 192 random bits, so a plain SHA-256 cannot be reversed. */
export class Keys {
  readonly #store: Store;
  #known = new Map<string, Identity>();

  constructor(store: Store) {
    this.#store = store;
    store.bus.subscribe(CHANGED, () => {
      this.#known = new Map();
    });
  }

  /** Gives the key itself, which cannot be had again. */
  async create(name: string, grants: KeyGrants = {}): Promise<string> {
    if (!/^\S(.{0,62}\S)?$/u.test(name))
      throw new PatchbayError('invalid_request', "A key's name has 1 to 64 characters.");
    const unclear = grants.allow?.find((pattern) => !/^[a-z0-9*-]+\/.+$/.test(pattern));
    if (unclear !== undefined) {
      throw new PatchbayError(
        'invalid_request',
        `"${unclear}" is not a pattern of tools. Write <id>/<glob>, such as shop/*.`,
      );
    }
    const key = `pb_${randomBytes(24).toString('base64url')}`;
    const row = { id: randomBytes(6).toString('hex'), name, hash: hash('sha256', key), grants: JSON.stringify(grants) };
    const { numInsertedOrUpdatedRows } = await this.#store.db
      .insertInto('keys')
      .values({ ...row, created_at: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    if (numInsertedOrUpdatedRows) return key;
    throw new PatchbayError(
      'conflict',
      `There is already a key named "${name}". Choose another name, or revoke that key.`,
    );
  }

  async list(): Promise<KeySummary[]> {
    const rows = await this.#active().orderBy('created_at').execute();
    return rows.map(({ id, name, grants, created_at }) => ({
      id,
      name,
      ...JSON.parse(grants),
      createdAt: new Date(created_at).toISOString(),
    }));
  }

  async revoke(name: string): Promise<void> {
    const { numUpdatedRows } = await this.#store.db
      .updateTable('keys')
      .set({ revoked_at: Date.now() })
      .where('name', '=', name)
      .where('revoked_at', 'is', null)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows > 0) return this.#store.bus.publish(CHANGED);
    const names = (await this.list()).map((key) => key.name);
    throw new PatchbayError('not_found', `There is no key named "${name}". ${suggestName(name, names)}`.trimEnd());
  }

  /** Answers at once for a key that it has seen since the last revocation. */
  verify(key: string): Identity | Promise<Identity | undefined> {
    const digest = hash('sha256', key);
    return this.#known.get(digest) ?? this.#lookUp(digest);
  }

  async #lookUp(digest: string): Promise<Identity | undefined> {
    // A revocation during the query replaces the map, so a stale answer lands in one that is no longer read.
    const known = this.#known;
    const row = await this.#active().where('hash', '=', digest).executeTakeFirst();
    if (row) known.set(digest, identityOf(row));
    return known.get(digest);
  }

  #active() {
    return this.#store.db.selectFrom('keys').selectAll().where('revoked_at', 'is', null);
  }
}

function identityOf({ id, name, grants }: KeyRow): Identity {
  const { admin, email, allow }: KeyGrants = JSON.parse(grants);
  const caller = { id: `key:${id}`, name, ...(email && { email }), scopes: [], claims: {} };
  return { caller, role: admin ? 'admin' : 'caller', allow: allow?.length ? allow : undefined };
}
