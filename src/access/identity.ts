import type { Caller } from '../base/caller.ts';
import type { Bus } from '../store/backend.ts';
import { plainEmail } from './email-address.ts';

export const ROLES = ['caller', 'viewer', 'editor', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** A verified caller with what its credential allows. */
export interface Identity {
  readonly caller: Caller;
  /** `undefined` without a credential. */
  readonly role: Role | undefined;
  /** Set when the credential reaches only some tools, as `<id>/<glob>` patterns. */
  readonly allow?: readonly string[];
  /** When the credential stops working, if it does. */
  readonly expiresAt?: number;
  /** For an account: a new password starts a new epoch, and ends whatever began in the old one. */
  readonly epoch?: number;
  /** For a client that a person let in: the grant, which ends when the client is disconnected. */
  readonly grant?: string;
  /** It holds a token of the company's provider, which could be asked for more scopes. */
  readonly fromProvider?: boolean;
  /** The person who made the call in this caller's name, as an admin can in Debug. */
  readonly actor?: Caller;
  /** Who made the key or set the password, and who did so for them. Any of them could be the one who is using it. */
  readonly issuers?: readonly Person[];
}

export type Person = Pick<Caller, 'id' | 'email'>;

/** The command line and the link that `serve` prints. There anyone can claim any address, so it names no person. */
export const isLocal = ({ id }: Person): boolean => id === 'local' || id.startsWith('local:');

/** The `issuers` of a credential that this identity hands out. */
export function issuedBy({ caller, issuers = [] }: Identity): Person[] | undefined {
  if (isLocal(caller)) return undefined;
  return [{ id: caller.id, email: caller.email }, ...issuers.filter(({ id }) => id !== caller.id)];
}

export const ANONYMOUS: Identity = { caller: { id: 'anonymous', scopes: [], claims: {} }, role: undefined };

/** Whoever runs a command can read the workspace's files and secrets, so is trusted with everything. */
export function localIdentity(address?: string): Identity {
  const email = address && plainEmail(address);
  const named = email === undefined ? { id: 'local', name: 'local' } : { id: `local:${email}`, name: email, email };
  return { caller: { ...named, scopes: [], claims: {} }, role: 'admin' };
}

/** Names who someone is and their role, in a form that fits a header. */
export const identityStamp = ({ caller, role }: Identity): string => `${role} ${encodeURIComponent(caller.id)}`;

export const hasRole = ({ role }: Identity, least: Role): boolean =>
  !!role && ROLES.indexOf(role) >= ROLES.indexOf(least);

export const CREDENTIALS_CHANGED = 'credentials-changed';

/** Makes every process check each key and token afresh. */
export const credentialsChanged = (bus: Bus): Promise<void> => bus.publish(CREDENTIALS_CHANGED);
