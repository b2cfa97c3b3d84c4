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
import { joinedTexts, quoteName } from '../sql/sql-text.ts';
import { tokenize } from '../sql/tokens.ts';
import { mysqlSyntax } from './syntax.ts';

// A join of two catalogue tables is very slow in MariaDB, so each is read by itself.
const TABLES = `
  select table_name as name, table_type = 'VIEW' as isView, if(table_type = 'VIEW', null, nullif(table_comment, '')) as comment
  from information_schema.tables where table_schema = database() and table_type <> 'SEQUENCE' order by 1`;

const columnsQuery = (isMariadb: boolean): string => `
  select table_name as tableName, column_name as name, column_type as type, is_nullable = 'YES' as nullable,
    extra regexp 'auto_increment|(virtual|stored) generated' as \`generated\`, nullif(column_comment, '') as comment,
    ${isMariadb ? "nullif(column_default, 'NULL')" : 'convert(column_default using utf8mb4)'} as defaultValue,
    ${isMariadb ? '0' : 'coalesce(srs_id, 0)'} as srid, collation_name as \`collation\`
  from information_schema.columns where table_schema = database() and privileges like '%select%' order by ordinal_position`;

const KEYS = `
  select table_name as tableName, column_name as name, seq_in_index as position
  from information_schema.statistics where table_schema = database() and index_name = 'PRIMARY'`;

const REFERENCES = `
  select table_name as tableName, column_name as name, referenced_table_name as target
  from information_schema.key_column_usage where table_schema = database() and referenced_table_name is not null`;

const MARIADB_CHECKS = `
  select table_name as tableName, check_clause as clause
  from information_schema.check_constraints where constraint_schema = database()`;

const MYSQL_CHECKS = `
  select table_name as tableName, check_clause as clause
  from information_schema.check_constraints join information_schema.table_constraints using (constraint_schema, constraint_name)
  where constraint_schema = database() and constraint_type = 'CHECK'`;

const ROUTINES = `
  select concat(routine_name, '()') as \`call\` from information_schema.routines where routine_schema = database() order by 1`;

/** As text, a number would be compared as a double, and so match its neighbours. */
const asNumber = (value: string): string => `${value}::numeric`;
const FLOATING = { schema: { type: 'number' }, holds: 'number' } as const;
const GEOMETRY = /^(geom|(multi)?(point|linestring|polygon))/;

const KNOWN: [RegExp, ColumnType][] = [
  [/^(tinyint|bit)\(1\)/, COMMON.flag],
  [/^(bigint|bit)/, { ...COMMON.long, write: asNumber }],
  [/^((tiny|small|medium)?int|year)/, COMMON.integer],
  [/^decimal/, { ...COMMON.decimal, write: asNumber }],
  [/^float/, { ...FLOATING, equals: (column, value) => `${column} = cast(${value} as float)` }],
  [/^double/, FLOATING],
  [/^\w*(char|text)/, COMMON.text],
  [/^(date|time|set)/, COMMON.time],
  [/^\w*(binary|blob)/, COMMON.bytes],
];

/** The driver would give it as JSON if it is, and then it could not be filtered by as text. */
const ALWAYS_TEXT: ColumnType = { ...COMMON.text, read: (column) => `concat('', ${column})` };

const jsonType = (isMariadb: boolean): ColumnType => ({
  ...COMMON.json,
  write: (value) => `${value}::json`,
  equals: (column, value) =>
    // MariaDB's json_equals is true for NULL.
    isMariadb
      ? `${column} is not null and json_equals(${column}, ${value}::json)`
      : `${column} = cast(${value}::json as json)`,
  contains: (column, value) => `json_contains(${column}, ${value}::json)`,
  order: (column) => `md5(${column})`,
});

