import type { CompiledQuery } from 'kysely';
import type { Db } from './backend.ts';
import type { RunRow } from './tables.ts';

const FIXED = ['id', 'server', 'called_on', 'tool', 'started_at', 'caller_id', 'parent', 'conversation', 'follows'];
const CHANGING = ['status', 'duration_ms', 'owner', 'head', 'body'] as const;
const BLANK_ROW = Object.fromEntries([...FIXED, ...CHANGING].map((column) => [column, ''])) as unknown as RunRow;

/**
 * Makes the statement that stores some rows. It is compiled once for each number of rows, and its values are spelt
 * out, since looking up each column by its name shows in the profile of a call.
 */
export class RunInserts {
  readonly #db: Db;
  readonly #compiled: CompiledQuery[] = [];

  constructor(db: Db) {
    this.#db = db;
  }

  for(rows: readonly RunRow[]): CompiledQuery {
    this.#compiled[rows.length] ??= this.#db
      .insertInto('runs')
      .values(rows.map(() => BLANK_ROW))
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet(({ ref }) => Object.fromEntries(CHANGING.map((column) => [column, ref(`excluded.${column}`)]))),
      )
      .compile();
    const parameters: unknown[] = [];
    for (const row of rows) {
      parameters.push(row.id, row.server, row.called_on ?? null, row.tool, row.started_at, row.caller_id, row.parent);
      parameters.push(row.conversation, row.follows, row.status, row.duration_ms, row.owner, row.head, row.body);
    }
    return { ...this.#compiled[rows.length], parameters } as CompiledQuery;
  }
}
