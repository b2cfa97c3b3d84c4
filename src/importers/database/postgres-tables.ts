import type { SqlDatabase } from '../../connections/sql/sql-database.ts';
import { type CatalogueRow, groupByTable, kindByPattern, select, type Table, type ValueKind } from './table.ts';

// Partitions, and the tables that belong to an extension, are left out.
const CATALOGUE = `
  select case when not pg_table_is_visible(t.oid) then n.nspname end as "tableSchema", t.relname as "tableName",
    obj_description(t.oid, 'pg_class') as "tableComment", t.relkind in ('v', 'm') as "isView",
    c.attname as name, format_type(c.atttypid, c.atttypmod) as type, base.typcategory::text || base.typname as "baseType",
    not c.attnotnull as nullable, coalesce(array_position(k.conkey, c.attnum), 0) as "keyPosition",
    c.attidentity <> '' or c.attgenerated <> '' or coalesce(pg_get_expr(d.adbin, t.oid) like 'nextval(%', false) as generated,
    'cast(' || pg_get_expr(d.adbin, t.oid) || ' as ' || format_type(c.atttypid, c.atttypmod) || ')' as fallback,
    col_description(t.oid, c.attnum) as comment,
    (select min(other.relname::text) from pg_constraint f join pg_class other on other.oid = f.confrelid
      where f.conrelid = t.oid and f.contype = 'f' and c.attnum = any(f.conkey)) as "refersTo"
  from pg_class t
  join pg_namespace n on n.oid = t.relnamespace
  join pg_attribute c on c.attrelid = t.oid and c.attnum > 0 and not c.attisdropped
  join pg_type declared on declared.oid = c.atttypid
  join pg_type base on base.oid = coalesce(nullif(declared.typbasetype, 0), declared.oid)
  left join pg_attrdef d on d.adrelid = t.oid and d.adnum = c.attnum
  left join pg_constraint k on k.conrelid = t.oid and k.contype = 'p'
  where t.relkind in ('r', 'p', 'v', 'm', 'f') and not t.relispartition
    and n.nspname <> 'information_schema' and n.nspname !~ '^pg_'
    and has_schema_privilege(n.oid, 'usage') and has_column_privilege(t.oid, c.attnum, 'select')
    and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = t.oid and deptype = 'e')
  order by n.nspname, t.relname, c.attnum`;

/** Each is matched against the letter of the type's category, followed by its name. */
const KINDS: [RegExp, ValueKind][] = [
  [/^Nint[24]$/, 'integer'],
  [/^Nint8$/, 'long'],
  [/^N(numeric|float)/, 'number'],
  [/^B/, 'boolean'],
  [/^S/, 'text'],
  [/^[DEINT]|^U(uuid|macaddr)/, 'token'],
  [/^Ubytea$/, 'bytes'],
  [/^A|^Ujsonb?$/, 'json'],
];

export async function readPostgresTables(database: SqlDatabase): Promise<Table[]> {
  const rows = await select<CatalogueRow & { baseType: string }>(database, CATALOGUE);
  return groupByTable(rows, ({ baseType }) => kindByPattern(baseType, KINDS, 'opaque'));
}
