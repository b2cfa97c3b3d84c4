import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import { anyValue, connectionName, template } from '../fields.ts';

export const schemaStep = defineStep({
  name: 'schema',
  summary: "Describes a database's tables and views, as compact text for a model.",
  output: 'The text: an overview, the tables that `search` finds, or the detail of `tables`.',
  example: ['schema:', '  connection: db', '  search: ${{ args.search }}', '  tables: ${{ args.tables }}'].join('\n'),
  settings: z.strictObject({
    connection: connectionName('sql').describe('A `sqlite`, `postgres` or `mysql` connection of this file.'),
    search: template.optional().describe('Words to find in the names and comments of tables and columns.'),
    tables: anyValue
      .optional()
      .describe('A list of tables to give in detail, with the common values of their columns.'),
  }),
  display: {
    label: 'Database schema',
    icon: 'table',
    color: 'green',
    zh: {
      label: '数据库结构',
      summary: '用简洁的文本向模型描述数据库的表和视图。',
      fields: {
        connection: ['连接', '本文件中的 `sqlite`、`postgres` 或 `mysql` 连接。'],
        search: ['搜索', '要在表和列的名称及注释中查找的词。'],
        tables: ['表', '需要详细描述的表的列表，包括各列的常见值。'],
      },
    },
  },
  reach: 'closed',
  needsAdmin: false,
  compile({ connection: name, search = '', tables = [] }, build) {
    const connection = build.connection(name, 'sql', ['connection']);
    const words = compileValue(search, build.site('search'));
    const names = compileValue(tables, build.site('tables'));
    return {
      effect: 'read',
      input: (scope) => ({
        connection: name,
        search: String(words(scope) ?? '').trim(),
        tables: asNames(names(scope)),
      }),
      run: async (input, context) => (await import('./describe-schema.ts')).describeSchema(connection, input, context),
    };
  },
});

function asNames(value: unknown): string[] {
  const names = [value ?? []].flat();
  if (names.every((name) => typeof name === 'string')) return names.filter((name) => name.trim() !== '');
  throw new PatchbayError('expression_error', '"tables" must give a list of names.');
}