/** Well-known text, such as `POINT(1 2)`, after `SRID=4326;` where the shape has such an id. */
function geometryType(srid: number): ColumnType {
  const read = (column: string): string =>
    `concat(if(st_srid(${column}), concat('SRID=', st_srid(${column}), ';'), ''), st_astext(${column}))`;
  const shape = (value: string): string =>
    `st_geomfromtext(substring_index(${value}, ';', -1), if(${value} like 'SRID=%', substring_index(substring(${value}, 6), ';', 1) + 0, ${srid}))`;
  return {
    schema: { type: 'string', examples: ['POINT(1 2)'] },
    read,
    // MariaDB gives NULL for text that is no shape. The column refuses the text itself.
    write: (value) => `coalesce(${shape(value)}, cast(${value} as binary))`,
    equals: (column, value) => `${read(column)} = ${read(shape(value))}`,
    order: read,
  };
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', 0: '\0' };

function labelsOf(type: string): string[] {
  const labels = tokenize(type, mysqlSyntax)
    .filter((token) => token.type === 'quoted')
    .map(({ text }) => text.slice(1, -1).replace(/''|\\(.)/g, (_, escaped = "'") => ESCAPES[escaped] ?? escaped));
  // The catalogue writes ? for a character of four bytes, so such a list would refuse a true label.
  return labels.some((label) => label.includes('?')) ? [] : labels;
}

type InTable<Row> = Row & { tableName: string };
type ColumnRow = InTable<Column & { srid: number; collation: string | null }>;

function columnType({ type, srid }: ColumnRow, isMariadb: boolean): ColumnType {
  if (type === 'json') return jsonType(isMariadb);
  if (type.startsWith('enum(')) return enumOf(labelsOf(type));
  if (GEOMETRY.test(type)) return geometryType(srid);
  return withinLength(holding(typeByPattern(type, KNOWN) ?? COMMON.token, capacityOf(type)), type);
}

/** What a column holds without rounding, as in `decimal(6,2)`, `float(7,2)` and `time(3)`. */
function capacityOf(type: string): string | undefined {
  const [, name = '', size] = /^(\w+)(?:\((?:\d+,)?(\d+)\))?/.exec(type) ?? [];
  const [decimal, seconds] = [size && `decimal(${size})`, `seconds(${size ?? 0})`];
  const [float, double] = [`float32 ${decimal ?? ''}`.trim(), `float64 ${decimal ?? ''}`.trim()];
  return { decimal, float, double, date: 'date', time: `time(${size ?? 0})`, datetime: seconds, timestamp: seconds }[
    name
  ];
}

export async function readSchema(database: SqlDatabase): Promise<Schema> {
  const [server] = await select<{ name: string | null; version: string }>(
    database,
    'select database() as name, version() as version',
  );
  if (!server?.name) {
    throw new PatchbayError('invalid_request', 'The URL names no database. End it with one, as in mysql://host/shop.');
  }
  const isMariadb = server.version.includes('MariaDB');
  const byTable = async <Row>(text: string) =>
    groupBy(await select<InTable<Row>>(database, text), ({ tableName }) => tableName);
  const [listed, columnRows, keys, references, checkRows, routines] = await Promise.all([
    select<Table>(database, TABLES),
    byTable<ColumnRow>(columnsQuery(isMariadb)),
    byTable<{ name: string; position: number }>(KEYS),
    byTable<{ name: string; target: string }>(REFERENCES),
    // Before 8.0.16, MySQL has no check constraints.
    /^(5\.[67]|8\.0\.(\d|1[0-5])\b)/.test(server.version)
      ? undefined
      : byTable<{ clause: string }>(isMariadb ? MARIADB_CHECKS : MYSQL_CHECKS),
    select<{ call: string }>(database, ROUTINES),
  ]);
  const checksOf = (table: string): string[] => checkRows?.get(table)?.map(({ clause }) => readableCheck(clause)) ?? [];
  // MariaDB's JSON is text under a check. Its catalogue does not say which columns of a view are JSON.
  const jsonCheck = (column: string): string => `json_valid(${quoteName(column, mysqlSyntax)})`;
  const allChecks = new Set(listed.flatMap(({ name }) => checksOf(name)));
  const tables = listed.flatMap((table) => {
    const key = keys.get(table.name) ?? [];
    const checks = new Set(checksOf(table.name));
    const columns = columnRows.get(table.name)?.map((row) => {
      const mayBeJson = isMariadb && table.isView && row.type === 'longtext' && row.collation === 'utf8mb4_bin';
      const isJson = mayBeJson ? allChecks.has(jsonCheck(row.name)) : isMariadb && checks.delete(jsonCheck(row.name));
      const type = isJson ? 'json' : row.type;
      return {
        ...row,
        type,
        values: mayBeJson && !isJson ? ALWAYS_TEXT : columnType({ ...row, type }, isMariadb),
        keyPosition: key.find(({ name }) => name === row.name)?.position ?? 0,
        refersTo: references.get(table.name)?.find(({ name }) => name === row.name)?.target ?? null,
      };
    });
    return columns ? { ...table, schema: null, columns, keySize: key.length, checks: [...checks] } : [];
  });
  // One character set and collation for all, since MySQL joins and compares no two that differ.
  const unicode = (text: string): string => `convert(${text} using utf8mb4)`;
  return {
    tables,
    routines: routines.map(({ call }) => call),
    search: (columns) => `instr(lower(${joinedTexts(columns.map(unicode))}), lower(${unicode(':search')})) > 0`,
  };
}

/** MySQL's catalogue writes `'a'` as `_utf8mb4\'a\'`. */
const readableCheck = (clause: string): string => clause.replace(/(_[a-z0-9]+(?=\\'))?\\(['\\])/g, '$2');
