import { PatchbayError } from '../../../base/errors.ts';
import {
  COMMON,
  type Column,
  type ColumnType,
  enumOf,
  groupBy,
  holding,
  type Schema,
  select,
  type Table,
  typeByPattern,
  withinLength,
} from '../sql/schema.ts';
import type { SqlDatabase } from '../sql/sql-database.ts';
import { joinedTexts, quoteName, quoteTable } from '../sql/sql-text.ts';
import { postgresSyntax } from './syntax.ts';

const isUsers = (catalogue: string, row: string): string => `
  n.nspname <> 'information_schema' and n.nspname !~ '^pg_' and has_schema_privilege(n.oid, 'usage')
  and not exists (select from pg_depend where classid = '${catalogue}'::regclass and objid = ${row}.oid and deptype = 'e')`;

// Partitions, and what belongs to an extension, are left out.
const TABLES = `
  select t.oid as id, case when not pg_table_is_visible(t.oid) then n.nspname end as schema, t.relname as name,
    obj_description(t.oid, 'pg_class') as comment, t.relkind in ('v', 'm') as "isView",
    coalesce((select cardinality(conkey) from pg_constraint where conrelid = t.oid and contype = 'p'), 0) as "keySize",
    array(select pg_get_expr(conbin, t.oid, true) from pg_constraint where conrelid = t.oid and contype = 'c') as checks
  from pg_class t join pg_namespace n on n.oid = t.relnamespace
  where t.relkind in ('r', 'p', 'v', 'm', 'f') and not t.relispartition and ${isUsers('pg_class', 't')}
  order by n.nspname, t.relname`;

const COLUMNS = `
  select c.attrelid as "tableId", c.attname as name, format_type(c.atttypid, c.atttypmod) as type, c.atttypid as "typeId",
    not c.attnotnull as nullable, coalesce(array_position(k.conkey, c.attnum), 0) as "keyPosition",
    c.attidentity <> '' or c.attgenerated <> '' or coalesce(pg_get_expr(d.adbin, d.adrelid) like 'nextval(%', false) as generated,
    pg_get_expr(d.adbin, d.adrelid) as "defaultValue", col_description(c.attrelid, c.attnum) as comment,
    (select min(other.relname::text) from pg_constraint f join pg_class other on other.oid = f.confrelid
      where f.conrelid = c.attrelid and f.contype = 'f' and c.attnum = any(f.conkey)) as "refersTo"
  from pg_attribute c
  left join pg_attrdef d on d.adrelid = c.attrelid and d.adnum = c.attnum
  left join pg_constraint k on k.conrelid = c.attrelid and k.contype = 'p'
  where c.attrelid = any($1) and c.attnum > 0 and not c.attisdropped
    and has_column_privilege(c.attrelid, c.attnum, 'select')
  order by c.attrelid, c.attnum`;

// An array whose items are not set apart by commas is read as text, so it counts as no array.
const TYPES = `
  with recursive used(id) as (
    select unnest($1::oid[])
    union select unnest(array[typbasetype, typelem]) from pg_type join used on oid = id)
  select t.oid as id, t.typcategory::text || t.typname as name, t.typbasetype as base, t.typnotnull as "notNull",
    t.typdefault as "defaultValue", format_type(t.typbasetype, t.typtypmod) as "baseName",
    (select item.oid from pg_type item where item.oid = t.typelem and item.typarray = t.oid and item.typdelim = ',') as item,
    array(select enumlabel::text from pg_enum where enumtypid = t.oid order by enumsortorder) as labels,
    array(select pg_get_expr(conbin, 0, true) from pg_constraint where contypid = t.oid and contype = 'c') as checks,
    exists (select from pg_opclass o join pg_am m on m.oid = o.opcmethod
      where o.opcintype = t.oid and o.opcdefault and m.amname = 'btree') as sorts
  from pg_type t join used on t.oid = used.id`;

