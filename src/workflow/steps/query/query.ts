import { z } from 'zod';
import { LONG_TEXT } from '../../../base/json-text.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { connectionName, template } from '../fields.ts';
import { type Output, toCsv } from './csv.ts';

const DEFAULT_MAX_ROWS = 200;

let runner: Promise<typeof import('./run-query.ts')> | undefined;

export const queryStep = defineStep({
  name: 'query',
  summary: 'Runs one read-only statement that a caller wrote, within 30 s unless the step has a `timeout`.',
  output:
    '`columns`; `rows`, each a list of cells; and `more`, true when rows were left unread. Its value is CSV with a header.',
  example: ['query:', '  connection: db', '  sql: ${{ args.sql }}'].join('\n'),
  settings: z.strictObject({
    connection: connectionName('sql').describe('A `sqlite`, `postgres` or `mysql` connection of this file.'),
    sql: template.describe('The statement. It cannot write, or reach what the connection hides.'),
    maxRows: z
      .int()
      .positive()
      .max(1_000_000)
      .optional()
      .describe(`The most rows to read; ${DEFAULT_MAX_ROWS} by default.`),
  }),
  display: {
    label: "Caller's query",
    icon: 'search',
    color: 'green',
    labels: { sql: 'Statement', maxRows: 'Most rows' },
    zh: {
      label: '调用方查询',
      summary: '执行调用方编写的一条只读语句，步骤未设 `timeout` 时限时 30 秒。',
      fields: {
        connection: ['连接', '本文件中的 `sqlite`、`postgres` 或 `mysql` 连接。'],
        sql: ['SQL 语句', '不能写入，也无法访问连接所隐藏的内容。'],
        maxRows: ['最多行数', `最多读取的行数，默认为 ${DEFAULT_MAX_ROWS}。`],
      },
    },
  },
  reach: 'closed',
  needsAdmin: false,
  replay: { defaults: { columns: [], rows: [], more: false } },
  compile({ connection: name, sql, maxRows = DEFAULT_MAX_ROWS }, build) {
    const connection = build.connection(name, 'sql', ['connection']);
    const statement = compileText(sql, build.site('sql'));
    return {
      effect: 'read',
      input: (scope) => ({ connection: name, sql: statement(scope) }),
      async run(input, context): Promise<Output> {
        runner ??= import('./run-query.ts');
        const { columns, rows, more } = await (await runner).runQuery(connection, input.sql, maxRows, context);
        return { columns, rows: rows.text.length < LONG_TEXT ? rows.value : rows, more };
      },
      value: toCsv,
    };
  },
});
