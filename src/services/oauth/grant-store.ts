import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OAuthClientInformationMixed, OAuthDiscoveryState, OAuthTokens } from '@modelcontextprotocol/client';
import { Sealer } from '../../base/sealer.ts';
import type { Store } from '../../store/store.ts';

const POLL_MS = 50;

/** All that is kept about our standing with one service's authorization server. */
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

type GrantTables = { service_grants: { id: string; sealed: string; holder: string | null } };

/** Changes in this process take turns here; the row's `holder` makes processes take turns. */
const turns = new Map<string, Promise<unknown>>();

/** One service's grant, encrypted at rest. It belongs to the address too, so a file that is pointed elsewhere has none. */
export class GrantStore {
  readonly #id: string;
  readonly #sealer: Sealer;
  readonly #store: Store;
  readonly #db;

  constructor(server: string, url: string, { store, secret }: { store: Store; secret: string }) {
    this.#id = `${server} ${hash('sha256', url)}`;
    this.#sealer = new Sealer(secret, `service grant ${this.#id}`);
    this.#store = store;
    this.#db = store.db.withTables<GrantTables>();
  }

  /** A grant sealed under another secret is as good as none: someone connects again. */
  async read(): Promise<Grant> {
    const row = await this.#row();
    return (row && (await this.#sealer.tryToOpen<Grant>(row.sealed))) ?? {};
  }

  /** Lets `work` change the grant while nobody else can, and stores it even if `work` fails. */
  change<Result>(work: (grant: Grant) => Promise<Result>): Promise<Result> {
    const queue = `${this.#store.backend.processTag} ${this.#id}`;
    const result = (turns.get(queue) ?? Promise.resolve()).then(async () => {
      await this.#hold();
      const grant = await this.read();
      try {
        return await work(grant);
      } finally {
        const sealed = await this.#sealer.seal(grant);
        await this.#db.updateTable('service_grants').set({ sealed, holder: null }).where('id', '=', this.#id).execute();
      }
    });
    turns.set(
      queue,
      result.catch(() => {}),
    );
    return result;
  }

  async #hold(): Promise<void> {
    const { backend } = this.#store;
    await this.#db
      .insertInto('service_grants')
      .values({ id: this.#id, sealed: '' })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    for (;;) {
      const holder = (await this.#row())?.holder ?? null;
      if (holder === null || holder === backend.processTag || !(await backend.isAlive(holder))) {
        const { numUpdatedRows } = await this.#db
          .updateTable('service_grants')
          .set({ holder: backend.processTag })
          .where('id', '=', this.#id)
          .where('holder', holder === null ? 'is' : '=', holder)
          .executeTakeFirstOrThrow();
        if (numUpdatedRows > 0) return;
      }
      await sleep(POLL_MS);
    }
  }

  #row() {
    return this.#db.selectFrom('service_grants').selectAll().where('id', '=', this.#id).executeTakeFirst();
  }
}
