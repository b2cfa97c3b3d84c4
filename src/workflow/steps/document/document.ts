import { z } from 'zod';
import { compileInput, numberSetting, textValue, wholeNumber } from '../../connections/documents/step-input.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { connectionName, template } from '../fields.ts';

const listing = z.object({
  connection: z.string(),
  path: z.undefined().optional(),
  folder: textValue.optional(),
  offset: wholeNumber(0).optional(),
});

const reading = listing.extend({ path: textValue, page: wholeNumber(1).optional(), heading: textValue.optional() });

interface Output {
  text?: string;
  documents?: unknown[];
  notice?: string;
}

export const documentStep = defineStep({
  name: 'document',
  summary: 'Reads a part of a document as text. Without `path`, it lists the documents.',
  output:
    '`path`, `title` and `text`, which ends by saying what follows. A list has `documents`, each with `path`, `title` and `modified`, and a `notice` if there are more.',
  example: ['id: part', 'document:', '  connection: docs', '  path: ${{ args.path }}', '  page: ${{ args.page }}'].join(
    '\n',
  ),
  settings: z.strictObject({
    connection: connectionName('documents').describe('A `documents` connection of this file.'),
    path: template.optional().describe('The document, starting at the folder.'),
    page: numberSetting.optional().describe('Only this page of a PDF, or this slide, from 1.'),
    heading: template.optional().describe('Only what stands under this heading.'),
    offset: numberSetting.optional().describe('Where to go on, as the part or list before says.'),
    folder: template.optional().describe('Without `path`: lists only this folder.'),
  }),
  display: {
    label: 'Read a document',
    icon: 'file-text',
    color: 'amber',
    zh: {
      label: '阅读文档',
      summary: '以文本形式读取文档的一部分。不填 `path` 则列出文档。',
      fields: {
        connection: ['连接', '本文件中的 `documents` 连接。'],
        path: ['路径', '文档的路径，从文件夹算起。'],
        page: ['页码', '只读 PDF 的这一页或这张幻灯片，从 1 开始。'],
        heading: ['标题', '只读这个标题下的内容。'],
        offset: ['起始位置', '从上一部分或上一页列表指出的位置继续。'],
        folder: ['文件夹', '不填 `path` 时，只列出这个文件夹。'],
      },
    },
  },
  reach: 'closed',
  needsAdmin: false,
  compile(settings, build) {
    const connection = build.connection(settings.connection, 'documents', ['connection']);
    const lists = settings.path === undefined;
    for (const key of lists ? (['page', 'heading'] as const) : (['folder'] as const)) {
      if (settings[key] !== undefined)
        build.problem(
          [key],
          `"${key}" is for a step ${lists ? 'with' : 'without'} "path".`,
          `Remove it, or ${lists ? 'add' : 'remove'} "path".`,
        );
    }
    const evaluate = compileInput<z.output<typeof listing | typeof reading>>(
      settings,
      lists ? listing : reading,
      build,
    );
    return {
      effect: 'read',
      input: (scope) => evaluate(scope),
      run: (input, { host, cancellation }) =>
        connection.health.observe(() => {
          const folder = connection.get();
          return cancellation.race<Output>(
            input.path === undefined
              ? folder.list(host, input.folder, input.offset)
              : folder.read(host, input.path, input),
          );
        }),
      value: (output: Output) => output.text ?? output,
    };
  },
});
