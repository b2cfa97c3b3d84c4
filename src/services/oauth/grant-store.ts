import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OAuthClientInformationMixed, OAuthDiscoveryState, OAuthTokens } from '@modelcontextprotocol/client';
import { Sealer } from '../../base/sealer.ts';
import { ServiceGrantRow } from '../../store/service-grants.ts';
import type { Store } from '../../store/store.ts';

const POLL_MS = 50;

/** All that is kept about our access to one service that uses OAuth. */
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

/** One service's grant, encrypted at rest. It belongs to the address too, so a file that is pointed elsewhere has none. */
export class GrantStore {
  readonly #queue: string;
  readonly #sealer: Sealer;
  readonly #row: ServiceGrantRow;

  constructor(server: string, url: string, { store, secret }: { store: Store; secret: string }) {
    const id = `${server} ${hash('sha256', url)}`;
    this.#queue = `${store.backend.processTag} ${id}`;
    this.#sealer = new Sealer(secret, `service grant ${id}`);
    this.#row = new ServiceGrantRow(store.backend, id);
  }

  /** A grant sealed under another secret is as good as none: someone connects again. */
  async read(): Promise<Grant> {
    const row = await this.#row.read();
    return (row && (await this.#sealer.tryToOpen<Grant>(row.sealed))) ?? {};
  }

  /** Lets `work` change the grant while nobody else can, and stores it even if `work` fails. */
  change<Result>(work: (grant: Grant) => Promise<Result>): Promise<Result> {
    const result = (queues.get(this.#queue) ?? Promise.resolve()).then(async () => {
      while (!(await this.#row.tryLock())) await sleep(POLL_MS);
      const grant = await this.read();
      try {
        return await work(grant);
      } finally {
        await this.#row.saveAndUnlock(await this.#sealer.seal(grant));
      }
    });
    queues.set(
      this.#queue,
      result.catch(() => {}),
    );
    return result;
  }
}
