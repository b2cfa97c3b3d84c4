import type { Cancellation } from '../../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import { Semaphore } from '../../../base/semaphore.ts';
import type { Query, QueryResult, Session, SqlDatabase } from './sql-database.ts';

type Work<T> = (transaction: Transaction) => Promise<T>;

/** What all levels of one transaction share. */
interface State {
  session: Session;
  /** Set when the database has ended the transaction, so that nothing may run outside it by accident. */
  lost?: PatchbayError;
}

/** Commits when the work succeeds, and rolls back when it fails or is cancelled. */
export async function transact<T>(
  database: Pick<SqlDatabase, 'begin'>,
  write: boolean,
  cancellation: Cancellation,
  work: Work<T>,
): Promise<T> {
  const state: State = { session: await database.begin(write, cancellation) };
  try {
    const value = await work(new Transaction(state, 1));
    cancellation.throwIfCancelled();
    if (state.lost) throw state.lost;
    if (write) await state.session.commit(cancellation);
    return value;
  } finally {
    await state.session.end();
  }
}

/**
 * One level of an open transaction. Each query and each nested level has a savepoint, so a failure undoes only itself
 * and the steps may carry on, as PostgreSQL would otherwise forbid. Concurrent steps take turns.
 */
export class Transaction {
  readonly #state: State;
  readonly #depth: number;
  readonly #semaphore = new Semaphore(1);

  constructor(state: State, depth: number) {
    this.#state = state;
    this.#depth = depth;
  }

  query(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    return this.#withSavepoint(cancellation, () => this.#state.session.query(query, cancellation));
  }

  nest<T>(cancellation: Cancellation, work: Work<T>): Promise<T> {
    return this.#withSavepoint(cancellation, () => work(new Transaction(this.#state, this.#depth + 1)));
  }

  async #withSavepoint<T>(cancellation: Cancellation, work: () => Promise<T>): Promise<T> {
    const savepoint = `savepoint patchbay_${this.#depth}`;
    await this.#semaphore.acquire(cancellation);
    try {
      await this.#command(savepoint);
      const value = await work().catch(async (error: unknown) => {
        await this.#command(`rollback to ${savepoint}`, error).then(
          () => this.#command(`release ${savepoint}`),
          () => {},
        );
        throw error;
      });
      await this.#command(`release ${savepoint}`);
      return value;
    } finally {
      this.#semaphore.release();
    }
  }

  async #command(text: string, cause?: unknown): Promise<void> {
    const state = this.#state;
    if (state.lost) throw state.lost;
    try {
      await state.session.command(text);
    } catch (error) {
      const reason = cause ?? error;
      state.lost = new PatchbayError('sql_error', `The whole transaction was rolled back. ${messageOf(reason)}`, {
        retry: reason instanceof PatchbayError ? reason.retry : undefined,
      });
      throw state.lost;
    }
  }
}
