import type { Backend } from './backend.ts';

export interface GrantColumns {
  id: string;
  sealed: string;
  /** The process that has locked the row. */
  holder: string | null;
}

export type GrantTable = 'service_grants' | 'personal_credentials';

/** The row with one sealed grant: a hosted service's, or a caller's own. */
export class GrantRow {
  readonly id: string;
  readonly #table: GrantTable;
  readonly #others: object;
  readonly #backend: Backend;
  readonly #db;

  /** `others` are the table's further columns, for a new row. */
  constructor(backend: Backend, table: GrantTable, id: string, others: object = {}) {
    this.id = id;
    this.#table = table;
    this.#others = others;
    this.#backend = backend;
    this.#db = backend.db.withTables<Record<GrantTable, GrantColumns>>();
  }

  get processTag(): string {
    return this.#backend.processTag;
  }

  read() {
    return this.#db.selectFrom(this.#table).select(['sealed', 'holder']).where('id', '=', this.id).executeTakeFirst();
  }

  /** False while another live process has the lock. */
  async tryLock(): Promise<boolean> {
    const { processTag } = this;
    await this.#db
      .insertInto(this.#table)
      .values({ ...this.#others, id: this.id, sealed: '' })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const holder = (await this.read())?.holder ?? null;
    if (holder !== null && holder !== processTag && (await this.#backend.isAlive(holder))) return false;
    const { numUpdatedRows } = await this.#db
      .updateTable(this.#table)
      .set({ holder: processTag })
      .where('id', '=', this.id)
      .where('holder', holder === null ? 'is' : '=', holder)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0;
  }

  /** A row that was deleted meanwhile stays deleted. */
  async saveAndUnlock(sealed: string, others: object = {}): Promise<void> {
    await this.#db
      .updateTable(this.#table)
      .set({ ...others, sealed, holder: null })
      .where('id', '=', this.id)
      .where('holder', '=', this.processTag)
      .execute();
  }
}
