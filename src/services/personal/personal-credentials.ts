import { LRUCache } from 'lru-cache';
import { OWN_CREDENTIALS_CHANGED } from '../../access/personal-credentials.ts';
import type { Caller } from '../../base/caller.ts';
import type { Keyring } from '../../base/keyring.ts';
import type { Limits } from '../../base/limits.ts';
import type { Signer } from '../../base/signer.ts';
import { RESYNC } from '../../store/backend.ts';
import type { Store } from '../../store/store.ts';
import type { OwnCredential, PersonalTarget } from '../../workflow/connections/personal.ts';
import type { StoredCredential } from './stored-credential.ts';

const MOST_CALLERS = 10_000;
const LINK_MS = 30 * 60_000;

/** The place of one caller's credential for one connection. */
export interface Slot {
  caller: Caller;
  server: string;
  target: PersonalTarget;
}

export interface CredentialsHost {
  readonly store: Store;
  readonly keyring: Keyring;
  readonly signer: Signer;
  readonly limits: Limits;
  readonly baseUrl: string;
}

/** What a link says. It opens nothing by itself: its page has the person prove that they are this caller. */
export type Link = [callerId: string, server: string, connection: string, expiresAt: number];

/** What this process knows of one caller's credentials. It is dropped whole when any of them changes. */
interface Known {
  version: number;
  credentials: Map<string, OwnCredential>;
  loading: Map<string, Promise<OwnCredential | undefined>>;
  /** The credential that was last found, and what for. Most calls want it again. */
  last: OwnCredential | undefined;
  lastServer: string;
  lastTarget: PersonalTarget | undefined;
}

const keyOf = ({ server, target }: Slot): string => `${server} ${target.name}`;

/** Callers' own credentials, as calls get them: from memory, and else by one query or refresh however many wait. */
export class PersonalCredentials {
  readonly #host: CredentialsHost;
  // Bounded by size, since a `max` would set its memory aside at start-up.
  readonly #callers = new LRUCache<string, Known>({ maxSize: MOST_CALLERS, sizeCalculation: () => 1 });
  readonly #audiences = new WeakMap<OwnCredential, string>();
  #versions = 0;

  constructor(host: CredentialsHost) {
    this.#host = host;
    host.store.bus.subscribe<string>(OWN_CREDENTIALS_CHANGED, (callerId) => this.#callers.delete(callerId));
    host.store.bus.subscribe(RESYNC, () => this.#callers.clear());
  }

  /** Never the same twice while a change could have gone unheard. */
  versionOf(callerId: string): number {
    return this.#hearsOfChanges() ? this.#known(callerId).version : ++this.#versions;
  }

  /** A credential that is in memory and fresh. */
  peek(slot: Slot): OwnCredential | undefined {
    const credential = this.#inMemory(slot);
    return credential && Date.now() < credential.renewAt && this.#hearsOfChanges() ? credential : undefined;
  }

  /** `undefined` if the caller has none. With `refused`, it is refreshed if it can be, and is otherwise that one still. */
  load(slot: Slot, refused?: OwnCredential): Promise<OwnCredential | undefined> {
    const known = this.#known(slot.caller.id);
    const { credentials, loading } = known;
    const key = `${keyOf(slot)} ${slot.target.audience} ${refused?.token}`;
    const load = async (): Promise<OwnCredential | undefined> => {
      const found = await (await this.stored(slot)).current(refused?.token);
      const held = this.#inMemory(slot);
      // Sockets and compiled masks belong to the object, so an unchanged credential keeps it.
      if (
        held &&
        held.token === found?.token &&
        held.connectedAt === found.connectedAt &&
        held.renewAt === found.renewAt &&
        !held.accepted === !found.accepted
      )
        return held;
      known.lastTarget = undefined;
      if (found) this.#audiences.set(found, slot.target.audience);
      if (found) credentials.set(keyOf(slot), found);
      else if (held) credentials.delete(keyOf(slot));
      return found;
    };
    const result = loading.get(key) ?? load().finally(() => loading.delete(key));
    loading.set(key, result);
    return result;
  }

  async stored(slot: Slot): Promise<StoredCredential> {
    return new (await import('./stored-credential.ts')).StoredCredential(slot, this.#host);
  }

  linkFor({ caller, server, target }: Slot): string {
    const link: Link = [caller.id, server, target.name, Date.now() + LINK_MS];
    return `${this.#host.baseUrl}/connect/${this.#host.signer.sign('connect', link)}`;
  }

  #inMemory(slot: Slot): OwnCredential | undefined {
    const known = this.#callers.get(slot.caller.id);
    if (!known) return undefined;
    if (known.lastTarget === slot.target && known.lastServer === slot.server) return known.last;
    const credential = known.credentials.get(keyOf(slot));
    if (!credential || this.#audiences.get(credential) !== slot.target.audience) return undefined;
    known.last = credential;
    known.lastServer = slot.server;
    known.lastTarget = slot.target;
    return credential;
  }

  #hearsOfChanges(): boolean {
    return performance.now() < this.#host.store.bus.currentUntil;
  }

  #known(callerId: string): Known {
    let known = this.#callers.get(callerId);
    if (!known) {
      known = {
        version: ++this.#versions,
        credentials: new Map(),
        loading: new Map(),
        last: undefined,
        lastServer: '',
        lastTarget: undefined,
      };
      this.#callers.set(callerId, known);
    }
    return known;
  }
}
