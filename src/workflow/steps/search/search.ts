import { z } from 'zod';
import { compileInput, numberSetting, textValue, wholeNumber } from '../../connections/documents/step-input.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { connectionName, template } from '../fields.ts';

export const MOST_PASSAGES = 50;

const values = z.object({
  connection: z.string(),
  query: textValue,
  folder: textValue.optional(),
  limit: wholeNumber(1, MOST_PASSAGES).default(5),
});

export const searchStep = defineStep({
  name: 'search',
  summary: 'Finds the passages of documents that best answer a question or match keywords.',
  output:
    '`passages`, best first, each with `path`, `title`, `heading`, `page` and `text`; and a `notice` if the search was incomplete.',
  example: ['id: found', 'search:', '  connection: docs', '  query: ${{ args.query }}'].join('\n'),
  settings: z.strictObject({
    connection: connectionName('documents').describe('A `documents` connection of this file.'),
    query: template.describe('A question, keywords or a code.'),
    folder: template.optional().describe('Searches only this folder, or this file.'),
    limit: numberSetting.optional().describe(`How many passages: 5 by default, and ${MOST_PASSAGES} at most.`),
  }),
  display: {
    label: 'Search documents',
    icon: 'search',
    color: 'amber',
    subtitle: ['query'],
    zh: {
      label: '搜索文档',
      summary: '在文档中查找最能回答问题或匹配关键词的段落。',
      fields: {
        connection: ['连接', '本文件中的 `documents` 连接。'],
        query: ['查询', '问题、关键词或编号。'],
        folder: ['文件夹', '只搜索这个文件夹或文件。'],
        limit: ['段落数', `默认 5 段，最多 ${MOST_PASSAGES} 段。`],
      },
    },
  },
  reach: 'closed',
  needsAdmin: false,
  replay: { defaults: { passages: [], notice: null } },
  compile(settings, build) {
    const connection = build.connection(settings.connection, 'documents', ['connection']);
    const evaluate = compileInput(settings, values, build);
    return {
      effect: 'read',
      input: (scope) => evaluate(scope),
      async run(input, { host, cancellation, trace }) {
        const found = await connection.health.observe(() =>
          cancellation.race(connection.get().search(host, input, cancellation)),
        );
        if (found.passages.length === 0) trace.note({ insight: { emptySearch: input.query } });
        return found;
      },
      value: ({ passages, notice }) => (notice ? { passages, notice } : { passages }),
    };
  },
});
