import { type CompiledQuery, sql } from 'kysely';
import type { Db } from './backend.ts';
import { takeFrame } from './body-frame.ts';
import { holderOf } from './run-series.ts';
import type { NewRunRow, RunRow } from './tables.ts';

const CHANGING = ['status', 'duration_ms', 'owner', 'head', 'body'] as const;
const COLUMNS = ['id', 'server', 'tool', 'started_at', 'caller_id', 'parent', 'conversation', 'follows', ...CHANGING];
const BLANK_ROW = Object.fromEntries(COLUMNS.map((column) => [column, ''])) as unknown as RunRow;

const blanks = (count: number) => sql.join(new Array(count).fill(''));

/**
 * Makes the statement that stores some rows. Each is compiled once for each number of rows, and its values are spelt
 * out, since looking up each column by its name shows in the profile of a call.
 */
export class RunInserts {
  readonly #db: Db;
  readonly #ofAny: CompiledQuery[] = [];
  readonly #ofSeries: CompiledQuery[] = [];

  constructor(db: Db) {
    this.#db = db;
  }

  for(rows: readonly NewRunRow[]): CompiledQuery {
    const holder = holderOf(rows);
    return holder ? this.#series(rows, holder) : this.#any(rows);
  }

  #any(rows: readonly RunRow[]): CompiledQuery {
    this.#ofAny[rows.length] ??= this.#db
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
      parameters.push(row.id, row.server, row.tool, row.started_at, row.caller_id, row.parent, row.conversation);
      parameters.push(row.follows, row.status, row.duration_ms, row.owner, row.head, row.body);
    }
    return { ...this.#ofAny[rows.length], parameters } as CompiledQuery;
  }

  #series(rows: readonly RunRow[], holder: RunRow): CompiledQuery {
    // PostgreSQL takes all of such a list for text, hence the casts.
    this.#ofSeries[rows.length] ??= sql`
      insert into runs (server, tool, status, caller_id, parent, conversation, holder, head, frame,
        id, started_at, duration_ms, follows, body)
      select ${blanks(6)}, nullif(${''}, column1),
        case when column1 = ${''} then ${''} else '' end, case when column1 = ${''} then ${''} end,
        column1, cast(column2 as bigint), cast(column3 as double precision), cast(column4 as integer), column5
      from (values ${sql.join(rows.map(() => sql`(${blanks(5)})`))}) as series`.compile(this.#db);
    const { id, server, tool, status, caller_id, parent, conversation, head } = holder;
    const { frame, bodies } = takeFrame(rows.map((row) => row.body));
    const parameters: unknown[] = [server, tool, status, caller_id, parent, conversation, id, id, head, id, frame];
    for (const [at, row] of rows.entries())
      parameters.push(row.id, row.started_at, row.duration_ms, row.follows, bodies[at]);
    return { ...this.#ofSeries[rows.length], parameters } as CompiledQuery;
  }
}
