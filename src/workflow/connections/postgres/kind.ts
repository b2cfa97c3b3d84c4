import { z } from 'zod';
import type { SqlKind } from '../sql/dialect.ts';
import {
  type HidingSettings,
  hidingInChinese,
  hidingSettings,
  loosenedHiding,
  withHiding,
} from '../sql/explore/hiding-settings.ts';
import type { ServerProduct } from '../sql/server/server-database.ts';
import { openServer, poolSetting } from '../sql/server/server-kind.ts';
import { postgresDialect } from './dialect.ts';

const product: ServerProduct = {
  dialect: postgresDialect,
  loadDriver: async (url) => (await import('./postgres-driver.ts')).postgresDriver(url),
  describeVersion: (version) => version.split(' ', 2).join(' '),
};

export const postgresKind: SqlKind<{ postgres: string; pool?: number } & HidingSettings> = {
  key: 'postgres',
  type: 'sql',
  summary: 'A PostgreSQL database.',
  dialect: postgresDialect,
  display: {
    label: 'PostgreSQL',
    icon: 'database',
    color: 'green',
    labels: { postgres: 'Connection URL' },
    placeholders: { postgres: 'postgres://user:password@host/database' },
    zh: {
      fields: {
        postgres: ['连接 URL', '如 `postgres://user:password@host:5432/shop`。'],
        pool: ['连接池大小', '同时打开的最大连接数，默认为 10。'],
        ...hidingInChinese,
      },
    },
  },
  suggestedName: 'db',
  freeToTest: true,
  settings: z.strictObject({
    postgres: z.string().describe('Its URL, such as `postgres://user:password@host:5432/shop`.'),
    pool: poolSetting,
    ...hidingSettings,
  }),
  widenings: loosenedHiding,
  open: (settings, surroundings) =>
    withHiding(openServer(product, settings.postgres, settings.pool, surroundings), settings),
};
