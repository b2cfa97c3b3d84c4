import { LRUCache } from 'lru-cache';
import { PatchbayError } from '../base/errors.ts';
import { RESYNC } from '../store/backend.ts';
import type { Counters } from '../store/rate-counters.ts';
import type { Store } from '../store/store.ts';
import { Accounts } from './accounts.ts';
import { mcpPath } from './addresses.ts';
import { Audit } from './audit.ts';
import { ANONYMOUS, CREDENTIALS_CHANGED, type Identity, localIdentity } from './identity.ts';
import { KEY_PREFIX, KEY_RECHECK_MS, Keys } from './keys.ts';
import { badToken, type KnownToken } from './known-token.ts';
import { OAuthItems } from './oauth/items.ts';
import { assertHasScopes } from './rights.ts';
import { type TokenRules, Tokens } from './tokens.ts';

/** A key is shorter than any token, so one that happens to start like a key is not taken for one. */
const KEY_LENGTH = 35;
const MOST_CREDENTIALS = 50_000;

interface Verified extends KnownToken {
  /** When it must be looked up again. */
  until: number;
}

/** Turns a request's credential into an identity, which it keeps in memory until it expires or any credential changes. */
export class Access {
  readonly keys: Keys;
  readonly accounts: Accounts;
  readonly audit: Audit;
  readonly #store: Store;
  readonly #rules: TokenRules;
  readonly #tokens: Tokens;
  // Bounded by size, since a `max` would set its memory aside at start-up.
  readonly #verified = new LRUCache<string, Verified>({ maxSize: MOST_CREDENTIALS, sizeCalculation: () => 1 });
  #generation = 0;
  #counters: Promise<Counters> | undefined;

  constructor(store: Store, rules: TokenRules) {
    this.#store = store;
    this.#rules = rules;
    this.keys = new Keys(store);
    this.accounts = new Accounts(store);
    this.audit = new Audit(store);
    this.#tokens = new Tokens(store, rules, (callerId) => this.identityOf(callerId));
    // A change may have been missed while the bus was away.
    for (const topic of [CREDENTIALS_CHANGED, RESYNC]) store.bus.subscribe(topic, () => this.#forgetAll());
  }

  /** For the API, which takes keys but no tokens: those are issued for an MCP address. */
  authenticate(authorization: string | undefined): Identity | Promise<Identity> {
    if (!authorization) return ANONYMOUS;
    const credential = bearerIn(authorization);
    if (!credential) return notBearer();
    return isKey(credential) ? this.authenticateAt(undefined, authorization) : this.keys.verify(credential);
  }

  /**
   * For an MCP address; `id` is `undefined` on /mcp. No header is the anonymous caller; a wrong one is refused, even
   * where none is needed. The answer comes at once for a credential seen before, since this is on every call's path.
   */
  authenticateAt(id: string | undefined, authorization: string | undefined): Identity | Promise<Identity> {
    if (!authorization) return ANONYMOUS;
    const credential = bearerIn(authorization);
    if (!credential) return notBearer();
    if (!isKey(credential) && this.#tokens.followSettings()) this.#forgetAll();
    // Memory is not trusted while a revocation could have gone unheard.
    const known = performance.now() < this.#store.bus.currentUntil ? this.#verified.get(credential) : undefined;
    if (known && Date.now() < known.until) return this.#admitAt(id, known);
    return this.#verify(credential).then((verified) => this.#admitAt(id, verified));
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

  async #verify(credential: string): Promise<Verified> {
    const generation = this.#generation;
    const found = isKey(credential)
      ? { identity: await this.keys.verify(credential), paths: undefined, until: Date.now() + KEY_RECHECK_MS }
      : { ...(await this.#tokens.verify(credential)), until: Infinity };
    found.until = Math.min(found.until, found.identity.expiresAt ?? Infinity);
    // What was found while a revocation came in may be stale already.
    if (generation === this.#generation) this.#verified.set(credential, found);
    return found;
  }

  #admitAt(id: string | undefined, { identity, paths }: Verified): Identity | Promise<never> {
    if (paths && !paths.includes(mcpPath(id)))
      return Promise.reject(badToken(`The token was not issued for ${mcpPath(id)} on this server.`));
    if (identity.fromProvider) assertHasScopes(identity, this.#rules.signIn()?.tokens?.scopes ?? []);
    return identity;
  }

  #forgetAll(): void {
    this.#generation++;
    this.#verified.clear();
  }
}

const isKey = (credential: string): boolean => credential.length <= KEY_LENGTH && credential.startsWith(KEY_PREFIX);

const bearerIn = (authorization: string): string | false =>
  authorization.slice(0, 7).toLowerCase() === 'bearer ' && authorization.slice(7).trim();

const notBearer = (): Promise<never> =>
  Promise.reject(new PatchbayError('unauthorized', 'Send the key as "Authorization: Bearer <key>".'));
