import type Sqlite from 'better-sqlite3';
import type { RowCollector } from '../sql/row-collector.ts';
import { distinctNames } from '../sql/rows.ts';
import { tokenize } from '../sql/tokens.ts';
import { toCell } from './sqlite-values.ts';
import { sqliteSyntax } from './syntax.ts';

/** No statement of a user's can name it. */
const TAKE_ROW = `take_row_${crypto.randomUUID().replaceAll('-', '')}`;
/** As a subquery, these would have their values converted to the types of their first part. */
const COMPOUND = /COMPOUND|MERGE|RECURSIVE|CONSTANT ROWS|VALUES/;

const withFunction = new WeakSet<Sqlite.Database>();
let takeRow: ((cells: unknown[]) => void) | undefined;

/** A statement that gives rows. */
export class RowStatement {
  readonly #statement: Sqlite.Statement<unknown[], unknown[]>;
  readonly #names: string[];
  #handingOver: Sqlite.Statement | undefined;
  #runs = 0;

  constructor(statement: Sqlite.Statement<unknown[], unknown[]>) {
    this.#statement = statement.raw().safeIntegers();
    this.#names = distinctNames(statement.columns().map(({ name }) => name));
  }

  collect(values: unknown[], collector: RowCollector): void {
    const add = (cells: unknown[]): void => collector.add(this.#names, cells, toCell);
    // A statement that runs only once is not worth preparing twice.
    if (++this.#runs === 2) this.#handingOver = this.#wrap(values);
    if (!this.#handingOver) {
      for (const cells of this.#statement.iterate(values)) add(cells);
      return;
    }
    takeRow = add;
    try {
      this.#handingOver.get(values);
    } finally {
      takeRow = undefined;
    }
  }

  /** The same query, passing each row to a function. The driver does that four times as fast as it iterates. */
  #wrap(values: unknown[]): Sqlite.Statement | undefined {
    const { database, source } = this.#statement;
    const query = source.slice(0, tokenize(source, sqliteSyntax).findLast(({ text }) => text !== ';')?.end);
    const cells = this.#names.map((_, index) => `c${index}`).join();
    if (!withFunction.has(database)) {
      database.function(TAKE_ROW, { varargs: true, safeIntegers: true, directOnly: true }, (...row: unknown[]) => {
        takeRow?.(row);
        return null;
      });
      withFunction.add(database);
    }
    try {
      const plan = database.prepare<unknown[], { detail: string }>(`explain query plan ${query}`).all(values);
      if (plan.some(({ detail }) => COMPOUND.test(detail))) return undefined;
      // The offset keeps SQLite from merging the two queries, and so calling the function before it has sorted.
      return database.prepare(`with ${TAKE_ROW}(${cells}) as (${query})
        select 1 from (select * from ${TAKE_ROW} limit -1 offset 0) where ${TAKE_ROW}(${cells})`);
    } catch {
      // It cannot be a subquery, as with EXPLAIN, or has more columns than a function takes.
      return undefined;
    }
  }
}
