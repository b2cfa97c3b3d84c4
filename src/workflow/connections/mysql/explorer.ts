import { PatchbayError } from '../../../base/errors.ts';
import { type Hiding, hidesColumn, hidesTable, markHidden } from '../sql/explore/hiding.ts';
import {
  type Explorer,
  type ForeignKey,
  hasHidden,
  holdsOf,
  type Survey,
  type SurveyedColumn,
  type SurveyedTable,
} from '../sql/explore/survey.ts';
import { groupBy, select } from '../sql/schema.ts';
import type { Queryable } from '../sql/sql-database.ts';
import { namesIn, quoteName } from '../sql/sql-text.ts';
import { readHiddenOrder } from './hidden-order.ts';
import { refusalOf } from './refusals.ts';
import { RESERVED_WORDS } from './reserved-words.ts';
import { mysqlSyntax } from './syntax.ts';
import { callsStoredFunction } from './view-definitions.ts';

const OF_USERS = "table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema')";
const PLACE = 'table_schema as `schema`, table_name as `table`';

// A join of two catalogue tables is very slow in MariaDB, so each is read by itself.
const TABLES = `
  select ${PLACE}, table_type = 'VIEW' as isView, table_rows as \`rows\`,
    if(table_type = 'VIEW', null, nullif(table_comment, '')) as comment
  from information_schema.tables where ${OF_USERS} and table_type <> 'SEQUENCE' order by table_schema <> database(), 1, 2`;
const COLUMNS = `
  select ${PLACE}, column_name as name, column_type as type, is_nullable = 'YES' as nullable, nullif(column_comment, '') as comment,
    nullif(generation_expression, '') as formula, privileges like '%select%' as granted, column_key = 'PRI' as inKey
  from information_schema.columns where ${OF_USERS} order by ordinal_position`;
const REFERENCES = `
  select ${PLACE}, constraint_name as id, column_name as name, referenced_table_schema as targetSchema,
    referenced_table_name as targetTable, referenced_column_name as target
  from information_schema.key_column_usage where ${OF_USERS} and referenced_table_name is not null order by ordinal_position`;
const VIEWS = `select ${PLACE}, view_definition as definition from information_schema.views where ${OF_USERS}`;
const SESSION = 'select database() as `database`, current_user() as user, version() as version, @@sql_mode as sqlMode';

/** The server counts the statements that change definitions and rights. */
const FINGERPRINT =
  "show global status where variable_name regexp '^Com_(alter|create|drop|rename|grant|revoke|flush$)' and value > 0";

