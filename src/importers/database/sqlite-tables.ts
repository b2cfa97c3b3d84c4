import { PatchbayError } from '../../base/errors.ts';
import type { SqlDatabase } from '../../connections/sql/sql-database.ts';
import { quoteName } from './sql-text.ts';
import { type Column, kindByPattern, select, type Table, type ValueKind } from './table.ts';

const TABLES = `
  select name, type, wr as withoutRowid from pragma_table_list
  where schema = 'main' and type <> 'shadow' and name not like 'sqlite\\_%' escape '\\' order by name`;

const COLUMNS = `
  select name, type, not "notnull" as nullable, pk as keyPosition, hidden > 1 as generated, dflt_value as fallback,
    null as comment, (select "table" from pragma_foreign_key_list(?) where "from" = c.name) as refersTo
  from pragma_table_xinfo(?) c where hidden <> 1 order by cid`;

const KINDS: [RegExp, ValueKind][] = [
  [/bigint|int8/i, 'long'],
  [/int/i, 'integer'],
  [/char|clob|text/i, 'text'],
  [/blob/i, 'bytes'],
  [/bool/i, 'boolean'],
  [/real|floa|doub|num|dec/i, 'number'],
];

export async function readSqliteTables(database: SqlDatabase): Promise<Table[]> {
  const tables: Table[] = [];
  const listed = await select<{ name: string; type: string; withoutRowid: number }>(database, TABLES);
  for (const { name, type, withoutRowid } of listed) {
    const table: Table = { schema: null, name, isView: type === 'view', comment: null, columns: [] };
    tables.push(table);
    try {
      table.columns = await readColumns(database, name, !withoutRowid);
    } catch (error) {
      // A view of a dropped table, or a virtual table whose extension we lack.
      if (!(error instanceof PatchbayError) || error.code !== 'sql_error') throw error;
      table.fault = error.message;
    }
  }
  return tables;
}

async function readColumns(database: SqlDatabase, table: string, hasRowid: boolean): Promise<Column[]> {
  const columns = await select<Column>(database, COLUMNS, table, table);
  for (const column of columns) column.kind = kindByPattern(column.type, KINDS, 'untyped');
  const [key, ...otherKeys] = columns.filter(({ keyPosition }) => keyPosition > 0);
  if (key?.kind !== 'integer' || otherKeys.length > 0) return columns;
  if (hasRowid && key.type.toLowerCase() === 'integer') key.generated = true;
  // Any integer here may have 64 bits, so only the data says whether the keys outgrow a JSON number.
  const largest = `select max(${quoteName(key.name, 'sqlite')}) as value from ${quoteName(table, 'sqlite')}`;
  const [found] = await select<{ value: unknown }>(database, largest);
  if (typeof found?.value === 'string' || Number(found?.value) > Number.MAX_SAFE_INTEGER) key.kind = 'long';
  return columns;
}
