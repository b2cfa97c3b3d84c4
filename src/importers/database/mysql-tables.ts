import { PatchbayError } from '../../base/errors.ts';
import type { SqlDatabase } from '../../connections/sql/sql-database.ts';
import { type CatalogueRow, groupByTable, kindByPattern, select, type Table, type ValueKind } from './table.ts';

// A join of two catalogue tables is very slow in MariaDB, so each is read by itself.
const COLUMNS = `
  select table_name as tableName, column_name as name, column_type as type, is_nullable = 'YES' as nullable,
    extra regexp 'auto_increment|(virtual|stored) generated' as \`generated\`, nullif(column_comment, '') as comment,
    case when extra like '%default_generated%' then column_default
      when column_default <> 'NULL' then concat('default(\`', replace(column_name, '\`', '\`\`'), '\`)') end as fallback
  from information_schema.columns where table_schema = database() order by table_name, ordinal_position`;

const TABLES = `
  select table_name as tableName, table_type = 'VIEW' as isView,
    if(table_type = 'VIEW', null, nullif(table_comment, '')) as tableComment
  from information_schema.tables where table_schema = database() and table_type <> 'SEQUENCE'`;

const KEYS = `
  select table_name as tableName, column_name as name, referenced_table_name as refersTo,
    max(if(constraint_name = 'PRIMARY', ordinal_position, 0)) as keyPosition
  from information_schema.key_column_usage where table_schema = database() group by 1, 2, 3`;

const KINDS: [RegExp, ValueKind][] = [
  [/^tinyint\(1\)/, 'boolean'],
  [/^bigint/, 'long'],
  [/^((tiny|small|medium)?int|year|bit)/, 'integer'],
  [/^(decimal|float|double)/, 'number'],
  [/^\w*(char|text)/, 'text'],
  [/^(date|time|enum|set|uuid|inet)/, 'token'],
  [/^\w*(binary|blob)/, 'bytes'],
  [/^json/, 'json'],
];

export async function readMysqlTables(database: SqlDatabase): Promise<Table[]> {
  const [chosen] = await select<{ name: string | null }>(database, 'select database() as name');
  if (!chosen?.name) {
    throw new PatchbayError('invalid_request', 'The URL names no database. End it with one, as in mysql://host/shop.');
  }
  const read = (text: string) => select<CatalogueRow>(database, text);
  const [columns, tableRows, keyRows] = await Promise.all([read(COLUMNS), read(TABLES), read(KEYS)]);
  const tables = new Map(tableRows.map((table) => [table.tableName, table]));
  const placeOf = ({ tableName, name }: CatalogueRow): string => JSON.stringify([tableName, name]);
  const positions = new Map(keyRows.filter((key) => key.keyPosition).map((key) => [placeOf(key), key.keyPosition]));
  const targets = new Map(keyRows.filter((key) => key.refersTo).map((key) => [placeOf(key), key.refersTo]));
  const rows = columns
    .filter(({ tableName }) => tables.has(tableName))
    .map((column) => ({
      ...column,
      ...tables.get(column.tableName),
      tableSchema: null,
      keyPosition: positions.get(placeOf(column)) ?? 0,
      refersTo: targets.get(placeOf(column)) ?? null,
    }));
  return groupByTable(rows, ({ type }) => kindByPattern(type, KINDS, 'opaque'));
}
