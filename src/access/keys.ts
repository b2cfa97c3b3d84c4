import { hash, randomBytes } from 'node:crypto';
import { PatchbayError } from '../base/errors.ts';
import { splitReference } from '../base/glob.ts';
import { suggestName } from '../base/nearest-name.ts';
import { REFERENCE_PATTERN } from '../base/server-id.ts';
import { findKey, insertKey, listKeys, revokeKey, setKeyLastUsed } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import type { KeyRow } from '../store/tables.ts';
import { Audit } from './audit.ts';
import { emailAddress } from './email-address.ts';
import { credentialsChanged, type Identity, issuedBy, localIdentity, type Person } from './identity.ts';
import { removeCredentials } from './personal-credentials.ts';

export interface KeyGrants {
  admin?: boolean;
  email?: string;
  groups?: string[];
  scopes?: string[];
  /** `<id>/<glob>` patterns. Without them the key reaches every tool but the admin ones. */
  allow?: string[];
}

export interface StoredGrants extends KeyGrants {
  /** Servers that `allow` names and that have been deleted. Their patterns count again only if they are put back. */
  suspended?: string[];
  issuers?: Person[];
}

export interface KeySummary extends StoredGrants {
  id: string;
  name: string;
  createdAt: string;
  expiresAt: string | null;
  /** To the minute. */
  lastUsedAt: string | null;
}

export const KEY_PREFIX = 'pb_';
const LONGEST_LIFE_MS = 3650 * 86_400_000;
/** How often a key that is in use is looked up again, and its use noted. */
export const KEY_RECHECK_MS = 60_000;

export const serverOf = (pattern: string): string => splitReference(pattern)[0];

const isoOf = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString());

/** API keys. Only their hashes are stored: a key has 192 random bits, so a plain SHA-256 cannot be reversed. */
export class Keys {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Gives the key itself, which cannot be had again. */
  async create(
    name: string,
    { expiresIn, ...grants }: KeyGrants & { expiresIn?: number } = {},
    by = localIdentity(),
  ): Promise<string> {
    if (!/^\S(.{0,62}\S)?$/u.test(name))
      throw new PatchbayError('invalid_request', "A key's name has 1 to 64 characters.");
    const unclear = grants.allow?.find((pattern) => !REFERENCE_PATTERN.test(pattern));
    if (unclear !== undefined) {
      throw new PatchbayError(
        'invalid_request',
        `"${unclear}" is not a pattern of tools. Write <id>/<glob>, such as shop/*.`,
      );
    }
    if (expiresIn !== undefined && !(expiresIn > 0 && expiresIn <= LONGEST_LIFE_MS))
      throw new PatchbayError('invalid_request', 'A key expires within 3650d, or never.');
    if (grants.email) grants.email = emailAddress(grants.email);
    const key = `${KEY_PREFIX}${randomBytes(24).toString('base64url')}`;
    const stored = JSON.stringify({ ...grants, issuers: issuedBy(by) } satisfies StoredGrants);
    const row = { id: randomBytes(6).toString('hex'), name, hash: hash('sha256', key), grants: stored };
    const times = { created_at: Date.now(), expires_at: expiresIn === undefined ? null : Date.now() + expiresIn };
    if (await insertKey(this.#store.db, { ...row, ...times })) {
      await new Audit(this.#store).record(by, 'key.created', name, grants);
      return key;
    }
    throw new PatchbayError(
      'conflict',
      `There is already a key named "${name}". Choose another name, or revoke that key.`,
    );
  }

  async list(): Promise<KeySummary[]> {
    const rows = await listKeys(this.#store.db);
    return rows.map(({ id, name, grants, created_at, expires_at, last_used_at }) => ({
      id,
      name,
      ...JSON.parse(grants),
      createdAt: new Date(created_at).toISOString(),
      expiresAt: isoOf(expires_at),
      lastUsedAt: isoOf(last_used_at),
    }));
  }

  async revoke(name: string, by = localIdentity()): Promise<void> {
    const key = (await this.list()).find((one) => one.name === name);
    if (key && (await revokeKey(this.#store.db, name))) {
      await credentialsChanged(this.#store.bus);
      await removeCredentials(this.#store, { caller_id: `key:${key.id}` }, by, 'the key was revoked');
      return new Audit(this.#store).record(by, 'key.revoked', name);
    }
    const names = (await this.list()).map((key) => key.name);
    throw new PatchbayError('not_found', `There is no key named "${name}". ${suggestName(name, names)}`.trimEnd());
  }

  async verify(key: string): Promise<Identity> {
    const row = await findKey(this.#store.db, 'hash', hash('sha256', key));
    if (!row || hasExpired(row)) {
      const cause = row ? `The key expired at ${isoOf(row.expires_at)}.` : 'The key is unknown or revoked.';
      throw new PatchbayError('unauthorized', `${cause} Make one with "patchbay keys create <name>".`);
    }
    const now = Date.now();
    // A store that fails is reported by the call's own record.
    if (now - (row.last_used_at ?? 0) >= KEY_RECHECK_MS) setKeyLastUsed(this.#store.db, row.id, now).catch(() => {});
    return identityOf(row);
  }

  /** `undefined` once the key has expired or been revoked. */
  async identityOf(id: string): Promise<Identity | undefined> {
    const row = await findKey(this.#store.db, 'id', id);
    return row && !hasExpired(row) ? identityOf(row) : undefined;
  }
}

const hasExpired = ({ expires_at }: KeyRow): boolean => expires_at !== null && expires_at <= Date.now();

function identityOf({ id, name, grants, expires_at }: KeyRow): Identity {
  const { admin, email, groups, scopes = [], allow, suspended = [], issuers }: StoredGrants = JSON.parse(grants);
  return {
    caller: { id: `key:${id}`, name, ...(email && { email }), ...(groups && { groups }), scopes, claims: {} },
    role: admin ? 'admin' : 'caller',
    allow: allow?.length ? allow.filter((pattern) => !suspended.includes(serverOf(pattern))) : undefined,
    expiresAt: expires_at ?? undefined,
    issuers,
  };
}
