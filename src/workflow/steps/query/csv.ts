import { type Cell, csvOfRows, RowsText } from '../../../base/rows-text.ts';
import type { RowTable } from '../../connections/sql/explore/table-collector.ts';

export type Output = Omit<RowTable, 'rows'> & { rows: Cell[][] | RowsText };

export function toCsv({ columns, rows, more }: Output): string {
  const text =
    rows instanceof RowsText
      ? csvOfRows(JSON.stringify([columns])) + rows.csv
      : csvOfRows(JSON.stringify([columns, ...rows]));
  if (!more) return text;
  const count = rows instanceof RowsText ? rows.count : rows.length;
  return `${text}\n[Cut: there are more rows than these ${count}. Filter or aggregate, or page with ORDER BY, LIMIT and OFFSET.]`;
}
