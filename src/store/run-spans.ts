import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { type Db, isSqlite } from './backend.ts';

// An index costs SQLite a page of its log for each value in each commit. So the embedded store has none on `server`,
// `tool` or `caller_id`. Its ids are divided into spans, and `run_spans` has an entry for each combination of those three,
// `called_on` and `status` that occurs in a span. That also finds two common values that seldom coincide.
//
// Rows are added in the order in which they were stored, so one that arrives late with an old id is not missed.
// `run_spans_end` names the last that was added. Triggers follow what any program deletes or changes.

const SPAN_COLUMNS = ['server', 'called_on', 'tool', 'caller_id', 'status'] as const;
export type SpanColumn = (typeof SPAN_COLUMNS)[number];
export type SpanValues = Partial<Record<SpanColumn, string>>;

export const isSpanColumn = (column: string): column is SpanColumn => SPAN_COLUMNS.includes(column as SpanColumn);

const SPAN_ROWS = 1000;
/** Ids that share this start lie within half an hour. One from a clock that was far ahead gets a span of its own. */
const SAME_PERIOD = 5;
const SAMPLED_ENTRIES = 500;

/** Its runs lie between `first_id` and `last_id`. A span is named by its first id, and reaches to that of the next. */
type Entry = Record<SpanColumn | 'span' | 'first_id' | 'last_id', string> & { runs: number };

interface Row {
  rowid: number;
  id: string;
}

interface Span {
  span: string;
  /** Where the next begins. */
  next: string;
  last_id: string;
  runs: number;
}

export const spanEntries = (db: Db) => db.withTables<{ run_spans: Entry }>().selectFrom('run_spans');

/** Adds the runs that the spans lack, as long as there are `least` of them. */
async function updateSpans(db: Db, least = 1): Promise<void> {
  for (; (await endOf(db)).behind >= least; await setImmediate())
    if ((await db.transaction().execute(addRuns)) < SPAN_ROWS) return;
}

/** Keeps short what a reader must add first. */
export const addFullSpans = (db: Db): Promise<void> => updateSpans(db, SPAN_ROWS);

/**
 * Whether the spans hold every run so far, after adding up to `mostAdded`. They cannot be made to on a full disk, where
 * records must still be read.
 */
export async function hasCurrentSpans(db: Db, mostAdded = Infinity): Promise<boolean> {
  if (!isSqlite(db) || (await endOf(db)).behind > mostAdded) return false;
  return updateSpans(db).then(
    () => true,
    () => false,
  );
}

/** The end counts only while its row has the same number, which a vacuum may change. */
async function endOf(db: Db): Promise<{ row: number; behind: number }> {
  const { rows } = await sql<{ row: number; behind: number }>`
    select row, coalesce((select max(rowid) from runs), 0) - row as behind
    from (select coalesce(max(last_row), 0) as row from run_spans_end
      where last_id = (select id from runs where rowid = last_row))`.execute(db);
  return rows[0] ?? { row: 0, behind: 0 };
}

/** Gives the number that it added. */
async function addRuns(db: Db): Promise<number> {
  const end = await endOf(db);
  if (end.row === 0) await sql`delete from run_spans`.execute(db);
  const { rows } = await sql<Row>`
    select rowid, id from runs where rowid > ${end.row} order by rowid limit ${sql.lit(SPAN_ROWS)}`.execute(db);
  const last = rows.at(-1);
  if (!last) return 0;
  for (const [span, rowids] of await rowsBySpan(db, rows))
    await sql`
      insert into run_spans (span, server, called_on, tool, caller_id, status, first_id, last_id, runs)
      select ${span}, server, coalesce(called_on, ''), tool, caller_id, status, min(id), max(id), count(*)
      from (select value from json_each(${JSON.stringify(rowids)})) cross join runs on runs.rowid = value
      group by server, called_on, tool, caller_id, status
      on conflict do update set first_id = min(first_id, excluded.first_id), last_id = max(last_id, excluded.last_id),
        runs = runs + excluded.runs`.execute(db);
  await sql`replace into run_spans_end (rowid, last_row, last_id) values (1, ${last.rowid}, ${last.id})`.execute(db);
  return rows.length;
}

async function rowsBySpan(db: Db, rows: Row[]): Promise<Map<string, number[]>> {
  const bySpan = new Map<string, number[]>();
  let span: Span | undefined;
  for (const { rowid, id } of rows.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    if (!span || id >= span.next) span = await spanAt(db, id);
    // A span may end only after its last run, so that no run ever changes spans.
    if (id > span.last_id) {
      const ends = span.runs >= SPAN_ROWS || !id.startsWith(span.last_id.slice(0, SAME_PERIOD));
      if (ends) span = { span: id, next: span.next, last_id: id, runs: 0 };
      else span.last_id = id;
    }
    span.runs++;
    if (!bySpan.get(span.span)?.push(rowid)) bySpan.set(span.span, [rowid]);
  }
  return bySpan;
}

/** The span that an id falls in, or a new one if it comes before them all. */
async function spanAt(db: Db, id: string): Promise<Span> {
  const { rows } = await sql<Span>`
    select coalesce(max(span), ${id}) as span, coalesce(max(last_id), ${id}) as last_id, total(runs) as runs,
      coalesce((select min(span) from run_spans where span > ${id}), '~') as next
    from run_spans where span = (select max(span) from run_spans where span <= ${id})`.execute(db);
  return rows[0] as Span;
}

export interface IdRange {
  from: string;
  before: string;
}

/** Where the runs with these values lie, in each of the next few spans that have any. At least one value is given. */
export async function rangesWith(
  db: Db,
  values: SpanValues,
  { from = '', before = '~', oldestFirst = false, limit = 1 },
): Promise<IdRange[]> {
  const columns = SPAN_COLUMNS.filter((column) => values[column] !== undefined);
  const conditions = columns.map((column) => sql`${sql.ref(column)} = ${values[column]}`);
  const { rows } = await sql<IdRange>`
    select max(min(first_id), ${from}) as "from", min(max(last_id) || '!', ${before}) as before
    from run_spans indexed by ${sql.id(`run_spans_of_${await rarestOf(db, columns, values, before)}`)}
    where ${sql.join(conditions, sql` and `)} and first_id < ${before} and last_id >= ${from}
      and span < ${before} and span >= coalesce((select max(span) from run_spans where span <= ${from}), '')
    group by span order by span ${sql.raw(oldestFirst ? 'asc' : 'desc')} limit ${limit}`.execute(db);
  return rows;
}

/** The column whose value has the fewest entries, to judge by how far back a sample of them reaches. */
async function rarestOf(db: Db, columns: SpanColumn[], values: SpanValues, before: string) {
  if (columns.length === 1) return columns[0];
  let rarest: { column: SpanColumn; span: string } | undefined;
  for (const column of columns) {
    const { rows } = await sql<{ span: string }>`
      select span from run_spans where ${sql.ref(column)} = ${values[column]} and span < ${before}
      order by span desc limit 1 offset ${sql.lit(SAMPLED_ENTRIES)}`.execute(db);
    const span = rows[0]?.span ?? '';
    if (!rarest || span < rarest.span) rarest = { column, span };
  }
  return rarest?.column;
}
