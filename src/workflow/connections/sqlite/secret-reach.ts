import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Connection } from '../connection.ts';
import { explore } from '../sql/explore/explored-database.ts';
import { hasHidden, mentions, type SurveyedTable, wordsIn } from '../sql/explore/survey.ts';
import { tokenize } from '../sql/tokens.ts';
import { sqliteSyntax } from './syntax.ts';

/** What can follow a `*` that stands for columns. The braces are those of an optional part. */
const AFTER_EVERY_COLUMN = [undefined, ',', 'from', 'order', 'limit', ';', '{', '}'];
const ROWID = ['rowid', 'oid', '_rowid_'];
/** The planner's statistics hold samples of indexed values. */
const SAMPLES = /^sqlite_stat[2-4]$/;

/** Whether a statement can get at columns without naming them. `x in t` compares with whole rows. */
export function takesUnnamedColumns(sql: string): boolean {
  const texts = tokenize(sql, sqliteSyntax).map(({ text }) => text);
  return texts.some((text, at) => {
    if (text === '*') return AFTER_EVERY_COLUMN.includes(texts[at + 1]);
    if (text === 'in') return texts[at + 1] !== '(' && !(texts[at - 2] === '{' && texts[at + 2] === ':');
    return text === 'natural';
  });
}

/** Goes by the text, since this must also hold for writes and for every choice of optional parts. It errs towards yes. */
function hiddenIn(sql: string, tables: SurveyedTable[]): string | undefined {
  const words = wordsIn(sql);
  // `alter` could rename a table, whose name is part of what makes a column look secret.
  const takesUnnamed = takesUnnamedColumns(sql) || words.has('alter');
  for (const { name, hidden, columns, key } of tables) {
    // A full-text index keeps its words in tables such as `<name>_content`.
    const isPartNamed = hidden && [...words].some((word) => word.startsWith(`${name.toLowerCase()}_`));
    if (!isPartNamed && !mentions(words, name)) continue;
    if (hidden) return name;
    const namesOf = (column: string): string[] => (key.includes(column) ? [column, ...ROWID] : [column]);
    const reached = columns.find(
      (column) => column.hidden && (takesUnnamed || namesOf(column.name).some((each) => mentions(words, each))),
    );
    if (reached) return `${name}.${reached.name}`;
  }
  return tables.length > 0 ? [...words].find((word) => SAMPLES.test(word)) : undefined;
}

/** The first column or table that looks secret, or is made from one, which this statement could read. */
export async function secretReachedBy(sql: string, connection: Connection<'sql'>): Promise<string | undefined> {
  try {
    const { survey } = await (await explore(connection)).current(new Cancellation());
    return hiddenIn(sql, survey.tables.filter(hasHidden));
  } catch (error) {
    // The statement may be the one that creates the file.
    if (error instanceof PatchbayError && Object(error.details).code === 'MISSING_FILE') return undefined;
    throw error;
  }
}
