import type { Cell, RowTable } from '../../connections/sql/explore/table-collector.ts';

const NEEDS_QUOTES = /[",\r\n]/;

/** As PostgreSQL writes CSV: NULL is an empty field, and empty text is `""`. */
function field(cell: Cell): string {
  if (typeof cell === 'string')
    return cell === '' || NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  if (typeof cell === 'boolean') return cell ? 't' : 'f';
  return cell === null ? '' : String(cell);
}

export function toCsv({ columns, rows, more }: RowTable): string {
  const text = `${[columns, ...rows].map((row) => row.map(field).join(',')).join('\n')}\n`;
  if (!more) return text;
  return `${text}\n[Cut: there are more rows than these ${rows.length}. Filter or aggregate, or page with ORDER BY, LIMIT and OFFSET.]`;
}