/** Any other right on `*.*` is an administrator's. SELECT there opens the passwords in the `mysql` schema. */
const HARMLESS_GLOBALLY = /^(USAGE|SHOW VIEW|SHOW DATABASES|REPLICATION CLIENT|BINLOG MONITOR)$/;
/** A table in a view's definition, where the server writes each comma between tables as a join. */
const SOURCE = /(?:from|join) \(*((?:`(?:[^`]|``)+`\.?)+)/gi;

interface Place {
  schema: string;
  table: string;
}
type Reference = Place & { id: string; name: string; targetSchema: string; targetTable: string; target: string };

const keyOf = ({ schema, table }: Place): string => `${schema}\0${table}`;
const quote = (name: string): string => quoteName(name, mysqlSyntax);

async function survey(database: Queryable, hiding: Hiding): Promise<Survey> {
  const byTable = async <Row>(text: string) => groupBy(await select<Row & Place>(database, text), keyOf);
  const [[session], grantRows, listed, columnRows, references, views] = await Promise.all([
    select<{ database: string | null; user: string; version: string; sqlMode: string }>(database, SESSION),
    select<object>(database, 'show grants'),
    select<Place & Pick<SurveyedTable, 'isView' | 'rows' | 'comment'>>(database, TABLES),
    byTable<SurveyedColumn & { inKey: number }>(COLUMNS),
    byTable<Reference>(REFERENCES),
    byTable<{ definition: string }>(VIEWS),
  ]);
  if (!session?.database) {
    throw new PatchbayError('invalid_request', 'The URL names no database. End it with one, as in mysql://host/shop.');
  }
  const definitions = new Map<SurveyedTable, string>();
  const tables = listed.map((row) => {
    const columns = columnRows.get(keyOf(row)) ?? [];
    const table: SurveyedTable = {
      ...row,
      name: row.table,
      inPath: row.schema === session.database,
      rows: Number(row.rows) || null,
      columns: columns.map((column) => ({ ...column, holds: holdsOf(column.type) })),
      key: columns.filter(({ inKey }) => inKey).map(({ name }) => name),
      foreignKeys: foreignKeysOf(references.get(keyOf(row)) ?? []),
    };
    markHidden(table, hiding);
    // The catalogue does not tell this user of the columns that it cannot read, but a formula names them.
    for (const column of table.columns)
      column.hidden ||= namesIn(column.formula ?? '', mysqlSyntax).some((name) => hidesColumn(hiding, table, name));
    if (row.isView) definitions.set(table, views.get(keyOf(row))?.[0]?.definition ?? '');
    return table;
  });
  hideViews(definitions, tables, hiding);
  const grants = grantRows.map((row) => readGrant(String(Object.values(row)[0])));
  const byColumn = new Set(
    grants.filter(({ namesColumns }) => namesColumns).map(({ target }) => target.replace(/[`"]/g, '')),
  );
  const partlyGranted = tables.filter(({ schema, name }) => byColumn.has(`${schema}.${name}`.replace(/[`"]/g, '')));
  const isMariadb = session.version.includes('MariaDB');
  const { sqlMode } = session;
  const order = await readHiddenOrder(database, { tables, partlyGranted, definitions, isMariadb, sqlMode });
  const [number] = /^\d+\.\d+/.exec(session.version) ?? [];
  return {
    product: `${isMariadb ? 'MariaDB' : 'MySQL'} ${number}`,
    database: session.database,
    user: session.user.replace(/@[^@]*$/, ''),
    tables,
    isPartial: !grants.some(
      ({ rights, target }) => target.endsWith('.*') && rights.some((right) => /^(SELECT|ALL)/.test(right)),
    ),
    powers: powersIn(grants, hiding),
    reservedWords: RESERVED_WORDS,
    refusalOf: (sql) => refusalOf(sql, tables, partlyGranted, hiding),
    withoutHiddenOrder: order && ((sql) => order.withoutIt(sql)),
  };
}

function foreignKeysOf(references: Reference[]): ForeignKey[] {
  return [...groupBy(references, ({ id }) => id).values()].map((parts) => ({
    columns: parts.map(({ name }) => name),
    schema: parts[0]?.targetSchema ?? '',
    table: parts[0]?.targetTable ?? '',
    targets: parts.map(({ target }) => target),
  }));
}

/**
 * A view reads with its definer's rights, so one that may read what is hidden is hidden too. The server gives its
 * definition with `*` spelt out and every name in backticks, and only to a user who has SHOW VIEW.
 */
function hideViews(definitions: Map<SurveyedTable, string>, tables: SurveyedTable[], hiding: Hiding): void {
  const known = new Map(tables.map((table) => [keyOf({ schema: table.schema, table: table.name }), table]));
  const readsHidden = (view: SurveyedTable, definition: string): boolean => {
    // Neither a missing definition nor a stored function shows what it reads.
    if (!definition || callsStoredFunction(definition)) return hiding.hide.length > 0;
    const paths = (definition.match(/(`([^`]|``)+`\.?)+/g) ?? []).map((path) => namesIn(path, mysqlSyntax));
    const names = [...new Set(paths.map((path) => path.at(-1) ?? ''))];
    const sources = [...definition.matchAll(SOURCE)].map(([, path = '']) => namesIn(path, mysqlSyntax));
    return sources.some((path) => {
      const source = { schema: path.at(-2) ?? view.schema, name: path.at(-1) ?? '' };
      const table = known.get(keyOf({ schema: source.schema, table: source.name }));
      const isHidden = (name: string): boolean => {
        const column = table?.columns.find((one) => one.name.toLowerCase() === name.toLowerCase());
        if (column) return !!column.hidden;
        // A column that this user cannot see is known only by its name, and by the view's column of that name.
        return hidesColumn(hiding, source, name, view.columns.find((own) => own.name === name)?.holds);
      };
      return table?.hidden || hidesTable(hiding, source) || names.some(isHidden);
    });
  };
  for (let spreading = true; spreading; ) {
    const found = [...definitions].filter(([view, definition]) => !view.hidden && readsHidden(view, definition));
    for (const [view] of found) view.hidden = true;
    spreading = found.length > 0;
  }
}

function readGrant(grant: string) {
  const [, list = '', target = ''] = /^GRANT ((?:`[^`]*`|[^`])+?) ON ((?:`[^`]*`|[^`])+?) TO /s.exec(grant) ?? [];
  return {
    target,
    namesColumns: list.includes('('),
    rights: list
      .replace(/`[^`]*`/g, '')
      .replace(/ \(.*?\)/g, '')
      .split(/, ?/),
  };
}

function powersIn(grants: ReturnType<typeof readGrant>[], { hide }: Hiding): string[] {
  const powers = grants.flatMap(({ rights, target }) => {
    if (target === '*.*') {
      const beyond = rights.filter((right) => !HARMLESS_GLOBALLY.test(right));
      if (beyond.some((right) => /^(ALL|SUPER)/.test(right))) return 'is a superuser';
      return beyond.length > 0 ? `has ${beyond.slice(0, 4).join(', ')} on the whole server` : [];
    }
    if (/^`?mysql`?\./.test(target)) return 'has rights on the "mysql" schema';
    const mayCall = !target.startsWith('PROCEDURE') && rights.some((right) => /^(EXECUTE|ALL)/.test(right));
    return mayCall && hide.length > 0 ? `may call stored functions (${target}), which could read what is hidden` : [];
  });
  return powers.includes('is a superuser') ? ['is a superuser'] : [...new Set(powers)];
}

const accountOf = (user: string): string => `${quote(user)}@'%'`;

export const explorer: Explorer = {
  fingerprint: async (database) => JSON.stringify(await select(database, FINGERPRINT)),
  survey,
  plainName: /^[\p{L}_][\p{L}\d_]*$/u,

  createReader({ database, tables: all }, { user, password }) {
    const account = accountOf(user);
    const tables = all.filter(({ inPath }) => inPath);
    const grantOn = (table: SurveyedTable): string => {
      const open = table.columns.filter(({ hidden }) => !hidden).map(({ name }) => quote(name));
      const rights = `select${hasHidden(table) ? ` (${open.join(', ')})` : ''}${table.isView ? ', show view' : ''}`;
      return `grant ${rights} on ${quote(database)}.${quote(table.name)} to ${account}`;
    };
    return [
      `create user ${account} identified by '${password}'`,
      ...(tables.some(hasHidden)
        ? tables.filter(({ hidden, columns }) => !hidden && columns.length > 0).map(grantOn)
        : // In a grant on a whole database, _ and % are wildcards.
          [`grant select, show view on ${quote(database.replace(/[_%\\]/g, '\\$&'))}.* to ${account}`]),
    ];
  },

  dropReader: (_survey, user) => [`drop user ${accountOf(user)}`],
};
