import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { isSqlKind } from '../../connections/sql/dialect.ts';
import { parseJsonColumns } from '../../connections/sql/rows.ts';
import type { QueryResult } from '../../connections/sql/sql-database.ts';
import { Statement } from '../../connections/sql/statement.ts';
import type { Transaction } from '../../connections/sql/transaction.ts';
import { defineStep, type StepBuilder } from '../../engine/step-kind.ts';
import { compileValue, escapeTemplate } from '../../expression/template.ts';
import { connectionName, valueMap } from '../fields.ts';

/** A query is no template, but a name or a string in it may need these characters, written as anywhere else. */
const LITERAL_OPENING = escapeTemplate('${{');
const LONGEST_OPENING = 80;

const settings = z.strictObject({
  connection: connectionName('sql').describe('A `sqlite`, `postgres` or `mysql` connection of this file.'),
  query: z
    .string()
    .meta({ field: 'sql' })
    .describe(
      'One statement. Values go in as `:name` placeholders, a list as `IN (:name)`, and an optional part as `{name: …}`.',
    ),
  params: valueMap.optional().describe('The value of each placeholder. An absent value binds NULL.'),
  json: z
    .array(z.string())
    .optional()
    .describe('Columns whose text is JSON, to be given as values. For SQLite, which has no JSON type.'),
  write: z
    .boolean()
    .optional()
    .describe('Allows the statement to change the database. Without it, the step only reads.'),
});

export const sqlStep = defineStep({
  name: 'sql',
  summary: 'Runs one SQL statement with bound values.',
  output: '`rows`, a list of objects, and `changes`, the number of rows that a write changed.',
  example: [
    'id: orders',
    'sql:',
    '  connection: db',
    '  query: select id, total from orders where email = :email',
    '  params:',
    '    email: ${{ args.email }}',
  ].join('\n'),
  settings,
  display: {
    label: 'SQL query',
    icon: 'database',
    color: 'green',
    subtitle: ['query'],
    labels: { json: 'JSON columns', params: 'Parameters', write: 'Allow changes' },
    zh: {
      label: 'SQL 查询',
      summary: '以绑定参数的方式执行一条 SQL 语句。',
      fields: {
        connection: ['连接', '本文件中的 `sqlite`、`postgres` 或 `mysql` 连接。'],
        query: ['SQL 语句', '单条语句。值用 `:name` 占位，列表写作 `IN (:name)`，可选部分写作 `{name: …}`。'],
        params: ['参数', '每个占位符的值，没有值时绑定 NULL。'],
        json: ['JSON 列', '这些列的文本是 JSON，读出时解析为值。用于没有 JSON 类型的 SQLite。'],
        write: ['允许修改', '允许语句修改数据库，否则只能读取。'],
      },
    },
  },
  reach: 'closed',
  needsAdmin: false,
  replay: { defaults: { rows: [], changes: 0 } },
  compile({ connection: name, query, params = {}, json, write = false }, build) {
    const connection = build.connection(name, 'sql', ['connection']);
    const dialect = isSqlKind(connection?.kind) ? connection.kind.dialect : undefined;
    const statement = dialect && new Statement(query.replaceAll(LITERAL_OPENING, '${{'), dialect, write);
    if (statement) checkQuery(query, statement, params, build);
    const evaluateParams = compileValue(params, build.site('params'));
    return {
      effect: write ? 'write' : 'read',
      input: (scope) => ({ connection: name, query, params: asParams(evaluateParams(scope)) }),
      async run(input, { held, cancellation, allowance }): Promise<QueryResult> {
        if (!statement)
          throw new PatchbayError('invalid_definition', `The connection "${name}" is not a SQL database.`);
        const transaction = held?.get(connection) as Transaction | undefined;
        const bound = statement.bind(input.params, transaction !== undefined);
        bound.allowance = allowance;
        const result = await connection.health.observe(() =>
          (transaction ?? connection.get()).query(bound, cancellation),
        );
        if (json) result.rows = parseJsonColumns(result.rows, json, allowance);
        return result;
      },
      async checkLive(cancellation) {
        for (const form of statement?.forms() ?? []) await connection.get().prepare(form, cancellation);
      },
      describeWrite: () => ({ what: openingOf(query), database: name }),
      value: (output: QueryResult) => (write ? output : output.rows),
    };
  },
});

/** Such as `insert into orders`. */
function openingOf(query: string): string {
  const line = query
    .replace(/^(\s*--.*)*/, '')
    .replace(/\s+/g, ' ')
    .trim();
  return line.split(/ ?\(| (?:set|values|where|select|default)\b/i)[0]?.slice(0, LONGEST_OPENING) ?? '';
}

function asParams(value: unknown): PlainObject {
  if (isPlainObject(value)) return value;
  throw new PatchbayError('expression_error', '"params" must give an object with a value for each :name in the query.');
}

function checkQuery(query: string, statement: Statement, params: PlainObject | string, build: StepBuilder): void {
  const usePlaceholder = 'Write :name in the query, and give its value under "params".';
  if (query.replaceAll(LITERAL_OPENING, '').includes('${{')) {
    build.problem(['query'], 'A query cannot hold ${{ }}, because a value must never become SQL.', usePlaceholder);
  } else if (statement.isEmpty) {
    build.problem(['query'], 'The query is empty.', 'Write one SQL statement.');
  } else if (statement.foreignPlaceholder) {
    build.problem(['query'], `Nothing binds the placeholder ${statement.foreignPlaceholder}.`, usePlaceholder);
  }
  if (typeof params === 'string') return;
  const unused = Object.keys(params).filter((name) => !statement.names.has(name));
  for (const name of statement.names) {
    if (Object.hasOwn(params, name)) continue;
    const remedy = `${suggestName(name, unused)} Give "${name}" a value under "params", or correct the name.`;
    build.problem(['query'], `The query uses :${name}, which "params" does not have.`, remedy.trim());
  }
}
