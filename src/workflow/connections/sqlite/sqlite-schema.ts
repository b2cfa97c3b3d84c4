import { PatchbayError } from '../../../base/errors.ts';
import {
  COMMON,
  type Column,
  type ColumnType,
  holding,
  type Schema,
  select,
  type Table,
  typeByPattern,
} from '../sql/schema.ts';
import type { SqlDatabase } from '../sql/sql-database.ts';
import { joinedTexts, quoteName } from '../sql/sql-text.ts';
import { tokenize } from '../sql/tokens.ts';
import { sqliteSyntax } from './syntax.ts';

const TABLES = `
  select t.name, t.type, t.wr as withoutRowid, s.sql from pragma_table_list t join sqlite_schema s on s.name = t.name and s.type <> 'trigger'
  where t.schema = 'main' and t.type <> 'shadow' and t.name not like 'sqlite\\_%' escape '\\' order by t.name`;

const COLUMNS = `
  select name, type, not "notnull" as nullable, pk as keyPosition, hidden > 1 as generated, dflt_value as defaultValue,
    null as comment, (select "table" from pragma_foreign_key_list(?) where "from" = c.name) as refersTo
  from pragma_table_xinfo(?) c where hidden <> 1 order by cid`;

const SAMPLED_ROWS = 100_000;
/** Under any other type, such as `date` or `uuid`, a text that spells a number becomes that number. */
const KEEPS_TEXT = /^(?!.*int)(.*(char|clob|text|blob).*|any|)$/i;

/** A declared type, with the storage classes whose values it takes. */
interface Declared extends ColumnType {
  stores: string[];
}

const asNumber = (value: string): string => `${value}::numeric`;
const NUMBER = { ...COMMON.decimal.schema, pattern: '^-?([0-9]+(\\.[0-9]+)?|Infinity)$' };

/** A column without affinity does not take a long integer's digits for the integer. */
const equalsAnything = (column: string, value: string): string =>
  `(${column} = ${value} or length(${value}) > 15 and ${column} = cast(${value} as integer) and cast(${column} as text) = ${value})`;

const UNTYPED: Declared = {
  schema: { type: ['string', 'number'] },
  holds: 'text',
  equals: equalsAnything,
  stores: ['integer', 'real', 'text'],
};
const ANYTHING: Declared = { ...UNTYPED, schema: { ...COMMON.bytes.schema, type: ['string', 'number', 'object'] } };

const DECLARED: [RegExp, Declared][] = [
  // Any integer here may have 64 bits.
  [/int/i, { ...COMMON.long, write: asNumber, stores: ['integer'] }],
  [/char|clob|text/i, { ...COMMON.text, stores: ['text'] }],
  [/blob/i, { ...COMMON.bytes, stores: ['blob'] }],
  [/bool/i, { ...COMMON.flag, stores: ['integer'] }],
  [
    /real|floa|doub/i,
    {
      ...holding({ schema: NUMBER }, 'float64'),
      holds: 'number',
      write: asNumber,
      // Past 2^53 the digits that a double prints are not quite the integer that it equals.
      equals: (column, value) => `${column} = cast(${asNumber(value)} as real)`,
      stores: ['real'],
    },
  ],
  [/num|dec/i, { schema: NUMBER, holds: 'number', write: asNumber, stores: ['integer', 'real'] }],
  [/date|time/i, { ...UNTYPED, holds: 'label', equals: undefined }],
  [
    /^jsonb?$/i,
    {
      ...COMMON.json,
      isJsonText: true,
      write: (value) => `${value}::json`,
      equals: (column, value) => `json_equals(${column}, ${value}::json)`,
      contains: (column, value) => `json_contains(${column}, ${value}::json)`,
      stores: ['integer', 'real', 'json'],
    },
  ],
];

export async function readSchema(database: SqlDatabase): Promise<Schema> {
  const tables: Table[] = [];
  const listed = await select<{ name: string; type: string; withoutRowid: number; sql: string }>(database, TABLES);
  for (const { name, type, withoutRowid, sql } of listed) {
    const isView = type === 'view';
    const table: Table = {
      schema: null,
      name,
      isView,
      comment: null,
      columns: [],
      keySize: 0,
      checks: checksIn(sql),
    };
    tables.push(table);
    try {
      table.columns = await readColumns(database, table);
    } catch (error) {
      // A view of a dropped table, or a virtual table whose extension we lack.
      if (!(error instanceof PatchbayError) || error.code !== 'sql_error') throw error;
      table.fault = error.message;
    }
    const key = table.columns.filter(({ keyPosition }) => keyPosition > 0);
    table.keySize = key.length;
    if (key.length === 1 && !withoutRowid && key[0]?.type === 'integer') key[0].generated = true;
  }
  return {
    tables,
    routines: [],
    search: (columns) => `instr(casefold(${joinedTexts(columns)}), casefold(:search)) > 0`,
  };
}

/** A column here can hold any value, whatever its type says, so one that does is given a wider type. */
async function readColumns(database: SqlDatabase, { name, isView }: Table): Promise<Column[]> {
  const columns = await select<Column>(database, COLUMNS, name, name);
  const declared = columns.map(({ type }) => (typeByPattern(type, DECLARED) as Declared | undefined) ?? UNTYPED);
  const classes = columns.map((column, at) => {
    const quoted = quoteName(column.name, sqliteSyntax);
    const isJson = declared[at]?.isJsonText ? `typeof(${quoted}) = 'text' and json_valid(${quoted})` : 'false';
    return `group_concat(distinct iif(${isJson}, 'json', nullif(typeof(${quoted}), 'null'))) as c${at}`;
  });
  // A view's first row may take any time to work out.
  const sample = `select ${classes} from (select * from ${quoteName(name, sqliteSyntax)} limit ${isView ? 0 : SAMPLED_ROWS})`;
  const [found = {}] = await select<Record<string, string | null>>(database, sample);
  return columns.map((column, at) => {
    const held = found[`c${at}`]?.split(',') ?? [];
    const fits = ({ stores }: Declared): boolean =>
      held.every((one) => stores.includes(one === 'json' && !stores.includes(one) ? 'text' : one));
    const fitting = [declared[at] ?? UNTYPED, UNTYPED].find(fits) ?? ANYTHING;
    // A column without affinity would store a long integer's digits as text.
    const isLoose = /^(any|blob|)$/i.test(column.type) && fitting.holds === 'text' && !isView && !column.keyPosition;
    const takesAnyText = fitting.stores.includes('text') && !KEEPS_TEXT.test(column.type) && !isView;
    const values = isLoose ? { ...fitting, isFreeForm: true } : holding(fitting, takesAnyText ? 'numeric' : undefined);
    return { ...column, type: column.type.toLowerCase(), values };
  });
}

/** SQLite keeps check constraints only in the text that created the table. */
function checksIn(definition: string): string[] {
  const tokens = tokenize(definition, sqliteSyntax);
  return tokens.flatMap(({ text }, at) => {
    if (text !== 'check' || tokens[at + 1]?.text !== '(') return [];
    let depth = 0;
    const closing = tokens.slice(at + 1).find((token) => {
      depth += Number(token.text === '(') - Number(token.text === ')');
      return depth === 0;
    });
    return definition
      .slice(tokens[at + 1]?.end, closing?.start)
      .replace(/\s*\n\s*/g, ' ')
      .trim();
  });
}
