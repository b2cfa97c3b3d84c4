import type { Backend } from './backend.ts';

type GrantTables = { service_grants: { id: string; sealed: string; holder: string | null } };

/** The row with one hosted service's sealed OAuth grant. Its `holder` is the process that has locked it. */
export class ServiceGrantRow {
  readonly #id: string;
  readonly #backend: Backend;
  readonly #db;

  constructor(backend: Backend, id: string) {
    this.#id = id;
    this.#backend = backend;
    this.#db = backend.db.withTables<GrantTables>();
  }

  read() {
    return this.#db.selectFrom('service_grants').selectAll().where('id', '=', this.#id).executeTakeFirst();
  }

  /** False while another live process has the lock. */
  async tryLock(): Promise<boolean> {
    const { processTag } = this.#backend;
    await this.#db
      .insertInto('service_grants')
      .values({ id: this.#id, sealed: '' })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const holder = (await this.read())?.holder ?? null;
    if (holder !== null && holder !== processTag && (await this.#backend.isAlive(holder))) return false;
    const { numUpdatedRows } = await this.#db
      .updateTable('service_grants')
      .set({ holder: processTag })
      .where('id', '=', this.#id)
      .where('holder', holder === null ? 'is' : '=', holder)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0;
  }

  async saveAndUnlock(sealed: string): Promise<void> {
    await this.#db.updateTable('service_grants').set({ sealed, holder: null }).where('id', '=', this.#id).execute();
  }
}
