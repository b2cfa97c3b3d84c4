import { type Hiding, hidesColumn } from '../sql/explore/hiding.ts';
import { ONLY_READS, withoutStrings } from '../sql/explore/refusals.ts';
import { mentions, type SurveyedTable, wordsIn } from '../sql/explore/survey.ts';
import { tokenize } from '../sql/tokens.ts';
import { mysqlSyntax } from './syntax.ts';

// What grants do not keep from a user here.

/** Locks, other callers' statements, and changes to settings or variables. */
const BEYOND_READING = /\b(get_lock|processlist|performance_schema|set_var|max_execution_time)\b|:=/i;
/** A comment may stand wherever a space may, and a keyword may follow a number without either. */
const NATURAL_JOIN = /natural\s*(join|inner|left|right|straight_join|[/#-])/i;
export const INDEX_HINT = /(force|use|ignore)\s*((index|key)\b|[/#]|--)|\/\*\+/i;
export const TAKES_NO_HINTS = 'A table that has hidden columns takes no index or optimizer hints. Leave them out.';
const USING = /using\s*(?:\(([^()/#-]*)\)|[(/#-])/gi;

/** `partlyGranted` are the tables of which the user may read only some columns. */
export function refusalOf(
  sql: string,
  tables: SurveyedTable[],
  partlyGranted: SurveyedTable[],
  hiding: Hiding,
): string | undefined {
  const code = withoutStrings(sql, mysqlSyntax) ?? sql;
  const [word] = BEYOND_READING.exec(code) ?? [];
  if (word) return `"${word}" cannot be used here, since it could do more than read.`;
  // After WITH, in a transaction that writes, only a rollback would undo these, and MyISAM has none.
  const tokens = /update|delete/i.test(code) ? tokenize(sql, mysqlSyntax) : [];
  if (tokens.some(({ text }, at) => /^(update|delete)$/.test(text) && tokens[at - 1]?.text !== '.')) return ONLY_READS;

  const words = wordsIn(code);
  const guarded = partlyGranted.filter(({ name }) => mentions(words, name));
  if (guarded.length === 0) return undefined;
  // An index would give the rows in the order of its columns.
  if (INDEX_HINT.test(code)) return TAKES_NO_HINTS;
  // Neither MySQL nor MariaDB checks the grants on the columns that these joins compare.
  const has = ({ columns }: SurveyedTable, name: string) =>
    columns.some((column) => column.name.toLowerCase() === name);
  const isOpen = (written: string): boolean => {
    const name = written.trim().replaceAll('`', '').toLowerCase();
    if (guarded.some((table) => !has(table, name) && hidesColumn(hiding, table, name))) return false;
    return tables.some((table) => has(table, name) && mentions(words, table.name));
  };
  const usesOnlyOpen = [...code.matchAll(USING)].every(([, list]) => list?.split(',').every(isOpen));
  if (usesOnlyOpen && !NATURAL_JOIN.test(code)) return undefined;
  return 'This join could compare a hidden column. Write it with ON, in place of NATURAL or USING.';
}
