import { z } from 'zod';
import { accessRuleFields } from '../../definition/rule-schema.ts';
import type { Connection, ConnectionKind } from '../connection.ts';
import { DocumentFolder, type DocumentsSettings } from './document-folder.ts';
import { loosenedRules } from './loosened-rules.ts';

export const documentsKind: ConnectionKind<'documents', DocumentsSettings> = {
  key: 'documents',
  type: 'documents',
  summary: 'A folder of documents to search and read.',
  display: {
    label: 'Documents',
    icon: 'book-open',
    color: 'amber',
    labels: { documents: 'Folder', allow: 'Who may see what' },
    placeholders: { documents: './handbook' },
    zh: {
      label: '文档',
      summary: '可供搜索和阅读的文档文件夹。',
      fields: {
        documents: ['文件夹', '文件夹路径，从工作区算起。'],
        allow: ['可见范围', '按路径设置，如 `hr/**`：只有符合规则的调用者才能看到这些文件。'],
      },
    },
  },
  suggestedName: 'docs',
  freeToTest: true,
  settings: z.strictObject({
    documents: z.string().min(1).describe('The path of the folder, starting at the workspace.'),
    allow: z
      .record(z.string().min(1), accessRuleFields.allow.unwrap())
      .superRefine((rules, context) => {
        // A pattern that matched nothing would hide nothing.
        for (const pattern of Object.keys(rules).filter((one) => /[?{}]|^!|(^|[/\\])\.\.([/\\]|$)/.test(one))) {
          const message = 'Write a path inside the folder, in which only * and ** are special, such as "hr/**".';
          context.addIssue({ code: 'custom', path: [pattern], message });
        }
      })
      .optional()
      .describe('By path, such as `hr/**`: only callers who match the rule may see those files.'),
  }),
  widenings: loosenedRules,
  open: (settings, surroundings) => new DocumentFolder(settings, surroundings),
};

export const isDocuments = (connection: Connection): connection is Connection<'documents'> =>
  connection.kind === documentsKind;
