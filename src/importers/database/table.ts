import { Cancellation } from '../../base/cancellation.ts';
import type { SqlDatabase } from '../../connections/sql/sql-database.ts';

/**
 * How a column's values look to a caller. A `long` may be past what a JSON number holds; a `token`, such as a date or
 * a UUID, is text that is compared but not searched; an `opaque` value cannot be compared at all.
 */
export type ValueKind =
  'integer' | 'long' | 'number' | 'boolean' | 'text' | 'token' | 'untyped' | 'bytes' | 'json' | 'opaque';

export interface Column {
  name: string;
  /** As the database writes it. */
  type: string;
  kind: ValueKind;
  nullable: boolean;
  /** Its place in the primary key, from 1, or 0. */
  keyPosition: number;
  /** The database supplies the value. */
  generated: boolean;
  /** A SQL expression. */
  fallback: string | null;
  comment: string | null;
  /** The table that a foreign key leads to. */
  refersTo: string | null;
}

export interface Table {
  /** Only where the name alone would not find it. */
  schema: string | null;
  name: string;
  isView: boolean;
  comment: string | null;
  columns: Column[];
  /** Why it cannot be read. */
  fault?: string;
}

/** One row of a server's catalogue: a column with its table. Truth values may come as 0 and 1. */
export interface CatalogueRow extends Omit<Column, 'kind'> {
  tableSchema: string | null;
  tableName: string;
  tableComment: string | null;
  isView: boolean;
}

export async function select<Row>(database: SqlDatabase, text: string, ...values: unknown[]): Promise<Row[]> {
  return (await database.query({ text, values, write: false }, new Cancellation())).rows as Row[];
}

export function groupByTable<Row extends CatalogueRow>(rows: Row[], kindOf: (row: Row) => ValueKind): Table[] {
  const tables = new Map<string, Table>();
  for (const row of rows) {
    const { tableSchema: schema, tableName: name, tableComment: comment, isView } = row;
    const key = JSON.stringify([schema, name]);
    const table = tables.get(key) ?? { schema, name, isView, comment, columns: [] };
    table.columns.push({ ...row, kind: kindOf(row) });
    tables.set(key, table);
  }
  return [...tables.values()];
}

export const labelOf = ({ schema, name }: Table): string => (schema ? `${schema}.${name}` : name);

export const kindByPattern = (type: string, patterns: [RegExp, ValueKind][], otherwise: ValueKind): ValueKind =>
  patterns.find(([pattern]) => pattern.test(type))?.[1] ?? otherwise;
