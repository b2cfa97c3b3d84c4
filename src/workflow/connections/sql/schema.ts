import { Cancellation } from '../../../base/cancellation.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { parsed } from '../../../base/json-text.ts';
import { HOLDS } from '../../json-schema/holds.ts';
import type { Queryable } from './sql-database.ts';

export interface Schema {
  tables: Table[];
  /** Functions and procedures, each as it is called. */
  routines: string[];
  /** Whether these columns contain `:search`, in any case. Unlike LIKE, it gives % and _ no meaning. */
  search(quotedColumns: string[]): string;
}

export interface Table {
  /** Only where the name alone would not find it. */
  schema: string | null;
  name: string;
  isView: boolean;
  comment: string | null;
  /** Those that this user may read. */
  columns: Column[];
  /** How many columns its primary key has, readable or not. */
  keySize: number;
  /** The conditions of its check constraints. */
  checks: string[];
  /** Why it cannot be read. */
  fault?: string;
}

export interface Column {
  name: string;
  /** As the database writes it. */
  type: string;
  values: ColumnType;
  nullable: boolean;
  /** Its place in the primary key, from 1, or 0. */
  keyPosition: number;
  /** The database supplies the value. */
  generated: boolean;
  /** As the database writes it. */
  defaultValue: string | null;
  comment: string | null;
  /** The table that a foreign key leads to. */
  refersTo: string | null;
}

/** How a column's values pass between callers and SQL. The functions take its quoted name, and a placeholder. */
export interface ColumnType {
  /** Takes every value that the column gives. */
  schema: PlainObject;
  /** What it holds, where that bears on searching or on secrets. `label` is an enum, a truth value, a date or a time. */
  holds?: 'text' | 'number' | 'label';
  /** The expression to select, if not the column itself. */
  read?(column: string): string;
  /** The expression to store, if not the placeholder itself. */
  write?(value: string): string;
  /** If not `=` and what `write` gives. */
  equals?(column: string, value: string): string;
  contains?(column: string, value: string): string;
  /** The expression to sort by, if not the column itself. */
  order?(column: string): string;
  /** The database gives its JSON as text. */
  isJsonText?: boolean;
  /** It tells a number from a text of the same digits, wherever in the value they stand. */
  isFreeForm?: boolean;
}

/** Results give a number as text when JSON would round it, so these take text too. */
const LONG = { type: ['integer', 'string'], pattern: '^-?[0-9]+$' };
const DECIMAL = { type: ['number', 'string'], pattern: '^-?[0-9]+(\\.[0-9]+)?$' };
const BYTES = { properties: { base64: { type: 'string' } }, required: ['base64'], additionalProperties: false };

/** The types that databases have in common. */
export const COMMON = {
  integer: { schema: { type: 'integer' }, holds: 'number' },
  long: { schema: LONG, holds: 'number' },
  decimal: { schema: DECIMAL, holds: 'number' },
  /** A truth value that is stored, and given, as a number. */
  flag: { schema: { type: ['boolean', 'integer'] }, holds: 'label' },
  text: { schema: { type: 'string' }, holds: 'text' },
  time: { schema: { type: 'string' }, holds: 'label' },
  /** Such as a UUID: compared, but not searched. */
  token: { schema: { type: 'string' } },
  bytes: { schema: { type: 'object', ...BYTES } },
  json: { schema: {}, isFreeForm: true },
} satisfies Record<string, ColumnType>;

/** The same type, whose arguments are refused if the column would round or cut them. See `HOLDS`. */
export const holding = <Type extends ColumnType>(type: Type, holds: string | undefined): Type =>
  holds ? { ...type, schema: { ...type.schema, [HOLDS]: holds } } : type;

/** Databases refuse a text that is too long, unless the excess is spaces, which they cut. */
export function withinLength(values: ColumnType, written: string): ColumnType {
  const length = /^(?:varchar|character varying)\((\d+)\)$/.exec(written)?.[1];
  return length ? { ...values, schema: { ...values.schema, maxLength: Number(length) } } : values;
}

export const enumOf = (labels: string[]): ColumnType => ({
  schema: { type: 'string', enum: labels.length > 0 ? labels : undefined },
  holds: 'label',
});

export const typeByPattern = (name: string, patterns: [RegExp, ColumnType][]): ColumnType | undefined =>
  patterns.find(([pattern]) => pattern.test(name))?.[1];

export async function select<Row>(database: Queryable, text: string, ...values: unknown[]): Promise<Row[]> {
  return parsed((await database.query({ text, values, write: false }, new Cancellation())).rows) as Row[];
}

export function groupBy<Row>(rows: Row[], keyOf: (row: Row) => unknown): Map<unknown, Row[]> {
  const groups = new Map<unknown, Row[]>();
  for (const row of rows) (groups.get(keyOf(row)) ?? groups.set(keyOf(row), []).get(keyOf(row)))?.push(row);
  return groups;
}

export const labelOf = ({ schema, name }: Table): string => (schema ? `${schema}.${name}` : name);
