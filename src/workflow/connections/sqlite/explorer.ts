import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { type Hiding, markHidden } from '../sql/explore/hiding.ts';
import { type Explorer, holdsOf, type Survey, type SurveyedColumn, type SurveyedTable } from '../sql/explore/survey.ts';
import { groupBy, select } from '../sql/schema.ts';
import type { Queryable } from '../sql/sql-database.ts';
import { quoteName } from '../sql/sql-text.ts';
import { tokenize } from '../sql/tokens.ts';
import { definitionsIn } from './definitions.ts';
import { sqliteSyntax } from './syntax.ts';

const TABLES = `
  select name, type = 'view' as isView, sql from sqlite_schema
  where type in ('table', 'view') and name not like 'sqlite\\_%' escape '\\'
    and name not in (select name from pragma_table_list where type = 'shadow') order by name`;
const COLUMNS = `
  select name, lower(type) as type, not "notnull" and not pk as nullable, pk, hidden > 1 as generated
  from pragma_table_xinfo(?) where hidden <> 1 order by cid`;
const REFERENCES = 'select id, "table", "from", "to" from pragma_foreign_key_list(?) order by id, seq';
/** A replaced file can have the same `schema_version`. */
const FINGERPRINT = `
  select (select * from pragma_schema_version) || ' ' || count(*) || ' ' || total(length(sql)) as print from sqlite_schema`;
const MOST_COUNTED = 10_000;

const RESERVED_WORDS = new Set(
  `add all alter and as between case check collate commit constraint create default delete distinct drop else escape
  except exists foreign from group having in index insert into is join limit not null on or order primary references
  returning select set table then to transaction union unique update using values when where`.split(/\s+/),
);

const quote = (name: string): string => quoteName(name, sqliteSyntax);

/** A view of a dropped table, a virtual table whose extension we lack, or something hidden. */
function unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) =>
    error instanceof PatchbayError && error.code === 'sql_error' ? undefined : Promise.reject(error),
  );
}

async function survey(database: Queryable, hiding: Hiding): Promise<Survey> {
  const listed = await select<{ name: string; isView: number; sql: string }>(database, TABLES);
  const tables = await Promise.all(listed.map((entry) => readTable(database, entry, hiding)));
  const [{ version = '' } = {}] = await select<{ version?: string }>(database, 'select sqlite_version() as version');
  const product = `SQLite ${version.replace(/\.\d+$/, '')}`;
  return {
    product,
    database: 'main',
    user: '',
    tables,
    powers: [],
    reservedWords: RESERVED_WORDS,
    refusalOf: () => undefined,
  };
}

async function readTable(
  database: Queryable,
  { name, isView, sql }: { name: string; isView: number; sql: string },
  hiding: Hiding,
): Promise<SurveyedTable> {
  const isPlain = !isView && !/^create virtual/i.test(sql);
  const [rows = [], references, count] = await Promise.all([
    unlessRefused(select<SurveyedColumn & { pk: number; generated: number }>(database, COLUMNS, name)),
    isPlain && /references/i.test(sql)
      ? select<{ id: number; table: string; from: string; to: string | null }>(database, REFERENCES, name)
      : [],
    isPlain ? countRows(database, name) : null,
  ]);
  const definitions = isPlain && /--|\/\*|\b(as|check)\b/i.test(sql) ? definitionsIn(sql) : [];
  const table: SurveyedTable = {
    schema: 'main',
    inPath: true,
    name,
    isView: !!isView,
    comment: null,
    rows: count,
    columns: rows.map((row, at) => ({
      ...row,
      holds: holdsOf(row.type),
      granted: true,
      comment: commentOn(definitions, at),
      labels: labelsIn(definitions[at]),
      formula: row.generated ? definitions[at] : null,
    })),
    key: rows
      .filter(({ pk }) => pk)
      .sort((a, b) => a.pk - b.pk)
      .map((column) => column.name),
    foreignKeys: [...groupBy(references, ({ id }) => id).values()].map((parts) => ({
      columns: parts.map(({ from }) => from),
      schema: 'main',
      table: parts[0]?.table ?? '',
      targets: parts.flatMap(({ to }) => to ?? []),
    })),
  };
  table.comment = leadingComment(definitions[0]);
  markHidden(table, hiding);
  if (!isPlain && !table.hidden) await hideWhatIsRefused(database, table, hiding);
  return table;
}

/** Only the compiled statement says what a view reads. */
async function hideWhatIsRefused(database: Queryable, table: SurveyedTable, hiding: Hiding): Promise<void> {
  const compiles = (list: string) => {
    const text = `explain query plan select ${list} from ${quote(table.name)}`;
    const terms = { maxRows: 1, timeoutMs: 0, hiding };
    return unlessRefused(database.query({ text, values: [], write: false, table: terms }, new Cancellation()));
  };
  if (await compiles('*')) return;
  for (const column of table.columns) column.hidden ||= !(await compiles(quote(column.name)));
  table.hidden = table.columns.every(({ hidden }) => hidden);
}

/** SQLite keeps no estimate, and counting reads every row, so a large table is judged by its rowids. */
async function countRows(database: Queryable, name: string): Promise<number | null> {
  const ask = async (text: string) => Number((await unlessRefused(select<{ n: number }>(database, text)))?.[0]?.n);
  const counted = await ask(`select count(*) as n from (select 1 from ${quote(name)} limit ${MOST_COUNTED})`);
  if (counted < MOST_COUNTED) return counted;
  const span = await ask(
    `select (select max(rowid) from ${quote(name)}) - (select min(rowid) from ${quote(name)}) + 1 as n`,
  );
  const fileBytes = await ask('select page_count * page_size as n from pragma_page_count, pragma_page_size');
  // Keys such as timestamps are too sparse to say anything.
  return span < fileBytes / 8 ? span : null;
}

/** A comment after a comma, on the same line, is about what stands before the comma. */
const leadingComment = (definition = ''): string | null => /^[ \t]*--(.*)/.exec(definition)?.[1]?.trim() || null;

function commentOn(definitions: string[], at: number): string | null {
  const own = (definitions[at] ?? '').replace(/^[ \t]*--.*/, '').replace(/'[^']*'/g, '');
  const inside = /--(.*)|\/\*(.*?)\*\//s.exec(own.replace(/\n/g, '\0'))?.slice(1).join('').split('\0')[0]?.trim();
  return leadingComment(definitions[at + 1]) ?? (inside || null);
}

/** `check (state in ('new', 'paid'))` is how an enum is written here. */
function labelsIn(definition = ''): string[] | undefined {
  const list = /\bcheck\s*\(\s*\S+\s+in\s*\(((?:\s*'(?:[^']|'')*'\s*,?)+)\)\s*\)/i.exec(definition)?.[1];
  if (!list) return undefined;
  const strings = tokenize(list, sqliteSyntax).filter(({ type }) => type === 'quoted');
  return strings.map(({ text }) => text.slice(1, -1).replaceAll("''", "'"));
}

export const explorer: Explorer = {
  fingerprint: async (database) => String((await select<{ print: string }>(database, FINGERPRINT))[0]?.print),
  survey,
  plainName: /^[\p{L}_][\p{L}\d_]*$/u,
};
