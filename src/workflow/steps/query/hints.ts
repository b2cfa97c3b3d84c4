import { PatchbayError } from '../../../base/errors.ts';
import type { ExploredDatabase, Snapshot } from '../../connections/sql/explore/explored-database.ts';
import { nearest, suggestTables } from '../../connections/sql/explore/nearest.ts';
import { ONLY_READS } from '../../connections/sql/explore/refusals.ts';
import { type Spelling, spellingFor } from '../../connections/sql/explore/spelling.ts';
import { mentions, type SurveyedTable, wordsIn } from '../../connections/sql/explore/survey.ts';
import { ALLOW_WRITES } from '../../connections/sql/refusals.ts';

const MOST_TABLES_LISTED = 4;
const MOST_COLUMNS_LISTED = 60;

const NO_TABLE =
  /relation "(.+?)" does not exist|no such table: (.+)\.$|Table '(.+?)' doesn't exist|SELECT command denied for table (.+)\.$|permission denied for (?:table|view|materialized view) (.+)\.$/s;
const NO_COLUMN =
  /column "?(.+?)"? does not exist|no such column: "?(.+?)(?:" - should.*)?\.$|Unknown column '(.+?)'|denied .*for column '?(.+?)(?:' in .*)?\.$/s;

const nameIn = (pattern: RegExp, message: string): string | undefined =>
  pattern
    .exec(message)
    ?.slice(1)
    .join('')
    .split('.')
    .at(-1)
    ?.replace(/^[`'"]|[`'"]$/g, '');

function listColumns(tables: SurveyedTable[], spelling: Spelling): string {
  const lists = tables.slice(0, MOST_TABLES_LISTED).map(({ columns }, at) => {
    const names = columns.slice(0, MOST_COLUMNS_LISTED).map(({ name }) => spelling.name(name));
    return `${spelling.table(tables[at] as SurveyedTable)}(${names.join(', ')}${columns.length > names.length ? ', …' : ''})`;
  });
  return `The columns that can be read: ${lists.join('; ')}.`;
}

function hintFor(message: string, sql: string, tables: SurveyedTable[], spelling: Spelling): string | undefined {
  const words = wordsIn(sql);
  const used = tables.filter(({ name }) => mentions(words, name));
  const isDenied = message.includes('denied');
  const column = nameIn(NO_COLUMN, message);
  const table = column === undefined ? nameIn(NO_TABLE, message) : undefined;
  if (table !== undefined) {
    const partly = isDenied ? used.filter(({ name }) => name === table) : [];
    if (partly.length === 0) return suggestTables(table, tables, spelling);
    return `Name each column, without * or whole rows. ${listColumns(partly, spelling)}`;
  }
  if (column === undefined || used.length === 0) return undefined;
  const near = isDenied
    ? []
    : nearest(
        column,
        used.flatMap((one) => one.columns.map(({ name }) => ({ name, one }))),
      );
  const offers = near.map(({ name, one }) => `${spelling.table(one)}.${spelling.name(name)}`);
  return offers.length > 0 ? `Did you mean ${offers.join(' or ')}?` : listColumns(used, spelling);
}

/** Rewrites a database's refusal for the caller who wrote the statement, with what the next try needs. */
export function withHints(
  error: unknown,
  sql: string,
  { survey, visible }: Snapshot,
  explored: ExploredDatabase,
): unknown {
  if (!(error instanceof PatchbayError) || error.code !== 'sql_error') return error;
  const message = error.message
    .replace(`The step is read-only. ${ALLOW_WRITES}`, ONLY_READS)
    // PostgreSQL's own suggestion may be a hidden column.
    .replace(/ Perhaps you meant to reference the column.*/s, '')
    .replace(/ to user '.*?'@'.*?'/, '');
  const hint = hintFor(message, sql, visible, spellingFor(explored, survey));
  return new PatchbayError('sql_error', hint ? `${message} ${hint}` : message, {
    retry: error.retry,
    details: error.details,
  });
}