const ROUTINES = `
  select case when not pg_function_is_visible(p.oid) then n.nspname || '.' else '' end
    || p.proname || '(' || pg_get_function_identity_arguments(p.oid) || ')' as call
  from pg_proc p join pg_namespace n on n.oid = p.pronamespace
  where p.prokind in ('f', 'p') and p.prorettype not in ('trigger'::regtype, 'event_trigger'::regtype)
    and has_function_privilege(p.oid, 'execute') and ${isUsers('pg_proc', 'p')}
    and not exists (select from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'i')
  order by 1`;

// Under the C locale, lower() knows only ASCII.
const NEEDS_ICU = `
  select case when getdatabaseencoding() = 'UTF8' then lower(chr(201)) = chr(201) end
    and exists (select from pg_collation where collname = 'und-x-icu') as needed`;

const MICROSECONDS = 6;
const SAMPLED_ROWS = 10_000;

interface Type {
  id: number;
  /** The letter of its category, followed by its name. */
  name: string;
  /** For a domain, the type under it; otherwise 0. */
  base: number;
  baseName: string;
  notNull: boolean;
  defaultValue: string | null;
  item: number | null;
  labels: string[];
  checks: string[];
  sorts: boolean;
}

/** For a type that has no `=`, or one that means something else, as two boxes are equal in area. */
const AS_TEXT: ColumnType = {
  ...COMMON.token,
  equals: (column, value) => `${column}::text = ${value}`,
  order: (column) => `${column}::text`,
};

const JSON_TYPE: ColumnType = {
  ...COMMON.json,
  equals: (column, value) => `${column}::jsonb = ${value}`,
  contains: (column, value) => `${column}::jsonb @> ${value}`,
  order: AS_TEXT.order,
};

const KNOWN: [RegExp, ColumnType][] = [
  [/^N(int[24]|oid)$/, COMMON.integer],
  [/^Nint8$/, COMMON.long],
  // Text is for long numbers, NaN and Infinity. The database refuses any other.
  [/^N(numeric|float[48])$/, { schema: { type: ['number', 'string'] }, holds: 'number' }],
  [/^B/, { schema: { type: 'boolean' }, holds: 'label' }],
  [/^S/, COMMON.text],
  [/^[DT]/, COMMON.time],
  [/^[IRV]/, COMMON.token],
  [/^Ubytea$/, COMMON.bytes],
  [/^Ujsonb?$/, JSON_TYPE],
];

function columnType(id: number, types: Map<number, Type>): ColumnType {
  const { name, base, item, labels, sorts } = types.get(id) as Type;
  if (base) {
    const under = columnType(base, types);
    // The operators of enums do not take a domain.
    return under.schema.enum ? { ...AS_TEXT, ...under } : under;
  }
  if (item) return arrayOf(columnType(item, types));
  if (name.startsWith('E')) return enumOf(labels);
  return typeByPattern(name, KNOWN) ?? (sorts ? COMMON.token : AS_TEXT);
}

/** What a column holds without rounding. `written` is its type as SQL has it, with any precision and scale. */
function capacityOf(written: string, id: number, types: Map<number, Type>): string | undefined {
  const { name, base, baseName, item } = types.get(id) as Type;
  if (base) return capacityOf(baseName, base, types);
  if (item) return capacityOf(written, item, types);
  const size = /(-?\d+)\)/.exec(written)?.[1];
  const seconds = `(${size ?? MICROSECONDS})`;
  if (/^N(int8|numeric)$/.test(name)) return size ? `decimal(${size})` : 'decimal';
  if (/^(Dtimestamptz|Dtimetz|Tinterval)$/.test(name)) return `seconds${seconds}`;
  if (/^D(timestamp|time)$/.test(name)) return name.slice(1) + seconds;
  return { Nfloat4: 'float32', Nfloat8: 'float64', Nmoney: 'decimal(2)', Ddate: 'date' }[name];
}

