import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OAuthClientInformationMixed, OAuthDiscoveryState, OAuthTokens } from '@modelcontextprotocol/client';
import type { Keyring } from '../../base/keyring.ts';
import { Sealer } from '../../base/sealer.ts';
import { GrantRow } from '../../store/grants.ts';
import { serviceGrantPurpose } from '../../store/sealed-columns.ts';
import type { Store } from '../../store/store.ts';

const POLL_MS = 50;

/** All that is kept about our access, or one caller's, to something that uses OAuth. */
export interface Grant {
  client?: OAuthClientInformationMixed;
  /** The address that `client` was registered with. */
  redirectUrl?: string;
  tokens?: OAuthTokens;
  /** What the service last said that it wants. */
  challenge?: { scope?: string; resourceMetadataUrl?: string };
  /** The service has refused something for want of a scope. */
  lacksScope?: boolean;
  /** A sign-in that someone has begun. */
  pending?: { state: string; expiresAt: number; codeVerifier?: string; discovery?: OAuthDiscoveryState };
}

/** The row's lock keeps other processes out, and these queues order the changes within this one. */
const queues = new Map<string, Promise<unknown>>();

interface GrantHost {
  store: Store;
  keyring: Keyring;
}

/** One service's grant. It belongs to the address too, so a file that is pointed elsewhere has none. */
export function serviceGrants<Value extends object = Grant>(server: string, url: string, host: GrantHost) {
  const id = `${server} ${hash('sha256', url)}`;
  const row = new GrantRow(host.store.backend, 'service_grants', id);
  return new GrantStore<Value>(row, new Sealer(host.keyring, serviceGrantPurpose(id)));
}

/** One grant, encrypted at rest. */
export class GrantStore<Value extends object = Grant> {
  readonly #queue: string;
  readonly #sealer: Sealer;
  readonly #row: GrantRow;
  readonly #columnsOf: ((grant: Value) => object) | undefined;

  /** `columnsOf` gives what is stored in clear beside it. */
  constructor(row: GrantRow, sealer: Sealer, columnsOf?: (grant: Value) => object) {
    this.#queue = `${row.processTag} ${row.id}`;
    this.#sealer = sealer;
    this.#row = row;
    this.#columnsOf = columnsOf;
  }

  /** A grant sealed under another secret is as good as none: someone connects again. */
  async read(): Promise<Value> {
    const row = await this.#row.read();
    return (row?.sealed && (await this.#sealer.tryToOpen<Value>(row.sealed))) || ({} as Value);
  }

  /** Lets `work` change the grant while nobody else can, and stores it even if `work` fails. */
  change<Result>(work: (grant: Value) => Promise<Result>): Promise<Result> {
    const result = (queues.get(this.#queue) ?? Promise.resolve()).then(async () => {
      while (!(await this.#row.tryLock())) await sleep(POLL_MS);
      const grant = await this.read();
      try {
        return await work(grant);
      } finally {
        await this.#row.saveAndUnlock(await this.#sealer.seal(grant), this.#columnsOf?.(grant));
      }
    });
    const leave = (): void => void (queues.get(this.#queue) === turn && queues.delete(this.#queue));
    const turn: Promise<void> = result.then(leave, leave);
    queues.set(this.#queue, turn);
    return result;
  }
}
