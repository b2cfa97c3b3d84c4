import type { Dialect } from '../../connections/sql/sql-database.ts';
import type { Table } from './table.ts';

export function quoteName(name: string, dialect: Dialect): string {
  const mark = dialect === 'mysql' ? '`' : '"';
  return mark + name.replaceAll(mark, mark + mark) + mark;
}

export function quoteTable({ schema, name }: Table, dialect: Dialect): string {
  return (schema ? `${quoteName(schema, dialect)}.` : '') + quoteName(name, dialect);
}

/** Whether the columns contain `:search`, in any case. Unlike LIKE, it gives % and _ no meaning. */
export function containsSearch(quotedColumns: string[], dialect: Dialect): string {
  const text = quotedColumns.length === 1 ? quotedColumns[0] : `concat_ws(' ', ${quotedColumns.join(', ')})`;
  if (dialect === 'sqlite') return `instr(casefold(${text}), casefold(:search)) > 0`;
  return `${dialect === 'postgres' ? 'strpos' : 'instr'}(lower(${text}), lower(:search)) > 0`;
}
