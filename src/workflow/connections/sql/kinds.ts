import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { isOrdinaryText } from '../../../base/credentials.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { ConnectionKind, ConnectionSurroundings } from '../connection.ts';
import { SqliteDatabase } from '../sqlite/sqlite-database.ts';
import { ServerDatabase } from './server/server-database.ts';
import type { Dialect } from './sql-database.ts';

const sqlite: ConnectionKind<'sql', { sqlite: string }> = {
  key: 'sqlite',
  type: 'sql',
  summary: 'A SQLite file.',
  settings: z.strictObject({
    sqlite: z
      .string()
      .min(1)
      .refine((path) => path !== ':memory:', 'Name a file: a database in memory would not last from step to step.')
      .describe('The path of the file, starting at the workspace.'),
  }),
  stepNeedsAdmin: ({ write, query }) =>
    write && /\b(attach|vacuum|pragma)\b/i.test(String(query))
      ? 'has ATTACH, VACUUM or PRAGMA in a SQLite query, which can reach other files.'
      : undefined,
  open: (settings, surroundings) => new SqliteDatabase(settings.sqlite, surroundings),
};

const DEFAULT_POOL = 10;
const pool = z.int().positive().optional().describe(`The most connections open at once; ${DEFAULT_POOL} by default.`);

const postgres: ConnectionKind<'sql', { postgres: string; pool?: number }> = {
  key: 'postgres',
  type: 'sql',
  summary: 'A PostgreSQL database.',
  settings: z.strictObject({
    postgres: z.string().describe('Its URL, such as `postgres://user:password@host:5432/shop`.'),
    pool,
  }),
  open: (settings, surroundings) => openServer('postgres', settings.postgres, settings.pool, surroundings),
};

const mysql: ConnectionKind<'sql', { mysql: string; pool?: number }> = {
  key: 'mysql',
  type: 'sql',
  summary: 'A MySQL or MariaDB database.',
  settings: z.strictObject({
    mysql: z.string().describe('Its URL, such as `mysql://user:password@host:3306/shop`.'),
    pool,
  }),
  open: (settings, surroundings) => openServer('mysql', settings.mysql, settings.pool, surroundings),
};

export const sqlKindsByDialect: Record<Dialect, ConnectionKind<'sql'>> = { sqlite, postgres, mysql };
export const sqlKinds = Object.values(sqlKindsByDialect);

/** The kind of server that a URL's scheme names. */
export function dialectOfUrl(url: string): 'postgres' | 'mysql' | undefined {
  if (/^postgres(ql)?:\/\//i.test(url)) return 'postgres';
  return /^(mysql|mariadb):\/\//i.test(url) ? 'mysql' : undefined;
}

function openServer(
  dialect: 'postgres' | 'mysql',
  url: string,
  poolSize: number | undefined,
  surroundings: ConnectionSurroundings,
): ServerDatabase {
  // The URL of a Unix socket has a user but no host, which the URL standard refuses.
  const parsed = URL.parse(url) ?? URL.parse(url.replace('@/', '@localhost/'));
  if (!parsed || dialectOfUrl(url) !== dialect) {
    const remedy = `Write ${dialect}://user:password@host/database, with any / # ? or @ in the password percent-encoded.`;
    throw new PatchbayError('invalid_definition', `The connection "${surroundings.name}" has no valid URL. ${remedy}`);
  }
  const passwords = [parsed.password, percentDecode(parsed.password), parsed.searchParams.get('password')];
  passwords.push(parsed.searchParams.get('sslpassword'));
  // Masking a password such as "postgres" would garble every row that holds the word.
  for (const password of passwords)
    if (password && !isOrdinaryText(percentDecode(password))) surroundings.addSecret(password);
  return new ServerDatabase(dialect, url, poolSize ?? DEFAULT_POOL, surroundings);
}
