import { type Kysely, sql } from 'kysely';
import { PatchbayError } from '../base/errors.ts';
import type { Db } from './backend.ts';

type Row = Record<string, unknown>;
type AnyDb = Kysely<Record<string, Row>>;

/** Each store has its own migrations and indexes, and messages on the bus are for the processes of the moment. */
const NOT_COPIED = ['migrations', 'events', 'run_spans', 'run_spans_end'];
const PAGE = { rows: 500, characters: 8_000_000 };

export interface Table {
  name: string;
  /** The primary key's columns. */
  key: string[];
}

/** The tables of an embedded store in the order of their creation, in which none comes before one that it refers to. */
export async function tablesOf(sqlite: Db): Promise<Table[]> {
  const { rows } = await sql<{ name: string; key: string }>`
    select name, (select json_group_array(name order by pk) from pragma_table_info(tables.name) where pk > 0) as key
    from sqlite_master tables where type = 'table' and name not like 'sqlite!_%' escape '!' order by rowid`.execute(
    sqlite,
  );
  return rows.filter(({ name }) => !NOT_COPIED.includes(name)).map(({ name, key }) => ({ name, key: JSON.parse(key) }));
}

/** Copies every row between two stores of either kind, holding only a page in memory. Gives the count for each table. */
export async function copyTables(tables: Table[], from: Db, to: Db): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  for (const table of tables) {
    let count = 0;
    for await (const rows of pagesOf(table, from as unknown as AnyDb)) {
      await (to as unknown as AnyDb).insertInto(table.name).values(rows).execute();
      count += rows.length;
    }
    counts[table.name] = count;
  }
  return counts;
}

async function* pagesOf({ name, key }: Table, db: AnyDb): AsyncGenerator<Row[]> {
  if (key.length === 0) throw new PatchbayError('internal', `The table "${name}" has no primary key to copy it by.`);
  const columns = sql.join(key.map((column) => sql.ref(column)));
  for (let last: Row | undefined, size = 1; ; ) {
    let query = db.selectFrom(name).selectAll().orderBy(columns).limit(size);
    if (last) query = query.where(sql<boolean>`(${columns}) > (${sql.join(key.map((column) => last?.[column]))})`);
    const rows = await query.execute();
    if (rows.length === 0) return;
    yield rows;
    last = rows.at(-1);
    const characters = rows.flatMap(Object.values).reduce((sum, value) => sum + String(value).length, 0);
    size = Math.min(PAGE.rows, size * 2, Math.ceil((rows.length * PAGE.characters) / characters));
  }
}
