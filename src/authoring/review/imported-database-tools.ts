import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { type Dialect, isSqlKind } from '../../workflow/connections/sql/dialect.ts';
import { looksSecret, type NamedColumn } from '../../workflow/connections/sql/explore/secret-columns.ts';
import { namesIn } from '../../workflow/connections/sql/sql-text.ts';
import type { ToolDefinition } from '../../workflow/definition/load-tool.ts';
import type { Finding, ServerInPlace } from './finding.ts';

const MOST_NAMED = 10;
const IMPORTED_NAME = /^(list|get|insert|update|delete)_/;
const OPTIONAL_PART = /\{\w+( in \w+)?: /;
/** The importer describes an argument as `name (type, …)`. */
const DESCRIBED = /^(.*?) \((.*)\)/s;
const EXACT_DIGITS = 15;

interface SqlStep {
  dialect: Dialect;
  query: string;
  params: unknown;
}

/** A tool as the importer of 0.2.0 wrote it. */
interface OldTool {
  name: string;
  dialect: Dialect;
  sql: string;
  fields: { argument: string; type: string; schema: PlainObject }[];
  /** What the server's tools say of each column. */
  holds: Map<string, NamedColumn['holds']>;
}

/** Each says what is wrong with a tool that has its fault. */
const FAULTS: ((tool: OldTool) => string[])[] = [
  ({ name, dialect, sql, holds }) =>
    namesIn(/^(?:select|returning) (.*)$/m.exec(sql)?.[1] ?? '', dialect)
      .filter((column) => looksSecret({ table: name, name: column, holds: holds.get(column) }))
      .map((column) => `gives callers the secret-looking column "${column}"`),
  ({ sql }) =>
    /^update /.test(sql) && (sql.match(/coalesce\(:\w+, ["`]/g)?.length ?? 0) > 1
      ? ['assigns every column, given or not, which needs every grant and holds back "on update" timestamps']
      : [],
  ({ fields }) =>
    fields.some(({ type, schema }) => schema.type === 'number' && digitsOf(type) > EXACT_DIGITS)
      ? ['takes a long decimal only as a number, which a client may round to that of another row']
      : [],
  ({ dialect, fields }) =>
    dialect.name !== 'postgres' && fields.some(({ type }) => /^json\b/.test(type))
      ? ['binds a JSON column by the shape of the value, so the text "123" is stored as a number']
      : [],
  ({ dialect, fields }) =>
    dialect.name !== 'postgres' && fields.some(({ schema }) => schema.type === 'boolean')
      ? ['refuses the 1 or 0 that a boolean column gives']
      : [],
  ({ dialect, sql }) =>
    dialect.name === 'mysql' && /^insert /.test(sql) && /\\'|default\(`/.test(sql)
      ? ["repeats the columns' defaults in its SQL, which fails for a default that is an expression"]
      : [],
  ({ dialect, sql }) =>
    dialect.name === 'mysql' && sql.includes('instr(lower(concat_ws(')
      ? ['joins text columns in its search, which fails if their collations differ']
      : [],
  ({ fields }) =>
    fields.some(({ argument }) => /^column_\d+$/.test(argument)) ? ['has arguments named like "column_1"'] : [],
];

function digitsOf(type: string): number {
  const [decimal, precision = Infinity] = /^(?:numeric|decimal)(?:\((\d+))?/.exec(type) ?? [];
  return decimal ? Number(precision) : 0;
}

/** The faults of tools that `import database` wrote in 0.2.0. One finding names all the tools that share a fault. */
export function* importedDatabaseFaults({ server }: ServerInPlace): Generator<Finding> {
  const { tools = [], connections = [] } = server.definition ?? {};
  const dialects = new Map(
    connections.flatMap(({ name, kind }) => (isSqlKind(kind) ? [[name, kind.dialect] as const] : [])),
  );
  const stepsOf = (tool: ToolDefinition): SqlStep[] => sqlSteps(tool.settings.steps, dialects);
  yield* doubleEncodedJson(tools, stepsOf);

  const imported = tools.filter((tool) => IMPORTED_NAME.test(tool.name) && isImported(tool, stepsOf(tool)));
  // Every later import has optional parts.
  if (imported.some((tool) => stepsOf(tool).some(({ query }) => OPTIONAL_PART.test(query)))) return;
  const holds = new Map(imported.flatMap(fieldsOf).map(({ column, type }) => [column, holdsOf(type)]));
  const byFault = new Map<string, ToolDefinition[]>();
  for (const tool of imported) {
    const steps = stepsOf(tool);
    const dialect = steps[0]?.dialect;
    if (!dialect) continue;
    const sql = steps.map(({ query }) => query).join('\n');
    const old = { name: tool.name, dialect, sql, fields: fieldsOf(tool), holds };
    for (const fault of new Set(FAULTS.flatMap((find) => find(old))))
      byFault.set(fault, [...(byFault.get(fault) ?? []), tool]);
  }
  const write = imported.some(({ name }) => !/^(list|get)_/.test(name)) ? ' --write' : '';
  for (const [fault, [first, ...others]] of byFault) {
    if (!first) continue;
    const named = others.slice(0, MOST_NAMED).map(({ name }) => `"${name}"`);
    if (others.length > MOST_NAMED) named.push(`${others.length - MOST_NAMED} more`);
    const likewise = others.length > 0 ? ` The same holds for ${named.join(', ')}.` : '';
    yield {
      path: first.path,
      message: `"${first.name}", from an earlier "import database", ${fault}.${likewise}`,
      remedy: `Run "patchbay import database <file or URL> --id ${server.id}${write} --force", which replaces the file, and repeat your own edits.`,
    };
  }
}

/** The importer quotes every name, and closes every input. */
const isImported = ({ settings }: ToolDefinition, [first]: SqlStep[]): boolean =>
  settings.input?.additionalProperties === false &&
  /^(select|insert into|update|delete from) ["`]/.test(first?.query ?? '');

function sqlSteps(written: unknown, dialects: Map<string, Dialect>): SqlStep[] {
  if (typeof written !== 'object' || written === null) return [];
  const sql = 'sql' in written && isPlainObject(written.sql) ? written.sql : {};
  const dialect = dialects.get(String(sql.connection));
  if (dialect) return [{ dialect, query: String(sql.query), params: sql.params }];
  return Object.values(written).flatMap((inner) => sqlSteps(inner, dialects));
}

function fieldsOf({ settings }: ToolDefinition): (OldTool['fields'][number] & { column: string })[] {
  return Object.entries(Object(settings.input?.properties) as Record<string, PlainObject>).map(([argument, schema]) => {
    const [, column = argument, type = ''] = DESCRIBED.exec(String(schema?.description)) ?? [];
    return { argument, column, type, schema: Object(schema) };
  });
}

function holdsOf(type: string): NamedColumn['holds'] {
  if (/^(bool|tinyint\(1\)|date|time|enum)/.test(type)) return 'label';
  return /^(\w*int|numeric|decimal|real|float|double)/.test(type) ? 'number' : undefined;
}

/** PostgreSQL once took text for the JSON that it spelt, so a file may still write that JSON itself. */
function* doubleEncodedJson(tools: ToolDefinition[], stepsOf: (tool: ToolDefinition) => SqlStep[]): Generator<Finding> {
  for (const tool of tools) {
    for (const { dialect, query, params } of stepsOf(tool)) {
      if (dialect.name !== 'postgres' || !isPlainObject(params)) continue;
      for (const [name, value] of Object.entries(params)) {
        if (!/^\$\{\{\s*JSON\.stringify\(/.test(String(value)) || query.includes(`:${name}::text`)) continue;
        yield {
          path: tool.path,
          message: `"${tool.name}" gives :${name} as text. Where PostgreSQL wants JSON, that is bound as one JSON string.`,
          remedy: `Give the value without JSON.stringify, or write :${name}::text (or :${name}::text::jsonb).`,
        };
      }
    }
  }
}
