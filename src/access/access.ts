import { PatchbayError } from '../base/errors.ts';
import type { Counters } from '../store/rate-counters.ts';
import type { Store } from '../store/store.ts';
import { Accounts } from './accounts.ts';
import { Audit } from './audit.ts';
import { CredentialCache } from './credential-cache.ts';
import { ANONYMOUS, type Identity, localIdentity } from './identity.ts';
import { KEY_PREFIX, KEY_RECHECK_MS, Keys } from './keys.ts';
import { OAuthItems } from './oauth/items.ts';
import { assertHasScopes } from './rights.ts';
import { type TokenRules, Tokens } from './tokens.ts';

/** A key is shorter than any token, so one that happens to start like a key is not taken for one. */
const KEY_LENGTH = 35;

/** Turns a request's credential into an identity. */
export class Access {
  readonly keys: Keys;
  readonly accounts: Accounts;
  readonly audit: Audit;
  readonly #store: Store;
  readonly #rules: TokenRules;
  readonly #tokens: Tokens;
  readonly #knownKeys: CredentialCache<{ identity: Identity; checkedAt: number }>;
  #counters: Promise<Counters> | undefined;

  constructor(store: Store, rules: TokenRules) {
    this.#store = store;
    this.#rules = rules;
    this.keys = new Keys(store);
    this.#knownKeys = new CredentialCache(store.bus);
    this.accounts = new Accounts(store);
    this.audit = new Audit(store);
    this.#tokens = new Tokens(store, rules, (callerId) => this.identityOf(callerId));
  }

  /** For the API, which takes keys but no tokens: those are issued for an MCP address. */
  authenticate(authorization: string | undefined): Identity | Promise<Identity> {
    if (!authorization) return ANONYMOUS;
    const credential = bearerIn(authorization);
    return credential ? this.#verifyKey(credential) : notBearer();
  }

  /**
   * For an MCP address; `id` is `undefined` on /mcp. No header is the anonymous caller; a wrong one is refused, even
   * where none is needed. The answer comes at once for a credential seen before, since this is on every call's path.
   */
  authenticateAt(id: string | undefined, authorization: string | undefined): Identity | Promise<Identity> {
    if (!authorization) return ANONYMOUS;
    const credential = bearerIn(authorization);
    if (!credential) return notBearer();
    if (credential.length <= KEY_LENGTH && credential.startsWith(KEY_PREFIX)) return this.#verifyKey(credential);
    const verified = this.#tokens.verify(credential, id);
    return verified instanceof Promise ? verified.then(this.#withScopes) : this.#withScopes(verified);
  }

  /** The key, the account or the workspace's owner behind a caller's id, unless it has been ended. */
  async identityOf(callerId: string): Promise<Identity | undefined> {
    const [kind, id = ''] = callerId.split(':');
    if (kind === 'key') return this.keys.identityOf(id);
    if (kind === 'user') return this.accounts.identityOf(id);
    return callerId === 'local' ? localIdentity() : undefined;
  }

  /** A stored identity with today's role and groups; `undefined` once its key, its account or its grant has been ended. */
  async currentIdentity(stored: Identity): Promise<Identity | undefined> {
    if (!/^(key|user):/.test(stored.caller.id)) return stored;
    const now = await this.identityOf(stored.caller.id);
    if (!now || now.epoch !== stored.epoch) return undefined;
    const { claims, id } = stored.caller;
    const { grant } = stored;
    const clientId = claims.client_id;
    if (clientId && !(await new OAuthItems(this.#store).isConnected(id, String(clientId), grant))) return undefined;
    // A client's token never gains the role of the person who let it in.
    const role = clientId && stored.role === 'caller' ? 'caller' : now.role;
    return { ...now, role, grant, caller: { ...now.caller, claims } };
  }

  counters(): Promise<Counters> {
    this.#counters ??= import('../store/rate-counters.ts').then(({ Counters }) => new Counters(this.#store));
    return this.#counters;
  }

  #verifyKey(key: string): Identity | Promise<Identity> {
    const now = Date.now();
    const known = this.#knownKeys.get(key, now);
    if (known && now - known.checkedAt < KEY_RECHECK_MS) return known.identity;
    const lookUp = async () => ({ identity: await this.keys.verify(key), checkedAt: Date.now() });
    return this.#knownKeys.fill(key, lookUp).then(({ identity }) => identity);
  }

  readonly #withScopes = (identity: Identity): Identity => {
    if (identity.fromProvider) assertHasScopes(identity, this.#rules.signIn()?.tokens?.scopes ?? []);
    return identity;
  };
}

const bearerIn = (authorization: string): string | false =>
  authorization.slice(0, 7).toLowerCase() === 'bearer ' && authorization.slice(7).trim();

const notBearer = (): Promise<never> =>
  Promise.reject(new PatchbayError('unauthorized', 'Send the key as "Authorization: Bearer <key>".'));
