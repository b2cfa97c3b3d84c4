import { z } from 'zod';
import type { SqlKind } from '../sql/dialect.ts';
import {
  type HidingSettings,
  hidingInChinese,
  hidingSettings,
  loosenedHiding,
  withHiding,
} from '../sql/explore/hiding-settings.ts';
import { sqliteDialect } from './dialect.ts';
import { SqliteDatabase } from './sqlite-database.ts';

export const sqliteKind: SqlKind<{ sqlite: string } & HidingSettings> = {
  key: 'sqlite',
  type: 'sql',
  summary: 'A SQLite file.',
  dialect: sqliteDialect,
  display: {
    label: 'SQLite',
    icon: 'database',
    color: 'green',
    labels: { sqlite: 'Database file' },
    placeholders: { sqlite: './data.db' },
    zh: { fields: { sqlite: ['数据库文件', '文件路径，从工作区算起。'], ...hidingInChinese } },
  },
  suggestedName: 'db',
  freeToTest: true,
  settings: z.strictObject({
    sqlite: z
      .string()
      .min(1)
      .refine((path) => path !== ':memory:', 'Name a file: a database in memory would not last from step to step.')
      .describe('The path of the file, starting at the workspace.'),
    ...hidingSettings,
  }),
  stepNeedsAdmin({ write, query }, { hide }) {
    if (write && /\b(attach|vacuum|pragma)\b/i.test(String(query)))
      return 'has ATTACH, VACUUM or PRAGMA in a SQLite query, which can reach other files.';
    // A file has no grants, so nothing would keep such a step from what is hidden.
    const hides = Array.isArray(hide) && hide.length > 0;
    return hides && query !== undefined
      ? 'has a "sql" step on a SQLite file with "hide", which binds only "schema" and "query".'
      : undefined;
  },
  async stepReachesSecrets({ query }, connection) {
    if (query === undefined) return undefined;
    const { secretReachedBy, takesUnnamedColumns } = await import('./secret-reach.ts');
    const name = await secretReachedBy(String(query), connection);
    if (name)
      return `could read "${name}", which looks secret. Name each column that you need, or have an admin add that one to "reveal".`;
    return takesUnnamedColumns(String(query))
      ? 'takes whole rows in SQLite, by *, NATURAL or IN <table>, and so would read a secret column that is added later. Name each column that you need.'
      : undefined;
  },
  widenings: loosenedHiding,
  open: (settings, surroundings) => withHiding(new SqliteDatabase(settings.sqlite, surroundings), settings),
};
