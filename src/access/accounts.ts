import { randomBytes } from 'node:crypto';
import { PatchbayError } from '../base/errors.ts';
import {
  type AccountRow,
  deleteAccount,
  findAccount,
  hasAccounts,
  insertAccount,
  listAccounts,
  updateAccount,
} from '../store/accounts.ts';
import type { Store } from '../store/store.ts';
import { Audit } from './audit.ts';
import { emailAddress, plainEmail } from './email-address.ts';
import { credentialsChanged, type Identity, issuedBy, type Role } from './identity.ts';
import { OAuthItems } from './oauth/items.ts';
import { hashPassword, passwordMatches } from './passwords.ts';
import { removeCredentials } from './personal-credentials.ts';

export interface AccountChanges {
  name?: string;
  role?: Role;
  groups?: string[];
  password?: string;
  disabled?: boolean;
}

/** Someone whom an OpenID Connect provider has vouched for. */
export interface Vouched {
  /** The issuer and the provider's own id for them, which outlasts a change of address. */
  subject: string;
  email: string;
  name?: string;
  groups?: string[];
}

/** The people who can sign in. Each change is audited, and reaches their sessions and tokens at once. */
export class Accounts {
  readonly #store: Store;
  readonly #audit: Audit;

  constructor(store: Store) {
    this.#store = store;
    this.#audit = new Audit(store);
  }

  async list() {
    const rows = await listAccounts(this.#store.db);
    return rows.map((row) => ({
      id: row.id,
      email: row.email,
      name: row.name,
      role: row.role as Role,
      groups: JSON.parse(row.group_names) as string[],
      hasPassword: row.password !== null,
      disabled: row.disabled === 1,
      signedInAt: row.signed_in_at === null ? null : new Date(row.signed_in_at).toISOString(),
    }));
  }

  anyExist(): Promise<boolean> {
    return hasAccounts(this.#store.db);
  }

  async create(address: string, fields: AccountChanges, by: Identity): Promise<void> {
    const email = emailAddress(address);
    const { role = 'caller', groups = [] } = fields;
    const defaults = { id: randomBytes(8).toString('hex'), role, group_names: '[]', disabled: 0, valid_from: 0 };
    const row = { ...defaults, ...(await columnsOf(fields)), ...issuersOf(fields, by), email, created_at: Date.now() };
    if (!(await insertAccount(this.#store.db, row)))
      throw new PatchbayError('conflict', `There is already an account for ${email}.`);
    await this.#audit.record(by, 'account.created', email, { role, groups });
  }

  async update(address: string, changes: AccountChanges, by: Identity): Promise<void> {
    const { id, email, role } = await this.#named(address);
    if (changes.disabled || (changes.role ?? role) !== role) refuseOwn(id, by, 'disable or change the role of');
    const columns = await columnsOf(changes);
    if (Object.keys(columns).length === 0) throw new PatchbayError('invalid_request', 'Name something to change.');
    // A new password from its owner proves nothing: whoever knew the old one could have set it.
    const isOwn = by.caller.id === `user:${id}`;
    await updateAccount(this.#store.db, id, { ...columns, ...(!isOwn && issuersOf(changes, by)) });
    if (columns.valid_from) await new OAuthItems(this.#store).removeAllOf(`user:${id}`);
    await credentialsChanged(this.#store.bus);
    await this.#audit.record(by, 'account.changed', email, { ...changes, password: changes.password && 'changed' });
  }

  async remove(address: string, by: Identity): Promise<void> {
    const { id, email } = await this.#named(address);
    refuseOwn(id, by, 'remove');
    await deleteAccount(this.#store.db, id);
    await new OAuthItems(this.#store).removeAllOf(`user:${id}`);
    await removeCredentials(this.#store, { caller_id: `user:${id}` }, by, 'the account was removed');
    await this.#audit.record(by, 'account.removed', email);
  }

  /** `undefined` once the account is disabled or removed. */
  async identityOf(id: string): Promise<Identity | undefined> {
    const row = await findAccount(this.#store.db, 'id', id);
    return row && !row.disabled ? identityOf(row) : undefined;
  }

  /** `undefined` for every kind of refusal, so that none tells which accounts exist. */
  async withPassword(address: string, password: string): Promise<Identity | undefined> {
    const row = await this.#byEmail(address);
    const matches = await passwordMatches(password, row?.password);
    return row && matches && !row.disabled ? this.#signedIn(row, {}) : undefined;
  }

  /** The first sign-in ties an account to its subject, so that whoever gets the address later does not get the account. */
  async vouchedFor(person: Vouched, roleIfNew: Role | undefined): Promise<Identity> {
    const { subject, email, name, groups } = person;
    let row = (await findAccount(this.#store.db, 'subject', subject)) ?? (await this.#byEmail(email));
    if (!row && roleIfNew) {
      const self = { caller: { id: subject, email, scopes: [], claims: {} }, role: undefined };
      await this.create(email, { role: roleIfNew, groups }, self);
      row = await this.#byEmail(email);
    }
    if (!row || row.disabled || (row.subject ?? subject) !== subject)
      throw new PatchbayError('forbidden', `${email} has no account here that can sign in. Ask an admin for one.`);
    const identity = await this.#signedIn(row, { subject, ...(await columnsOf({ name, groups })) });
    if (JSON.stringify(identity.caller.groups) !== row.group_names) await credentialsChanged(this.#store.bus);
    return identity;
  }

  async #signedIn(row: AccountRow, learned: Partial<AccountRow>): Promise<Identity> {
    const columns = { ...learned, signed_in_at: Date.now() };
    await updateAccount(this.#store.db, row.id, columns);
    return identityOf({ ...row, ...columns });
  }

  async #named(address: string): Promise<AccountRow> {
    const row = await this.#byEmail(address);
    if (row) return row;
    throw new PatchbayError('not_found', `There is no account for ${address}. "patchbay users list" shows them.`);
  }

  #byEmail(address: string): Promise<AccountRow | undefined> {
    return findAccount(this.#store.db, 'email', plainEmail(address));
  }
}

function refuseOwn(id: string, by: Identity, verb: string): void {
  if (by.caller.id === `user:${id}`)
    throw new PatchbayError('conflict', `You cannot ${verb} your own account. Ask another admin.`);
}

async function columnsOf({ name, role, groups, password, disabled }: AccountChanges): Promise<Partial<AccountRow>> {
  return {
    ...(name !== undefined && { name: name.trim() || null }),
    ...(role && { role }),
    ...(groups && { group_names: JSON.stringify(groups) }),
    ...(password !== undefined && { password: await hashPassword(password) }),
    ...(disabled !== undefined && { disabled: Number(disabled) }),
    ...((disabled || password !== undefined) && { valid_from: Date.now() }),
  };
}

const issuersOf = ({ password }: AccountChanges, by: Identity): Partial<AccountRow> =>
  password === undefined ? {} : { issuers: JSON.stringify(issuedBy(by) ?? []) };

function identityOf({ id, email, name, role, group_names, valid_from, issuers }: AccountRow): Identity {
  const groups: string[] = JSON.parse(group_names);
  const caller = { id: `user:${id}`, name: name ?? email, email, groups, scopes: [], claims: {} };
  return { caller, role: role as Role, epoch: valid_from, issuers: issuers ? JSON.parse(issuers) : undefined };
}