function arrayOf(item: ColumnType): ColumnType {
  const cast = item === JSON_TYPE ? '::jsonb[]' : item.equals ? '::text[]' : '';
  // Any array may hold NULL or have more dimensions, whatever its column says, so the items' type is only described.
  const { enum: labels } = item.schema;
  const items = labels ? { description: `One of ${JSON.stringify(labels)}.` } : {};
  return {
    schema: { type: 'array', items },
    isFreeForm: item.isFreeForm,
    equals: (column, value) => `${column}${cast} = ${value}`,
    contains: (column, value) => `${column}${cast} @> ${value}`,
    order: AS_TEXT.order,
  };
}

/** A domain's rules and default hold for each column of it. */
function withDomain(column: Column, id: number, types: Map<number, Type>): Column {
  const { base, baseName, notNull, defaultValue, checks } = types.get(id) as Type;
  if (!base) return column;
  const merged = {
    ...column,
    type: [column.type, baseName, ...checks].join(', '),
    nullable: column.nullable && !notNull,
    defaultValue: column.defaultValue ?? defaultValue,
  };
  return withDomain(merged, base, types);
}

/** An array whose subscripts do not start at 1 is read as text, so a column that has one takes such text too. */
async function allowShiftedArrays(database: SqlDatabase, table: Table): Promise<void> {
  const arrays = table.columns.filter(({ values }) => values.schema.type === 'array');
  // A view's first row may take any time to work out.
  if (arrays.length === 0 || table.isView) return;
  const names = arrays.map(({ name }) => quoteName(name, postgresSyntax));
  const checks = names.map((name, at) => `bool_or(array_dims(${name}) !~ '^(\\[1:\\d+\\])+$') as c${at}`);
  const sample = `select ${names} from ${quoteTable(table, postgresSyntax)} limit ${SAMPLED_ROWS}`;
  const [found] = await select<Record<string, boolean>>(database, `select ${checks} from (${sample}) sample`).catch(
    (error) => {
      // Such as a foreign table that is out of reach, or a row policy that needs a setting.
      if (error instanceof PatchbayError && error.code === 'sql_error') return [];
      throw error;
    },
  );
  for (const [at, column] of arrays.entries()) {
    if (!found?.[`c${at}`]) continue;
    const schema = { ...column.values.schema, type: ['array', 'string'], pattern: '^\\[-?[0-9]+:' };
    column.values = { ...column.values, schema };
  }
}

export async function readSchema(database: SqlDatabase): Promise<Schema> {
  const listed = await select<Table & { id: number }>(database, TABLES);
  const rows = await select<Column & { tableId: number; typeId: number }>(
    database,
    COLUMNS,
    listed.map(({ id }) => id),
  );
  const typeRows = await select<Type>(database, TYPES, [...new Set(rows.map(({ typeId }) => typeId))]);
  const types = new Map(typeRows.map((type) => [type.id, type]));
  const byTable = groupBy(rows, ({ tableId }) => tableId);
  const tables = listed.flatMap((table) => {
    const columns = byTable.get(table.id)?.map((row) => {
      const values = holding(columnType(row.typeId, types), capacityOf(row.type, row.typeId, types));
      return withDomain({ ...row, values: withinLength(values, row.type) }, row.typeId, types);
    });
    return columns ? { ...table, columns } : [];
  });
  for (const table of tables) await allowShiftedArrays(database, table);
  const [icu] = await select<{ needed: boolean | null }>(database, NEEDS_ICU);
  // Naming one collation also lets columns of different ones be joined.
  const lower = (text: string): string => `lower(${text} collate "${icu?.needed ? 'und-x-icu' : 'default'}")`;
  return {
    tables,
    routines: (await select<{ call: string }>(database, ROUTINES)).map(({ call }) => call),
    search: (columns) => `strpos(${lower(joinedTexts(columns))}, ${lower(':search')}) > 0`,
  };
}
