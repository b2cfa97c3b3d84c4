import type { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Hiding } from '../../connections/sql/explore/hiding.ts';
import type { Spelling } from '../../connections/sql/explore/spelling.ts';
import type { SurveyedTable } from '../../connections/sql/explore/survey.ts';
import type { Cell } from '../../connections/sql/explore/table-collector.ts';
import type { Queryable } from '../../connections/sql/sql-database.ts';

const SAMPLED_ROWS = 2000;
const SAMPLING_MS = 2000;
const MOST_SAMPLED_COLUMNS = 60;
const LONGEST_VALUE = 40;
const MOST_CATEGORIES = 60;
const MOST_SHOWN = 12;

/** By column, the commonest first. */
export type CommonValues = Map<string, string[]>;

/** Read afresh for each caller, since row-level security may show each different rows. A view could take any time. */
export async function commonValues(
  table: SurveyedTable,
  spelling: Spelling,
  source: Queryable,
  hiding: Hiding,
  cancellation: Cancellation,
): Promise<CommonValues> {
  const columns = table.columns
    .filter(({ holds, labels }) => holds === 'text' && !labels)
    .slice(0, MOST_SAMPLED_COLUMNS);
  if (table.isView || columns.length === 0) return new Map();
  const starts = columns.map(({ name }) => `substr(${spelling.quoted(name)}, 1, ${LONGEST_VALUE + 1})`);
  const text = `select ${starts.join(', ')} from ${spelling.quoted(table.schema)}.${spelling.quoted(table.name)}`;
  const query = { text, values: [], write: false, table: { maxRows: SAMPLED_ROWS, timeoutMs: SAMPLING_MS, hiding } };
  const rows = await source.query(query, cancellation).then(
    (result) => result.table?.rows.value ?? [],
    // Such as a locked table, or a policy whose setting is missing. The rest of the description still stands.
    (error) => (error instanceof PatchbayError && error.code === 'sql_error' ? [] : Promise.reject(error)),
  );
  return new Map(
    columns.flatMap(({ name }, at) => {
      const values = categoriesIn(rows.map((row) => row[at] ?? null));
      return values.length > 0 ? [[name, values]] : [];
    }),
  );
}

/** None unless the values are short and repeat, as names and addresses do not. */
function categoriesIn(cells: Cell[]): string[] {
  const values = cells.filter((cell) => typeof cell === 'string');
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const repeats = counts.size <= values.length / 2 || (counts.size < values.length && counts.size <= 5);
  if (!repeats || counts.size > MOST_CATEGORIES || values.some(({ length }) => length > LONGEST_VALUE)) return [];
  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, MOST_SHOWN);
  const covered = commonest.reduce((sum, [, count]) => sum + count, 0);
  return covered * 2 >= values.length ? commonest.map(([value]) => value) : [];
}
