import { z } from 'zod';
import type { ConnectionKind } from '../connection.ts';
import { SqliteDatabase } from './sqlite/sqlite-database.ts';

const sqlite: ConnectionKind<'sql', { sqlite: string }> = {
  key: 'sqlite',
  type: 'sql',
  summary: 'A SQLite file.',
  settings: z.strictObject({
    sqlite: z.string().min(1).describe('The path of the file, starting at the workspace.'),
  }),
  open: (settings, surroundings) => new SqliteDatabase(settings.sqlite, surroundings),
};

export const sqlKinds: ConnectionKind<'sql'>[] = [sqlite];
