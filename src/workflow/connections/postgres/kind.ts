import { z } from 'zod';
import type { SqlKind } from '../sql/dialect.ts';
import type { ServerProduct } from '../sql/server/server-database.ts';
import { openServer, poolSetting } from '../sql/server/server-kind.ts';
import { postgresDialect } from './dialect.ts';

const product: ServerProduct = {
  dialect: postgresDialect,
  loadDriver: async (url) => (await import('./postgres-driver.ts')).postgresDriver(url),
  describeVersion: (version) => version.split(' ', 2).join(' '),
};

export const postgresKind: SqlKind<{ postgres: string; pool?: number }> = {
  key: 'postgres',
  type: 'sql',
  summary: 'A PostgreSQL database.',
  dialect: postgresDialect,
  settings: z.strictObject({
    postgres: z.string().describe('Its URL, such as `postgres://user:password@host:5432/shop`.'),
    pool: poolSetting,
  }),
  open: (settings, surroundings) => openServer(product, settings.postgres, settings.pool, surroundings),
};
